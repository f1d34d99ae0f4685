// What a model and a monitor have in common, so that one set of views serves both.
import { path, withQuery } from "../../lib/api.js";
import { loadEncoders } from "../../ui/encoders.js";
import { SENTIMENT } from "../../ui/sentiment.js";
import { corpusFilterOf } from "./corpus-filter.js";

/**
 * @typedef {object} Subject
 * @property {import("../../lib/view.js").View} view
 * @property {string} base Its path in the API.
 * @property {object} model The model or monitor.
 * @property {object} corpus
 * @property {string[]} encoders
 * @property {object[]} clusters
 * @property {object[]} fields What can be compared or filtered by: the corpus's categories, then its numbers, then
 *     sentiment. Each has a `label` to show.
 * @property {function(?number): string} labelOf
 * @property {function(): object} filter The query that narrows its documents.
 * @property {function(): object} corpusFilter The query that narrows its corpus in the same way.
 * @property {function(): string} exportUrl Its documents that pass the filter, each with its cluster.
 * @property {function(): Promise<void>} [refresh] Brings a monitor's page up to date.
 * @property {function(string=): *} [searchActions] Buttons for what a monitor can make of a search.
 * @property {import("../../ui/meaning-search.js").Searchable["chooser"]} [chooser]
 */

function fieldsOf({ fields, with_text: texts }) {
  const ofTypes = (...types) => fields.filter(({ type }) => types.includes(type));
  const own = [...ofTypes("text", "boolean"), ...ofTypes("number")].map((field) => ({ ...field, label: field.name }));
  const label = own.some(({ name }) => name.toLowerCase() === "sentiment") ? "Kindred's sentiment" : "Sentiment";
  return texts ? [...own, { name: SENTIMENT, type: "text", label }] : own;
}

/**
 * @param {Subject} subject
 * @returns {string[][]} Its fields, as the choices of a select.
 */
export function fieldChoices({ fields }) {
  return fields.map(({ name, label }) => [name, label]);
}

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
  const subject = {
    view,
    base,
    model,
    corpus,
    encoders,
    clusters,
    get fields() {
      return fieldsOf(subject.corpus);
    },
    filter: () => ({}),
    corpusFilter: () => corpusFilterOf(subject),
    exportUrl: () => withQuery(`${base}/assignments`, { ...subject.filter(), include: "label,text,timestamp,fields" }),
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
