// A model: its heading, and its cards or one of its figures.
import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, dotted, fullMoment, plural } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { deleteButton } from "../ui/delete.js";
import { reopenDocuments } from "../ui/documents.js";
import { encoderAdvice, encoderFact } from "../ui/encoders.js";
import { csvButton, heading, tabs } from "../ui/layout.js";
import { createMonitor } from "../ui/monitor-form.js";
import { reportButton } from "../ui/report.js";
import { notice } from "../ui/states.js";
import { corpusLink } from "../ui/tables.js";
import { cards } from "./model/cards.js";
import { loadSubject } from "./model/subject.js";
import { tabContent, tabsFor } from "./model/tabs.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const base = path`/v1/models/${view.parts[1]}`;
  const subject = await loadSubject(view, base);
  const { model } = subject;
  const { entries, chosen } = tabsFor(subject, "Clusters");
  const content = chosen.name
    ? tabContent(subject, chosen)
    : [model.warnings.map((warning) => notice(warning)), cards(subject), encoderAdvice(subject)];
  reopenDocuments(subject);
  return [
    heading(view, {
      title: `${plural(model.k, model.algorithm === "topics" ? "topic" : "cluster")} in ${model.corpus}`,
      above: [h("a", { href: "#/corpora" }, "Corpora"), corpusLink(model.corpus), h("span", `Model ${model.id}`)],
      facts: dotted(
        plural(model.documents, "document"),
        model.unassigned && `${count(model.unassigned)} unassigned`,
        `${model.algorithm} algorithm`,
        encoderFact(model),
        fullMoment(model.created_at),
      ),
      actions: [
        !chosen.name && csvButton("clusters", () => withQuery(`${base}/clusters`, subject.filter()), "Clusters"),
        csvButton(model.corpus, subject.exportUrl, "Documents"),
        reportButton(subject),
        subject.corpus.with_timestamp > 0 &&
          !subject.clusters.some((cluster) => cluster.center || cluster.modes) &&
          button("Monitor", () => createMonitor(model.corpus, model.spec.params), { symbol: "spike" }),
        deleteButton("model", model.id, base, path`#/corpora/${model.corpus}`),
      ],
    }),
    tabs(path`#/models/${model.id}`, entries, chosen),
    content,
  ];
}
