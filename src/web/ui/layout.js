import { h } from "../lib/dom.js";
import { saveCsv } from "../lib/download.js";
import { saveImage } from "../lib/image.js";
import { button } from "./controls.js";

/**
 * Also names the browser tab.
 * @param {import("../lib/view.js").View} view
 * @param {{title: string, above?: *, badge?: Node, facts?: *, actions?: *}} parts
 * @returns {HTMLElement}
 */
export function heading(view, { title, above, badge, facts, actions }) {
  view.title = title;
  return h(
    "header.heading",
    h("div", above && h("div.above", above), h("div.row", h("h1", title), badge), facts && h("p.facts", facts)),
    h("div.row", actions),
  );
}

/**
 * @param {string} name Of the file.
 * @param {function(): (string|Array<Array<*>>)} source As for `saveCsv`.
 * @param {string} [label]
 * @returns {HTMLElement}
 */
export function csvButton(name, source, label = "CSV") {
  return button(label, () => saveCsv(source(), name), { symbol: "download", kind: "quiet" });
}

/**
 * A titled box. `csv` and `image` add download buttons; with `image`, they show only while there is a figure.
 * @param {{title: string, mark?: Node, hint?: *, controls?: *, csv?: function(): *, image?: boolean}} parts
 * @param {...*} content
 * @returns {HTMLElement}
 */
export function panel({ title, mark, hint, controls, csv, image }, ...content) {
  const element = h(
    "section.panel",
    { "aria-label": title, class: image ? "draws" : null },
    h(
      "header",
      h("div.titles", h("h2", mark, title), hint && h("p.hint", hint)),
      h(
        "div.row",
        controls,
        h(
          "div.downloads",
          csv && csvButton(title, csv),
          image && button("PNG", () => saveImage(element, title), { symbol: "download", kind: "quiet" }),
        ),
      ),
    ),
    content,
  );
  return element;
}

/**
 * @param {Array<{label: string, value: *, note?: *}>} figures
 * @returns {HTMLElement[]} For a `dl.stats`.
 */
export function stats(figures) {
  return figures.map(({ label, value, note }) =>
    h("div", { "data-key": label }, h("dt", label), h("dd.value", value), note && h("dd.note", note)),
  );
}

/** @typedef {{name: string, label: string}} Tab */

/**
 * @param {string} base The address of the first tab.
 * @param {Tab[]} entries
 * @param {Tab} chosen
 * @returns {HTMLElement}
 */
export function tabs(base, entries, chosen) {
  return h(
    "nav.tabs",
    { "aria-label": "Views" },
    entries.map((entry, index) =>
      h("a", { href: index ? `${base}/${entry.name}` : base, "aria-current": entry === chosen }, entry.label),
    ),
  );
}
