import { h } from "../lib/dom.js";
import { dropZone } from "../ui/drop.js";
import { panel } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { corpusTable } from "../ui/tables.js";
import { monitorCards } from "./monitors.js";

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

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const [monitors, corpora] = await Promise.all([monitorCards(view), view.get("/v1/corpora", { limit: 1 })]);
  if (!corpora.items.length) {
    const demo = h("code", "make demo");
    const advice = ["Drop a file above. With no data at hand, ", demo, " starts Kindred with a sample."];
    return [hero(view), h("div.panel", empty("Nothing here yet", advice))];
  }
  return [
    hero(view),
    h("h2.section", "Monitors"),
    monitors,
    panel({ title: "Corpora", csv: () => "/v1/corpora" }, corpusTable(view)),
  ];
}
