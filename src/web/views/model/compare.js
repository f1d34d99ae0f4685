// The clusters against a field: a contingency table for categories, means for numbers.
import { barChart } from "../../charts/bars.js";
import { d3 } from "../../charts/d3.js";
import { heatMap } from "../../charts/heatmap.js";
import { h } from "../../lib/dom.js";
import { count, figure, percent, plural, wholePercent } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { panel, stats } from "../../ui/layout.js";
import { empty, region } from "../../ui/states.js";

const MOST_COLUMNS = 30;

async function contingency(subject, field, asShares) {
  const metrics = await subject.view.get(`${subject.base}/metrics`, { label_field: field });
  if (!metrics.contingency || !metrics.compared) {
    return {
      table: [],
      content: empty("Nothing to compare", metrics.warnings.join(" ") || "Choose a field that these documents have."),
    };
  }
  const { clusters, labels, counts } = metrics.contingency;
  const rows = clusters.map((id) => ({ id, label: subject.labelOf(id) }));
  const totals = labels.map((_, column) => d3.sum(counts, (row) => row[column]));
  const kept = [...labels.keys()]
    .sort((a, b) => totals[b] - totals[a])
    .slice(0, MOST_COLUMNS)
    .sort((a, b) => a - b);
  const sizes = counts.map((row) => d3.sum(row));
  const cell = (row, column) => {
    const amount = counts[row][kept[column]];
    const share = amount / (sizes[row] || 1);
    const detail = `${labels[kept[column]]}: ${plural(amount, "document")}, ${percent(share)} of the cluster`;
    return { text: amount ? (asShares ? wholePercent(share) : count(amount)) : "", strength: share, detail };
  };
  return {
    table: [["cluster", ...labels], ...rows.map(({ label }, row) => [label, ...counts[row]])],
    content: [
      heatMap({ label: `Clusters against ${field}`, rows, columns: kept.map((column) => labels[column]), cell }),
      kept.length < labels.length &&
        h("p.hint.caption", `The ${kept.length} commonest of ${count(labels.length)} values. The CSV has all.`),
      h(
        "dl.stats.inset",
        stats([
          { label: "Purity", value: percent(metrics.purity), note: "have their cluster's commonest value" },
          { label: "NMI", value: figure(metrics.nmi), note: "0 is unrelated, 1 is the same grouping" },
          { label: "Adjusted Rand", value: figure(metrics.ari), note: "0 is chance, 1 is the same grouping" },
          { label: "Compared", value: count(metrics.compared), note: "documents with a cluster and a value" },
        ]),
      ),
    ],
  };
}

async function means({ view, base, labelOf }, field) {
  const { items } = await view.get(`${base}/breakdown`, { field, limit: 10000 });
  const rows = items
    .filter(({ mean }) => typeof mean === "number")
    .sort((a, b) => b.mean - a.mean)
    .map(({ cluster, mean, sd }) => ({
      id: cluster,
      label: labelOf(cluster),
      value: mean,
      sd,
      text: `${figure(mean)} ± ${figure(sd)}`,
    }));
  return {
    table: [["cluster", "mean", "sd"], ...rows.map(({ label, value, sd }) => [label, value, sd])],
    content: [barChart(`Mean ${field} by cluster`, rows), h("p.hint.caption", "Mean ± standard deviation.")],
  };
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function render(subject) {
  const { view, fields } = subject;
  const field = picker(
    view,
    "field",
    "Field",
    fields.map(({ name }) => name),
    () => plot.reload(),
  );
  const show = picker(
    view,
    "show",
    "Show",
    [
      ["shares", "Share of cluster"],
      ["counts", "Counts"],
    ],
    () => plot.reload(),
  );
  let table = [];
  const plot = region(async (isLatest) => {
    table = [];
    show.hidden = fields.find(({ name }) => name === field.value).type === "number";
    const result = await (show.hidden
      ? means(subject, field.value)
      : contingency(subject, field.value, show.value === "shares"));
    if (isLatest()) table = result.table;
    return result.content;
  });
  return panel({ title: "Clusters against a field", controls: [field, show], csv: () => table, image: true }, plot);
}
