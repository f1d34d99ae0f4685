import { h } from "../lib/dom.js";

/**
 * Text to be copied whole. Clicking it or tabbing to it selects it.
 * @param {string} [text]
 * @returns {HTMLElement}
 */
export function command(text) {
  return h("pre.command", { tabindex: 0, onfocus: ({ target }) => getSelection().selectAllChildren(target) }, text);
}
