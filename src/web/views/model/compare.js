// The clusters against a field: a contingency table for categories, means for numbers.
import { barChart } from "../../charts/bars.js";
import { d3 } from "../../charts/d3.js";
import { heatMap } from "../../charts/heatmap.js";
import { h } from "../../lib/dom.js";
import { count, figure, percent, plural } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { panel, stats } from "../../ui/layout.js";
import { empty, region } from "../../ui/states.js";
import { filterBar, filterOf, narrows } from "./filters.js";
import { fieldChoices } from "./subject.js";
import { totalsOf } from "./values.js";

const MOST_COLUMNS = 30;
const SHOWN = [
  ["rates", "Rate within each group"],
  ["shares", "Share of each cluster"],
  ["counts", "Counts"],
];
const CAPTIONS = {
  rates: "How each group divides: a column adds up to 100%.",
  shares: "How each cluster divides: a row adds up to 100%.",
};

function nothing() {
  return { table: [], content: empty("Nothing to compare", "Try another field, a wider time range or fewer filters.") };
}

// These take no filter.
async function agreement({ view, base, filter }, field) {
  if (narrows(filter())) return null;
  const metrics = await view.get(`${base}/metrics`, { label_field: field });
  if (!metrics.contingency || !metrics.compared) return null;
  return h(
    "dl.stats.inset",
    stats([
      { label: "Purity", value: percent(metrics.purity), note: "have their cluster's commonest value" },
      { label: "NMI", value: figure(metrics.nmi), note: "0 is unrelated, 1 is the same grouping" },
      { label: "Adjusted Rand", value: figure(metrics.ari), note: "0 is chance, 1 is the same grouping" },
      { label: "Compared", value: count(metrics.compared), note: "documents with a cluster and a value" },
    ]),
  );
}

async function breakdown({ view, base, filter }, field) {
  const { items } = await view.get(`${base}/breakdown`, { ...filter(), field, limit: 10000 });
  return items.map((item) => ({ ...item, id: item.cluster, label: item.cluster === null ? "Unassigned" : item.label }));
}

function tabulate(items) {
  const rows = items
    .map(({ id, label, counts }) => ({ id, label, counts: new Map(Object.entries(counts)) }))
    .map((row) => ({ ...row, size: d3.sum([...row.counts.values()]) }))
    .filter(({ size }) => size)
    .sort((a, b) => b.size - a.size);
  const totals = new Map(totalsOf(items));
  return { rows, totals, values: [...totals.keys()].sort() };
}

async function contingency(subject, field, shown) {
  const [items, figures] = await Promise.all([breakdown(subject, field.name), agreement(subject, field.name)]);
  const { rows, totals, values } = tabulate(items);
  if (!rows.length) return nothing();
  const columns = [...totals.keys()].slice(0, MOST_COLUMNS).sort();
  const amountOf = (row, value) => row.counts.get(value) || 0;
  const wholeOf = (row, value) => (shown === "rates" ? totals.get(value) : row.size);
  const greatest = d3.max(d3.cross(rows, columns, (row, value) => amountOf(row, value) / wholeOf(row, value)));
  const cell = (down, across) => {
    const [row, value] = [rows[down], columns[across]];
    const [amount, whole] = [amountOf(row, value), wholeOf(row, value)];
    const text = shown === "counts" ? count(amount) : percent(amount / whole);
    const detail = `${value}: ${count(amount)} of ${shown === "rates" ? "its" : "the cluster's"} ${count(whole)}`;
    return { text: amount ? text : "", strength: amount / whole / greatest, detail };
  };
  const cut = columns.length < values.length && ` The ${MOST_COLUMNS} commonest of ${plural(values.length, "value")}.`;
  return {
    isUniform: values.length === 1,
    table: [["cluster", ...values], ...rows.map((row) => [row.label, ...values.map((value) => amountOf(row, value))])],
    content: [
      h("p.hint", CAPTIONS[shown], cut, " The CSV has every count."),
      heatMap({ label: `Clusters against ${field.label}`, rows, columns, cell }),
      figures,
    ],
  };
}

async function means(subject, field) {
  const items = await breakdown(subject, field.name);
  const rows = items
    .filter(({ mean }) => typeof mean === "number")
    .sort((a, b) => b.mean - a.mean)
    .map(({ id, label, mean, sd }) => ({ id, label, value: mean, sd, text: `${figure(mean)} ± ${figure(sd)}` }));
  if (!rows.length) return nothing();
  return {
    table: [["cluster", "mean", "sd"], ...rows.map(({ label, value, sd }) => [label, value, sd])],
    content: [barChart(`Mean ${field.label} by cluster`, rows), h("p.hint.caption", "Mean ± standard deviation.")],
  };
}

/**
 * @param {import("./subject.js").Subject} subject Takes its filter from the address from now on.
 * @returns {*}
 */
export function render(subject) {
  const { view, fields } = subject;
  subject.filter = () => filterOf(subject);
  const redraw = () => plot.reload();
  const name = picker(view, "field", "Field", fieldChoices(subject), redraw);
  const show = picker(view, "show", "Show", SHOWN, redraw);
  let table = [];
  const plot = region(async (isLatest) => {
    table = [];
    const field = fields.find((one) => one.name === name.value);
    show.hidden = field.type === "number";
    /** @type {{table: Array<Array<*>>, content: *, isUniform?: boolean}} */
    const result = await (show.hidden ? means(subject, field) : contingency(subject, field, show.value));
    if (!isLatest()) return null;
    // One brand's export names that brand in every row, which is nothing to open on.
    const next = fields[fields.indexOf(field) + 1];
    if (result.isUniform && next && !view.query.has("field") && !narrows(subject.filter())) {
      name.querySelector("select").value = next.name;
      name.value = next.name;
      redraw();
    }
    table = result.table;
    return result.content;
  });
  return [
    filterBar(subject, subject.model.window ? "mentions" : "documents", redraw),
    panel({ title: "Clusters against a field", controls: [name, show], csv: () => table, image: true }, plot),
  ];
}
