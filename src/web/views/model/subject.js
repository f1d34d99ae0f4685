// What a model and a monitor have in common, so that one set of views serves both.
import { path } from "../../lib/api.js";
import { loadEncoders } from "../../ui/encoders.js";
import { corpusFilterOf } from "./corpus-filter.js";

/**
 * @typedef {object} Subject
 * @property {import("../../lib/view.js").View} view
 * @property {string} base Its path in the API.
 * @property {object} model The model or monitor.
 * @property {object} corpus
 * @property {string[]} encoders
 * @property {object[]} clusters
 * @property {object[]} fields The corpus's fields that can be compared or filtered by, categories first.
 * @property {function(?number): string} labelOf
 * @property {function(): object} filter The query that narrows its documents.
 * @property {function(): object} corpusFilter The query that narrows its corpus in the same way.
 */

/**
 * @param {import("../../lib/view.js").View} view
 * @param {string} base
 * @returns {Promise<Subject>}
 */
export async function loadSubject(view, base) {
  const reading = view.get(base);
  const [model, corpus, { items: clusters }, encoders] = await Promise.all([
    reading,
    reading.then((found) => view.get(path`/v1/corpora/${found.corpus}`)),
    view.get(`${base}/clusters`, { limit: 10000 }),
    loadEncoders(view),
  ]);
  const ofTypes = (...types) => subject.corpus.fields.filter(({ type }) => types.includes(type));
  const subject = {
    view,
    base,
    model,
    corpus,
    encoders,
    clusters,
    get fields() {
      return [...ofTypes("text", "boolean"), ...ofTypes("number")];
    },
    filter: () => ({}),
    corpusFilter: () => corpusFilterOf(subject),
    labelOf: (id) =>
      id === null
        ? "Unassigned"
        : (subject.clusters.find((cluster) => cluster.id === id) || { label: `Cluster ${id}` }).label,
  };
  return subject;
}

export const EMPTIED = "Its documents have been deleted.";

/**
 * @param {object} cluster A model's size stays as it was fitted, but its examples are of the documents there are now.
 * @returns {boolean}
 */
export function isEmptied({ size, examples }) {
  return size > 0 && !examples.length;
}
