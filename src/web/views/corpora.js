import { h } from "../lib/dom.js";
import { csvButton, heading } from "../ui/layout.js";
import { corpusTable, uploadLink } from "../ui/tables.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {*}
 */
export function render(view) {
  const actions = [csvButton("corpora", () => "/v1/corpora"), uploadLink()];
  return [
    heading(view, { title: "Corpora", facts: "Your sets of documents.", actions }),
    h("div.panel", corpusTable(view)),
  ];
}
