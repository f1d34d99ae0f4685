// The tables of corpora and models, each of which is on two pages.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, fullMoment, plural } from "../lib/format.js";
import { deleteButton } from "./delete.js";
import { pagedTable } from "./paging.js";
import { empty, region } from "./states.js";

/** @returns {HTMLElement} */
export function uploadLink() {
  return h("a.button.primary", { href: "#/upload" }, "Upload a file");
}

/**
 * @param {string} name
 * @returns {HTMLElement}
 */
export function corpusLink(name) {
  return h("a", { href: path`#/corpora/${name}` }, name);
}

function contentsOf(corpus) {
  return [
    corpus.with_text && "text",
    corpus.with_counts && "term counts",
    corpus.with_vector && "vectors",
    corpus.with_timestamp && "times",
    corpus.fields.length && plural(corpus.fields.length, "field"),
  ]
    .filter(Boolean)
    .map((part) => h("span.tag", part));
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {HTMLElement}
 */
export function corpusTable(view) {
  const table = region(() =>
    pagedTable(
      view,
      "/v1/corpora",
      [
        { title: "Name", cell: ({ name }) => corpusLink(name) },
        { title: "Documents", kind: "number", cell: ({ documents }) => count(documents) },
        { title: "Holds", cell: contentsOf },
        { title: "Updated", cell: (corpus) => fullMoment(corpus.updated_at) },
        {
          title: "",
          kind: "actions",
          cell: ({ name }) => deleteButton("corpus", name, path`/v1/corpora/${name}`, table.reload),
        },
      ],
      empty("No corpora yet", "A corpus is a named set of documents. Your first upload makes one.", uploadLink()),
    ),
  );
  return table;
}

/**
 * @param {import("../lib/view.js").View} view
 * @param {?string} corpus Whose models to list; null for all.
 * @param {Node} whenEmpty
 * @returns {HTMLElement}
 */
export function modelTable(view, corpus, whenEmpty) {
  const table = region(() =>
    pagedTable(
      view,
      corpus ? path`/v1/corpora/${corpus}/models` : "/v1/models",
      [
        { title: "Model", cell: ({ id }) => h("a", { href: path`#/models/${id}` }, `Model ${id}`) },
        !corpus && { title: "Corpus", cell: (model) => corpusLink(model.corpus) },
        { title: "Algorithm", cell: ({ algorithm }) => h("span.tag", algorithm) },
        { title: "Clusters", kind: "number", cell: ({ k }) => count(k) },
        { title: "Documents", kind: "number", cell: ({ documents }) => count(documents) },
        { title: "Made", cell: (model) => fullMoment(model.created_at) },
        {
          title: "",
          kind: "actions",
          cell: ({ id }) => deleteButton("model", id, path`/v1/models/${id}`, table.reload),
        },
      ],
      whenEmpty,
    ),
  );
  return table;
}
