import { colorOf } from "../lib/colors.js";
import { figure } from "../lib/format.js";
import { d3 } from "./d3.js";
import { drawAxis, drawRowLabels, frame, labelRoom } from "./frame.js";

const TOP = 22;
const SHARED_HEIGHT = 280;
const THINNEST = 14;
const GAP = 5;

function layOut(items, labelOf) {
  let bottom = TOP;
  const bands = d3
    .nest()
    .key(({ cluster }) => cluster)
    .entries(items)
    .sort((a, b) => a.key - b.key)
    .map(({ key, values }) => {
      const thickness = Math.max(THINNEST, (SHARED_HEIGHT * values.length) / items.length);
      const widths = values.map(({ silhouette }) => silhouette).sort(d3.descending);
      bottom += thickness + GAP;
      return { id: Number(key), label: labelOf(Number(key)), top: bottom - thickness - GAP, thickness, widths };
    });
  return { bands, bottom };
}

/**
 * Each cluster's silhouettes, sorted, in a band as thick as the cluster is large.
 * @param {Array<{cluster: number, silhouette: number}>} items
 * @param {function(number): string} labelOf
 * @returns {HTMLElement}
 */
export function silhouettePlot(items, labelOf) {
  const { bands, bottom } = layOut(items, labelOf);
  const mean = d3.mean(items, ({ silhouette }) => silhouette);
  return frame("Silhouette plot", (chart, width) => {
    const left = labelRoom(bands, width);
    const x = d3.scaleLinear(d3.extent([0, ...items.map(({ silhouette }) => silhouette)]), [left, width - 20]).nice();
    drawAxis(chart, d3.axisBottom(x).ticks((width - left) / 80), 0, bottom, bottom - TOP);
    drawRowLabels(chart, bands, left, ({ top, thickness }) => top + thickness / 2);
    const outline = ({ top, thickness, widths }) =>
      d3
        .area()
        .curve(d3.curveStepBefore)
        .y((_, rank) => top + (thickness * rank) / widths.length)
        .x0(x(0))
        .x1(x)([...widths, 0]);
    chart
      .append("g")
      .selectAll("path")
      .data(bands)
      .join("path")
      .attr("d", outline)
      .style("fill", ({ id }) => colorOf(id));
    chart
      .append("line")
      .attr("class", "mean")
      .attr("x1", x(mean))
      .attr("x2", x(mean))
      .attr("y1", TOP - 4)
      .attr("y2", bottom);
    chart
      .append("text")
      .attr("text-anchor", "middle")
      .attr("x", x(mean))
      .attr("y", 11)
      .text(`mean ${figure(mean)}`);
    return bottom + 28;
  });
}
