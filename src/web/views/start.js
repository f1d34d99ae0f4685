import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, plural } from "../lib/format.js";
import { dropZone } from "../ui/drop.js";
import { panel } from "../ui/layout.js";
import { dot, meter, stateBadge } from "../ui/marks.js";
import { gradually } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";
import { corpusTable } from "../ui/tables.js";

const STEPS = [
  ["Drop a file", "Mentions, reviews, tickets or a table of numbers."],
  ["See its themes", "Found, named and counted, with nothing to tune."],
  ["Keep watching", "A monitor flags what is new or spiking."],
];

function hero(view) {
  return h(
    "section.hero",
    h(
      "div",
      h("h1", "See what everyone is talking about"),
      h("p.lead", "Kindred sorts thousands of documents into a handful of themes, and follows them as they change."),
      h(
        "ol.steps",
        STEPS.map(([title, text]) => h("li", h("strong", title), h("span", text))),
      ),
    ),
    dropZone(view, () => location.assign("#/upload")),
  );
}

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
 * @returns {Promise<*>}
 */
export async function render(view) {
  const [monitors, corpora] = await Promise.all([
    view.get("/v1/monitors", { limit: 1000 }),
    view.get("/v1/corpora", { limit: 1 }),
  ]);
  if (!corpora.items.length) {
    return [
      hero(view),
      h(
        "div.panel",
        empty("Nothing here yet", [
          "Drop a file above. With no data at hand, ",
          h("code", "make demo"),
          " starts Kindred with a sample.",
        ]),
      ),
    ];
  }
  return [
    hero(view),
    h("h2.section", "Monitors"),
    monitors.items.length
      ? gradually(h("div.cards"), monitors.items, 9, (monitor) => monitorCard(view, monitor))
      : h("div.panel", empty("No monitors yet", "Open a corpus whose documents have times, and choose Monitor.")),
    panel({ title: "Corpora", csv: () => "/v1/corpora" }, corpusTable(view)),
  ];
}
