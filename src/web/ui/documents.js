// A cluster's documents, in a sheet at the side of the page.
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clip, countsText, fieldText, fullMoment, moment } from "../lib/format.js";
import { dot, searchBox, segments } from "./controls.js";
import { openDialog } from "./dialog.js";
import { csvButton } from "./layout.js";
import { pageInto } from "./paging.js";
import { empty, region } from "./states.js";

const MOST_FIELDS = 16;

/**
 * @param {object} item A document from the API.
 * @param {number} most Characters of its text.
 * @returns {Array<*>}
 */
export function documentSummary({ id, text, counts, timestamp, fields }, most) {
  const words = text || countsText(counts);
  const values = Object.entries(fields)
    .filter(([, value]) => fieldText(value))
    .slice(0, MOST_FIELDS);
  return [
    h("p.text", { dir: "auto" }, clip(words || `Document ${id}`, most)),
    h(
      "p.values",
      timestamp && h("time", { datetime: timestamp }, fullMoment(timestamp)),
      values.map(([name, value]) => h("span", `${name} `, h("b", clip(fieldText(value), 60)))),
    ),
  ];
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
 * @param {{from?: number, to?: number}} [period] In epoch milliseconds; narrows the subject's filter.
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
    const more = await pageInto(view, url(), list, (item) => h("li", documentSummary(item, 2000)));
    return more ? [list, more] : empty("Nothing here", "Try other words, or a wider time range.");
  });
  const choose = (name) => (value) => {
    choices[name] = value;
    results.reload();
  };
  const { terms = [] } = subject.clusters.find((cluster) => cluster.id === id) || {};
  const dialog = openDialog(
    "sheet",
    subject.labelOf(id),
    h(
      "div.stack",
      terms.length > 0 &&
        h(
          "ul.terms",
          terms.map(({ term }) => h("li", term)),
        ),
      scopeOf(filter),
      h(
        "div.row",
        corpus.with_text > 0 && searchBox("Search these", "", choose("q")),
        corpus.with_timestamp > 0 &&
          segments(
            "Order",
            [
              ["typical", "Most typical"],
              ["time", "Newest"],
            ],
            "typical",
            choose("sort"),
          ),
        csvButton(subject.labelOf(id), url),
      ),
      results,
    ),
  );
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
