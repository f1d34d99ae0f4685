// What a model and a monitor have in common, so that one set of views serves both.
import { path } from "../../lib/api.js";
import { region } from "../../ui/states.js";

/**
 * @typedef {object} Subject
 * @property {import("../../lib/view.js").View} view
 * @property {string} base Its path in the API.
 * @property {object} model The model or monitor.
 * @property {object} corpus
 * @property {object[]} clusters
 * @property {object[]} fields The corpus's fields that can be compared or filtered by, categories first.
 * @property {function(?number): string} labelOf
 * @property {function(): object} filter The query that narrows its documents.
 */

const TABS = {
  words: ["Word clouds", ({ clusters }) => clusters.some(({ terms }) => terms.length)],
  centres: ["Centres", ({ clusters }) => clusters.some((cluster) => cluster.center_sd)],
  map: ["Map", () => true],
  timeline: ["Timeline", ({ corpus }) => corpus.with_timestamp],
  compare: ["Compare", ({ fields }) => fields.length],
  effects: ["Effects", ({ fields, model }) => fields.length || model.algorithm === "topics"],
  hierarchy: [
    "Hierarchy",
    ({ clusters, model }) =>
      ["agglomerative", "divisive"].includes(model.algorithm) || (clusters.length > 2 && !clusters[0].modes),
  ],
  quality: ["Quality", () => true],
};

/**
 * @param {import("../../lib/view.js").View} view
 * @param {string} base
 * @param {object} model
 * @param {object[]} clusters
 * @returns {Promise<Subject>}
 */
export async function makeSubject(view, base, model, clusters) {
  const corpus = await view.get(path`/v1/corpora/${model.corpus}`);
  const ofTypes = (...types) => subject.corpus.fields.filter(({ type }) => types.includes(type));
  const subject = {
    view,
    base,
    model,
    corpus,
    clusters,
    get fields() {
      return [...ofTypes("text", "boolean"), ...ofTypes("number")];
    },
    filter: () => ({}),
    labelOf: (id) =>
      id === null
        ? "Unassigned"
        : (subject.clusters.find((cluster) => cluster.id === id) || { label: `Cluster ${id}` }).label,
  };
  return subject;
}

/**
 * @param {Subject} subject
 * @param {string[]} names
 * @returns {Array<{name: string, label: string}>} Those of the named views that apply to it.
 */
export function tabsFor(subject, names) {
  return names
    .filter((name) => subject.clusters.length && TABS[name][1](subject))
    .map((name) => ({ name, label: TABS[name][0] }));
}

/**
 * @param {Subject} subject
 * @param {{name: string}} tab
 * @returns {HTMLElement}
 */
export function loadTab(subject, { name }) {
  const element = region(async () => (await import(`./${name}.js`)).render(subject));
  element.classList.add("stack");
  return element;
}
