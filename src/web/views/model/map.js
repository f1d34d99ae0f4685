import { d3 } from "../../charts/d3.js";
import { compareClusters, legend } from "../../charts/frame.js";
import { scatterPlot } from "../../charts/scatter.js";
import { withQuery } from "../../lib/api.js";
import { colorOf } from "../../lib/colors.js";
import { h } from "../../lib/dom.js";
import { count, fieldText, figure } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { documentSummary } from "../../ui/document-list.js";
import { openDocuments } from "../../ui/documents.js";
import { panel } from "../../ui/layout.js";
import { dot } from "../../ui/marks.js";
import { SENTIMENT } from "../../ui/sentiment.js";
import { empty, region } from "../../ui/states.js";
import { fieldChoices } from "./subject.js";

const MOST_CATEGORIES = 11;
const NO_VALUE = { key: null, label: "Other or none", color: colorOf(null) };

// A colouring is the legend's entries and a function from a point to its entry's key.
function byCluster(subject, points) {
  const ids = [...new Set(points.map(({ cluster }) => cluster))].sort(compareClusters);
  return {
    entries: ids.map((key) => ({ key, label: subject.labelOf(key), color: colorOf(key) })),
    keyOf: ({ cluster }) => cluster,
  };
}

function byCategory(name, points) {
  const textOf = ({ fields, derived }) => (name === SENTIMENT ? derived.sentiment || "" : fieldText(fields, name));
  const tallies = d3
    .nest()
    .key(textOf)
    .entries(points.filter(textOf))
    .sort((a, b) => b.values.length - a.values.length);
  const keys = tallies.slice(0, MOST_CATEGORIES).map(({ key }) => key);
  const colorAt = (key, index) => (name === SENTIMENT ? `var(--${key})` : colorOf(index));
  return {
    entries: keys.map((key, index) => ({ key, label: key, color: colorAt(key, index) })),
    keyOf: (point) => (keys.includes(textOf(point)) ? textOf(point) : null),
  };
}

// Bands that hold about as many points each, so that a few outliers do not take the whole scale.
function byNumber(name, points) {
  const valueOf = ({ fields }) => (typeof fields[name] === "number" ? fields[name] : null);
  const values = points
    .map(valueOf)
    .filter((value) => value !== null)
    .sort(d3.ascending);
  const distinct = [...new Set(values)];
  const exact = distinct.length <= 7;
  const floors = exact
    ? distinct
    : [...new Set(d3.range(6).map((band) => values[Math.floor((band * values.length) / 6)]))];
  const colorAt = (index) => d3.interpolateViridis(0.12 + (0.83 * index) / Math.max(1, floors.length - 1));
  return {
    entries: floors.map((floor, key) => ({
      key,
      label: `${exact ? "" : "from "}${figure(floor)}`,
      color: colorAt(key),
    })),
    keyOf: (point) => (valueOf(point) === null ? null : d3.bisectRight(floors, valueOf(point)) - 1),
  };
}

function colouring(subject, name, points) {
  const field = subject.fields.find((candidate) => candidate.name === name);
  if (!field) return byCluster(subject, points);
  const { entries, keyOf } = (field.type === "number" ? byNumber : byCategory)(name, points);
  return { entries: points.some((point) => keyOf(point) === null) ? [...entries, NO_VALUE] : entries, keyOf };
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function render(subject) {
  const { view, base, fields } = subject;
  const numeric = fields.filter(({ type }) => type === "number").map(({ name }) => name);
  const redraw = () => plot.reload();
  const x = picker(view, "x", "Across", [["", "Similarity"], ...numeric], redraw);
  const y = picker(view, "y", "Up", [...numeric.slice(1), ...numeric.slice(0, 1)], redraw);
  const colour = picker(view, "colour", "Colour by", [["", "Cluster"], ...fieldChoices(subject)], redraw);
  const url = () => withQuery(`${base}/projection`, { documents: true, x: x.value, y: x.value && y.value });
  const plot = region(async () => {
    y.hidden = !x.value;
    const { items: points, documents } = await view.get(url());
    if (!points.length) return empty("Nothing to plot", "No document has a place here. Try other columns.");
    const { entries, keyOf } = colouring(subject, colour.value, points);
    const chart = scatterPlot({
      points,
      entries,
      keyOf,
      axes: x.value && [x.value, y.value],
      nameOf: subject.labelOf,
      describe: (point) => [
        h("strong", dot(point.cluster), subject.labelOf(point.cluster)),
        documentSummary(point, 280),
      ],
      onPick: (point) => openDocuments(subject, point.cluster),
    });
    const shown = `${count(points.length)} of ${count(documents)} documents.`;
    return [
      chart,
      legend(entries, chart),
      h("p.hint.caption", x.value ? shown : `${shown} Similar ones lie close together.`),
    ];
  });
  const controls = [numeric.length > 1 && [x, y], fields.length > 0 && colour];
  return panel({ title: "Map", hint: "Point at a dot to read it.", controls, csv: url, image: true }, plot);
}
