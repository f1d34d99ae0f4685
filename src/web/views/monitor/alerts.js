// The tab of what a monitor watches for, and whom it tells.
import { h, reconcile } from "../../lib/dom.js";
import { watches } from "./watches.js";
import { webhooks } from "./webhooks.js";

/** @typedef {{element: HTMLElement, list: HTMLElement, rows: function(): HTMLElement[], none: HTMLElement}} Section */

/**
 * @param {import("../model/subject.js").Subject} subject
 * @returns {import("../monitor.js").LivePage}
 */
export function alerts(subject) {
  const sections = [watches(subject), webhooks(subject)];
  const refresh = async () => {
    for (const { list, rows, none } of sections) {
      const shown = rows();
      reconcile(list, shown.length ? shown : [h("li.none", { "data-key": "" }, none.cloneNode(true))]);
    }
  };
  return { element: h("div.stack", sections.map(({ element }) => element)), refresh };
}
