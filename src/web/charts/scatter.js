import { clip } from "../lib/format.js";
import { hideTooltip, showTooltip } from "../ui/tooltip.js";
import { d3 } from "./d3.js";
import { CHARACTER, drawAxis, frame } from "./frame.js";

const REACH = 24;
const NARROWEST_NAMED = 520;

// Each name goes on its cluster's median, unless an earlier name is there.
function drawNames(chart, clusters, nameOf, x, y) {
  const placed = [];
  for (const { values: points } of clusters) {
    const text = clip(nameOf(points[0].cluster), 28);
    const half = (CHARACTER * text.length) / 2 + 4;
    const across = Math.max(
      half,
      Math.min(
        x.range()[1] - half,
        d3.median(points, (point) => x(point.x)),
      ),
    );
    const name = { text, half, x: across, y: d3.median(points, (point) => y(point.y)) };
    if (placed.every((other) => Math.abs(other.x - name.x) > other.half + half || Math.abs(other.y - name.y) > 16))
      placed.push(name);
  }
  for (const layer of ["callout halo", "callout"]) {
    chart
      .append("g")
      .selectAll("text")
      .data(placed)
      .join("text")
      .attr("class", layer)
      .attr("x", (name) => name.x)
      .attr("y", (name) => name.y)
      .text(({ text }) => text);
  }
}

function drawAxes(chart, [across, up], x, y) {
  const [[left, right], [bottom, top]] = [x.range(), y.range()];
  drawAxis(chart, d3.axisLeft(y).ticks(6), left, 0, right - left);
  drawAxis(chart, d3.axisBottom(x).ticks((right - left) / 110), 0, bottom, bottom - top);
  chart
    .append("text")
    .attr("class", "label")
    .attr("text-anchor", "end")
    .attr("x", right)
    .attr("y", bottom + 40)
    .text(`${across} →`);
  chart.append("text").attr("class", "label").attr("y", 12).text(`↑ ${up}`);
}

function followPointer(chart, { points, describe, onPick }, x, y, radius) {
  const ring = chart.append("circle").attr("class", "ring");
  const index = d3.quadtree(
    points,
    (point) => x(point.x),
    (point) => y(point.y),
  );
  const nearest = () => index.find(...d3.mouse(chart.node()), REACH);
  chart
    .on("pointermove pointerdown", () => {
      const point = nearest();
      ring.attr("r", point ? radius + 3 : 0);
      if (!point) return hideTooltip();
      ring.attr("cx", x(point.x)).attr("cy", y(point.y));
      return showTooltip(d3.event, describe(point));
    })
    .on("click", () => nearest() && onPick(nearest()));
}

/**
 * @param {object} plot
 * @param {Array<{x: number, y: number, cluster: ?number}>} plot.points
 * @param {Array<{key: *, label: string, color: string}>} plot.entries The series.
 * @param {function(object): *} plot.keyOf A point's series.
 * @param {?[string, string]} plot.axes Their names, if they mean anything.
 * @param {function(number): string} plot.nameOf A cluster's name, written on it when there are no axes.
 * @param {function(object): *} plot.describe A point's tooltip.
 * @param {function(object): void} plot.onPick
 * @returns {import("./frame.js").Figure}
 */
export function scatterPlot({ points, entries, keyOf, axes, nameOf, describe, onPick }) {
  const series = entries.map((entry) => ({ ...entry, points: points.filter((point) => keyOf(point) === entry.key) }));
  const clusters = d3
    .nest()
    .key(({ cluster }) => cluster)
    .entries(points.filter(({ cluster }) => cluster !== null))
    .sort((a, b) => b.values.length - a.values.length);
  return frame("Map of the documents", (chart, width) => {
    const height = Math.max(340, Math.min(540, 0.6 * width));
    const x = d3.scaleLinear(
      d3.extent(points, (point) => point.x),
      [axes ? 52 : 10, width - 14],
    );
    const y = d3.scaleLinear(
      d3.extent(points, (point) => point.y),
      [height - (axes ? 46 : 10), axes ? 30 : 10],
    );
    if (axes) drawAxes(chart, axes, x.nice(), y.nice());
    const radius = points.length < 300 ? 5 : Math.min(3, 1.4 + width / 700);
    chart
      .append("g")
      .selectAll("g")
      .data(series)
      .join("g")
      .attr("class", "series points")
      .style("fill", ({ color }) => color)
      .selectAll("circle")
      .data((one) => one.points)
      .join("circle")
      .attr("cx", (point) => x(point.x))
      .attr("cy", (point) => y(point.y))
      .attr("r", radius);
    if (!axes && width >= NARROWEST_NAMED) drawNames(chart, clusters, nameOf, x, y);
    followPointer(chart, { points, describe, onPick }, x, y, radius);
    return height;
  });
}
