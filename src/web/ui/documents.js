// A cluster's documents, in a sheet at the side of the page.
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { decodeEntities } from "../lib/entities.js";
import { clip, countsText, fieldText, fullMoment, moment } from "../lib/format.js";
import { searchBox, segments } from "./controls.js";
import { openDialog } from "./dialog.js";
import { csvButton } from "./layout.js";
import { dot, termList } from "./marks.js";
import { pageInto } from "./paging.js";
import { empty, region } from "./states.js";

const MOST_FIELDS = 16;
const OPENING = 400;
const ORDERS = [
  ["typical", "Most typical"],
  ["time", "Newest"],
];

function wordsOf({ text, counts }) {
  return text ? decodeEntities(text) : countsText(counts);
}

function detailsOf({ timestamp, fields }) {
  const names = Object.keys(fields).filter((name) => fieldText(fields, name));
  return h(
    "p.values",
    timestamp && h("time", { datetime: timestamp }, fullMoment(timestamp)),
    names.slice(0, MOST_FIELDS).map((name) => h("span", `${name} `, h("b", clip(fieldText(fields, name), 60)))),
  );
}

/**
 * @param {object} item A document from the API.
 * @param {number} most Characters of its text.
 * @returns {HTMLElement[]} Its text, then its time and fields.
 */
export function documentSummary(item, most) {
  const words = wordsOf(item) || `Document ${item.id}`;
  const opening = clip(words, most);
  // Line breaks would spend the room of a text that is cut short on very little of it.
  return [h("p.text", { dir: "auto" }, opening === words ? words : opening.replace(/\s+/g, " ")), detailsOf(item)];
}

function documentRow(item) {
  const [text, details] = documentSummary(item, OPENING);
  const [whole, opening] = [wordsOf(item), text.textContent];
  const onclick = () => {
    const opens = text.textContent === opening;
    text.textContent = opens ? whole : opening;
    toggle.textContent = opens ? "Show less" : "Read all";
    if (!opens) toggle.scrollIntoView({ block: "nearest" });
  };
  const toggle = h("button.link", { type: "button", onclick }, "Read all");
  return h("li", text, whole && whole !== opening && toggle, details);
}

function scopeOf({ from, to, q, ...where }) {
  const parts = [
    from && `from ${moment(from)}`,
    to && `to ${moment(to)}`,
    q && `matching “${q}”`,
    ...Object.entries(where).map(
      ([name, values]) => `where ${name.replace("where.", "")} is ${[values].flat().join(" or ")}`,
    ),
  ].filter(Boolean);
  return parts.length > 0 && h("p.hint", `Only those ${parts.join(" ")}`);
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
  const choices = { sort: "typical", q: "" };
  const url = () =>
    withQuery(subject.base + path`/clusters/${part}/documents`, {
      ...filter,
      sort: choices.sort,
      q: [filter.q, choices.q].filter(Boolean).join(" "),
    });
  const results = region(async () => {
    const list = h("ul.documents");
    const more = await pageInto(view, url(), list, documentRow);
    return more ? [list, more] : empty("Nothing here", "Try other words, or a wider time range.");
  });
  const choose = (name) => (value) => {
    choices[name] = value;
    results.reload();
  };
  const { terms = [] } = subject.clusters.find((cluster) => cluster.id === id) || {};
  const controls = h(
    "div.row",
    corpus.with_text > 0 && searchBox("Search these", "", choose("q")),
    corpus.with_timestamp > 0 && segments("Order", ORDERS, choices.sort, choose("sort")),
    csvButton(subject.labelOf(id), url),
  );
  const content = h("div.stack", termList(terms), scopeOf(filter), controls, results);
  const dialog = openDialog("sheet", subject.labelOf(id), content);
  view.remember({ cluster: part, start: period.from, end: period.to });
  dialog.querySelector("h2").prepend(dot(id));
  dialog.addEventListener("close", () => view.remember({ cluster: null, start: null, end: null }));
}

/**
 * Opens the sheet that a shared address names, if any.
 * @param {import("../views/model/subject.js").Subject} subject
 */
export function reopenDocuments(subject) {
  const [cluster, start, end] = ["cluster", "start", "end"].map((name) => subject.view.query.get(name));
  const period = Number(start) && Number(end) ? { from: Number(start), to: Number(end) } : {};
  if (cluster) openDocuments(subject, cluster === "unassigned" ? null : Number(cluster), period);
}
