import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, plural } from "../lib/format.js";
import { heading } from "../ui/layout.js";
import { dot, meter, stateBadge } from "../ui/marks.js";
import { gradually } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";

function monitorCard(view, monitor) {
  const leaders = region(async () => {
    const { items } = await view.get(path`/v1/monitors/${monitor.name}/clusters`, { limit: 4 });
    if (!items.length) return h("p.hint", "Waiting for documents.");
    return h(
      "ul.leaders",
      items.map(({ id, label, size }) =>
        h("li", dot(id), h("span.name", label), meter(size / (items[0].size || 1), id), h("span.number", count(size))),
      ),
    );
  });
  return h(
    "a.panel.monitor-card",
    { href: path`#/monitors/${monitor.name}` },
    h("div.row.spread", h("h3", monitor.name), stateBadge(monitor.state)),
    h(
      "p.hint",
      `${plural(monitor.documents, "mention")} in ${duration(monitor.window)} · ${plural(monitor.k, "theme")}`,
    ),
    leaders,
  );
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>} A card for each monitor, with its largest themes.
 */
export async function monitorCards(view) {
  const { items } = await view.get("/v1/monitors", { limit: 1000 });
  return items.length
    ? gradually(h("div.cards"), items, 9, (monitor) => monitorCard(view, monitor))
    : h("div.panel", empty("No monitors yet", "Open a corpus whose documents have times, and choose Monitor."));
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const facts = "Each follows the themes of a corpus as documents arrive.";
  return [heading(view, { title: "Monitors", facts }), await monitorCards(view)];
}
