// Small signs that go beside text.
import { colorOf } from "../lib/colors.js";
import { h } from "../lib/dom.js";

/**
 * @param {?number} id A cluster's.
 * @returns {HTMLElement}
 */
export function dot(id) {
  return h("span.dot", { "--color": colorOf(id) });
}

/**
 * @param {number} share From 0 to 1.
 * @param {?number} id The cluster whose colour it takes.
 * @returns {HTMLElement}
 */
export function meter(share, id) {
  return h("span.meter", { "--share": share, "--color": colorOf(id) });
}

/**
 * @param {string} state A job's or a monitor's.
 * @returns {HTMLElement}
 */
export function stateBadge(state) {
  return h(`span.state.${state}`, state);
}

/**
 * @param {Array<{term: string}>} terms
 * @returns {?HTMLElement} Null if there are none.
 */
export function termList(terms) {
  const items = terms.map(({ term }) => h("li", term));
  return items.length ? h("ul.terms", items) : null;
}
