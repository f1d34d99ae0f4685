import { path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { decodeEntities } from "../lib/entities.js";
import { clip, countsText, dotted, duration, fieldText, fullMoment, plural } from "../lib/format.js";
import { button, searchBox } from "../ui/controls.js";
import { deleteButton } from "../ui/delete.js";
import { encoderAdvice, loadEncoders } from "../ui/encoders.js";
import { startJob } from "../ui/job.js";
import { heading, panel } from "../ui/layout.js";
import { likeButton, meaningButton, reopenSearch } from "../ui/meaning-search.js";
import { modelForm } from "../ui/model-form.js";
import { createMonitor } from "../ui/monitor-form.js";
import { pagedTable } from "../ui/paging.js";
import { attempt, empty, region } from "../ui/states.js";
import { modelTable } from "../ui/tables.js";

const MOST_COLUMNS = 30;

function columnsOf(subject) {
  const { corpus } = subject;
  const textCell = (item) => [clip(decodeEntities(item.text || ""), 300), likeButton(subject, item)];
  const fieldColumn = ({ name, type }) => ({
    title: name,
    kind: type === "number" ? "number" : null,
    cell: ({ fields }) => clip(fieldText(fields, name), 40),
  });
  return [
    corpus.with_text ? { title: "Text", kind: "text", cell: textCell } : { title: "Id", cell: ({ id }) => id },
    corpus.with_counts && {
      title: "Terms",
      kind: "text",
      cell: ({ counts }) => clip(countsText(counts), 160),
    },
    corpus.with_timestamp && { title: "Time", cell: ({ timestamp }) => fullMoment(timestamp) },
    ...corpus.fields.slice(0, MOST_COLUMNS).map(fieldColumn),
  ];
}

function documentsPanel(subject, base) {
  const { view, corpus } = subject;
  const url = () => withQuery(`${base}/documents`, subject.corpusFilter());
  const table = region(() =>
    pagedTable(view, url(), columnsOf(subject), empty("No documents", "Try other words, or add some documents.")),
  );
  const search =
    corpus.with_text > 0 &&
    searchBox("Search documents", view.query.get("q"), (q) => {
      view.remember({ q });
      table.reload();
    });
  const controls = search && [search, meaningButton(subject)];
  return panel({ title: "Documents", controls, csv: url }, table);
}

function clusterPanel(subject, catalogue) {
  const { view } = subject;
  const { name } = subject.corpus;
  const url = path`/v1/corpora/${name}/models`;
  const none = empty("No models yet", "Choose Find clusters. There is nothing that you have to set.");
  const form = modelForm(catalogue, subject.encoders);
  const note = () => view.note({ method: "POST", url, body: form.read() });
  note();
  return h(
    "form",
    { onchange: note, onsubmit: attempt(() => startJob(view, url, form.read())) },
    panel(
      {
        title: "Models",
        hint: "Each is one clustering of this corpus.",
        controls: h("button.button.primary", "Find clusters"),
      },
      form.element,
      modelTable(view, name, none),
    ),
  );
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const base = path`/v1/corpora/${view.parts[1]}`;
  const [corpus, monitors, catalogue, encoders] = await Promise.all([
    view.get(base),
    view.get("/v1/monitors", { limit: 10000 }),
    view.get("/v1/algorithms"),
    loadEncoders(view),
  ]);
  const { name } = corpus;
  const subject = { view, corpus, encoders, corpusFilter: () => ({ q: view.query.get("q") }) };
  reopenSearch(subject);
  const facts = dotted(
    plural(corpus.documents, "document"),
    `updated ${fullMoment(corpus.updated_at)}`,
    corpus.retain && `kept for ${duration(corpus.retain)}`,
  );
  const followers = monitors.items
    .filter((monitor) => monitor.corpus === name)
    .map((monitor) => [" · monitor ", h("a", { href: path`#/monitors/${monitor.name}` }, monitor.name)]);
  return [
    heading(view, {
      title: name,
      above: h("a", { href: "#/corpora" }, "Corpora"),
      facts: [facts, followers],
      actions: [
        h("a.button", { href: path`#/upload?corpus=${name}` }, "Add documents"),
        corpus.with_text + corpus.with_counts + corpus.with_vector > 0 &&
          button("Monitor", () => createMonitor(name), { symbol: "spike" }),
        deleteButton("corpus", name, base, "#/corpora"),
      ],
    }),
    clusterPanel(subject, catalogue),
    encoderAdvice(subject),
    documentsPanel(subject, base),
  ];
}
