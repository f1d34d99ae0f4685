// A cluster's documents, in a sheet at the side of the page.
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { searchBox, segments } from "./controls.js";
import { openDialog } from "./dialog.js";
import { chooserOf, documentRow, scopeOf } from "./document-list.js";
import { cohesionNote } from "./fit.js";
import { csvButton } from "./layout.js";
import { dot, termList } from "./marks.js";
import { likeButton, reopenSearch } from "./meaning-search.js";
import { pageInto } from "./paging.js";
import { SENTIMENT_FILTER, judged, mixBar, mixText, sentimentSelect } from "./sentiment.js";
import { empty, region } from "./states.js";
import { loadSubthemes, subthemeList } from "./subthemes.js";

const ORDERS = [
  ["typical", "Most typical"],
  ["time", "Newest"],
];

/**
 * @param {import("../views/model/subject.js").Subject} subject
 * @param {function(): string} url
 * @param {string} advice For when there are none.
 * @param {function(): void} [onEdit] Called when some have changed cluster.
 * @returns {ReturnType<typeof region>}
 */
export function documentList(subject, url, advice, onEdit = () => {}) {
  const element = region(async () => {
    const list = h("ul.documents");
    const { box, bar } = chooserOf(subject, () => Promise.all([element.reload(), onEdit()]));
    const rowOf = (item) => documentRow(item, box(item), likeButton(subject, item));
    const more = await pageInto(subject.view, url(), list, rowOf);
    return more ? [list, more, bar] : empty("Nothing here", advice);
  });
  return element;
}

async function portrait({ view, base }, id, filter) {
  const cluster = await view.get(base + path`/clusters/${id}`, filter);
  const { terms, sentiment } = cluster;
  return h(
    "div.stack.portrait",
    termList(terms),
    judged(sentiment) > 0 && h("div", mixBar(sentiment), h("p.hint", mixText(sentiment))),
    cohesionNote(cluster),
  );
}

/**
 * @param {import("../views/model/subject.js").Subject} subject
 * @param {?number} id Null for the unassigned.
 * @param {{from?: number, to?: number}} period In epoch milliseconds; narrows the subject's filter.
 */
export function openDocuments(subject, id, period = {}) {
  const { view, corpus } = subject;
  const part = id === null ? "unassigned" : id;
  const filter = { ...subject.filter(), ...period };
  const choices = { sort: "typical", q: "", subtheme: null };
  const url = () =>
    withQuery(subject.base + path`/clusters/${part}/documents`, {
      ...filter,
      ...choices,
      q: [filter.q, choices.q].filter(Boolean).join(" "),
    });
  const about = region(async () => id !== null && portrait(subject, id, filter));
  const parts = region(async () => {
    const found = corpus.with_text > 0 ? await loadSubthemes(subject, part, filter) : [];
    return found.length > 0 && subthemeList(found, id, choices.subtheme, choose("subtheme"));
  });
  const recount = () => Promise.all([about.reload(), parts.reload()]);
  const results = documentList(subject, url, "Try other words, or a wider time range.", recount);
  const choose = (name) => (value) => {
    choices[name] = value;
    results.reload();
  };
  const controls = h(
    "div.row",
    corpus.with_text > 0 && searchBox("Search these", "", choose("q")),
    corpus.with_text > 0 && !filter[SENTIMENT_FILTER] && sentimentSelect("", choose(SENTIMENT_FILTER)),
    corpus.with_timestamp > 0 && segments("Order", ORDERS, choices.sort, choose("sort")),
    csvButton(subject.labelOf(id), url),
  );
  const content = h("div.stack", scopeOf(filter), about, parts, controls, results);
  const dialog = openDialog("sheet", subject.labelOf(id), content);
  view.remember({ cluster: part, start: period.from, end: period.to });
  dialog.querySelector("h2").prepend(dot(id));
  dialog.addEventListener("close", () => view.remember({ cluster: null, start: null, end: null }));
}

/**
 * Opens the sheets that a shared address names, if any.
 * @param {import("../views/model/subject.js").Subject} subject
 */
export function reopenDocuments(subject) {
  const [cluster, start, end] = ["cluster", "start", "end"].map((name) => subject.view.query.get(name));
  const period = Number(start) && Number(end) ? { from: Number(start), to: Number(end) } : {};
  if (cluster) openDocuments(subject, cluster === "unassigned" ? null : Number(cluster), period);
  reopenSearch(subject);
}
