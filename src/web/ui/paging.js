// Long lists, a page at a time.
import { h } from "../lib/dom.js";
import { button } from "./controls.js";

export const PAGE = 50;

/** @typedef {{title: string, cell: function(object): *, kind?: "number"|"actions"|"text"}} Column */

/**
 * Appends a list's first page to `container`.
 * @param {import("../lib/view.js").View} view
 * @param {string} url
 * @param {HTMLElement} container
 * @param {function(object): Node} render
 * @param {function(object): void} [onPage] Given each whole reply.
 * @returns {Promise<?HTMLElement>} The button for the next page, or null if the list is empty.
 */
export async function pageInto(view, url, container, render, onPage = () => {}) {
  let cursor = null;
  const extend = async () => {
    const page = await view.get(url, { limit: PAGE, cursor });
    container.append(...page.items.map(render));
    onPage(page);
    cursor = page.next;
    more.hidden = !cursor;
  };
  const more = h("div.more", button("Show more", extend));
  await extend();
  return container.children.length ? more : null;
}

/**
 * @param {import("../lib/view.js").View} view
 * @param {string} url
 * @param {Array<Column|false>} wanted A false one is left out.
 * @param {Node} whenEmpty
 * @returns {Promise<*>}
 */
export async function pagedTable(view, url, wanted, whenEmpty) {
  const columns = wanted.flatMap((column) => column || []);
  const body = h("tbody");
  const rowOf = (item) =>
    h(
      "tr",
      columns.map(({ cell, kind }) => h("td", { class: kind }, cell(item))),
    );
  const more = await pageInto(view, url, body, rowOf);
  if (!more) return whenEmpty;
  const head = h(
    "thead",
    h(
      "tr",
      columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title)),
    ),
  );
  return [h("div.scroll", { tabindex: 0 }, h("table", head, body)), more];
}

/**
 * Shows `step` items at a time, with a button for more.
 * @param {HTMLElement} container
 * @param {Array<*>} items
 * @param {number} step
 * @param {function(*): Node} render
 * @returns {HTMLElement[]}
 */
export function gradually(container, items, step, render) {
  const extend = () => {
    const shown = container.children.length;
    container.append(...items.slice(shown, shown + step).map(render));
    more.hidden = container.children.length === items.length;
  };
  const more = h("div.more", button("Show more", extend));
  extend();
  return [container, more];
}
