// What an upload did to the documents that were stored already.
import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, dotted, plural } from "../../lib/format.js";
import { notice } from "../../ui/states.js";

/**
 * @param {object} report The reply to an upload.
 * @returns {string} As in "12 updated · 1 skipped". Empty if every record was simply added.
 */
export function changesOf(report) {
  if (!report.updated && !report.skipped) return "";
  return dotted(...["added", "updated", "skipped"].map((name) => report[name] && `${count(report[name])} ${name}`));
}

/**
 * @param {object} report The reply to an upload.
 * @returns {HTMLElement}
 */
export function outcome(report) {
  const { corpus, total, skipped, errors } = report;
  const link = h("a", { href: path`#/corpora/${corpus}` }, corpus);
  return h(
    "div.stack",
    { role: "status" },
    h("p.found", h("strong", changesOf(report)), " in ", link, `, which has ${plural(total, "document")}`),
    skipped > 0 && notice(`The first that was skipped: ${errors[0].detail}`),
  );
}
