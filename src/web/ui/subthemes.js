// The parts of a cluster, each of which narrows its documents.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, dotted } from "../lib/format.js";
import { meter } from "./marks.js";
import { gradually } from "./paging.js";
import { judged, negativeShare } from "./sentiment.js";

const AT_A_TIME = 6;

/**
 * @param {import("../views/model/subject.js").Subject} subject
 * @param {number|string} cluster
 * @param {object} [filter]
 * @returns {Promise<object[]>} Those that have documents, largest first; none if the cluster does not divide.
 */
export async function loadSubthemes({ view, base }, cluster, filter) {
  const { items } = await view.get(base + path`/clusters/${cluster}/subthemes`, filter);
  return items.length > 1 ? items.filter(({ size }) => size).sort((a, b) => b.size - a.size) : [];
}

/**
 * @param {object[]} subthemes
 * @param {?number} cluster The one whose colour they take.
 * @param {?number} chosen
 * @param {function(?number): void} onChoose Given null when the chosen one is pressed again.
 * @returns {HTMLElement}
 */
export function subthemeList(subthemes, cluster, chosen, onChoose) {
  const list = h("div.subthemes", { role: "group", "aria-label": "Sub-themes" });
  const rowOf = ({ id, label, size, share, terms, sentiment }) => {
    const onclick = () => {
      const releases = row.ariaPressed === "true";
      for (const other of list.children) other.ariaPressed = String(other === row && !releases);
      onChoose(releases ? null : id);
    };
    const title = dotted(...terms.map(({ term }) => term));
    const row = h(
      "button",
      { type: "button", title, "aria-pressed": id === chosen, onclick },
      h("span.name", { dir: "auto" }, label),
      h("small", judged(sentiment) > 0 && `${negativeShare(sentiment)} negative`),
      meter(share, cluster),
      h("b.number", count(size)),
    );
    return row;
  };
  return h("div", h("h3", "Sub-themes"), gradually(list, subthemes, AT_A_TIME, rowOf));
}
