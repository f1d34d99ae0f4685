// A model. Only its cards are drawn at first; each other view fetches its code and data when asked for.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, fullMoment, plural } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { deleteButton } from "../ui/delete.js";
import { reopenDocuments } from "../ui/documents.js";
import { csvButton, heading, tabs } from "../ui/layout.js";
import { notice } from "../ui/states.js";
import { corpusLink } from "../ui/tables.js";
import { cards } from "./model/cards.js";
import { loadTab, makeSubject, tabsFor } from "./model/subject.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const base = path`/v1/models/${view.parts[1]}`;
  const [model, { items }] = await Promise.all([view.get(base), view.get(`${base}/clusters`, { limit: 10000 })]);
  const subject = await makeSubject(view, base, model, items);
  const entries = [
    { name: "", label: "Clusters" },
    ...tabsFor(subject, ["words", "centres", "map", "timeline", "compare", "effects", "hierarchy", "quality"]),
  ];
  const chosen = entries.find(({ name }) => name === view.parts[2]) || entries[0];
  const monitor = async () => (await import("../ui/monitor-form.js")).createMonitor(model.corpus);
  reopenDocuments(subject);
  return [
    heading(view, {
      title: `${plural(model.k, model.algorithm === "topics" ? "topic" : "cluster")} in ${model.corpus}`,
      above: [h("a", { href: "#/corpora" }, "Corpora"), corpusLink(model.corpus), h("span", `Model ${model.id}`)],
      facts: [
        plural(model.documents, "document"),
        model.unassigned && `${count(model.unassigned)} unassigned`,
        `${model.algorithm} algorithm`,
        fullMoment(model.created_at),
      ]
        .filter(Boolean)
        .join(" · "),
      actions: [
        !chosen.name && csvButton("clusters", () => `${base}/clusters`),
        csvButton("assignments", () => `${base}/assignments`, "Assignments"),
        subject.corpus.with_timestamp > 0 &&
          !items.some((cluster) => cluster.center || cluster.modes) &&
          button("Monitor", monitor, { symbol: "spike" }),
        deleteButton("model", model.id, base, path`#/corpora/${model.corpus}`),
      ],
    }),
    tabs(path`#/models/${model.id}`, entries, chosen),
    chosen.name ? loadTab(subject, chosen) : [model.warnings.map((warning) => notice(warning)), cards(subject)],
  ];
}
