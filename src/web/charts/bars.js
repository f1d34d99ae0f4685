import { colorOf } from "../lib/colors.js";
import { d3 } from "./d3.js";
import { CHARACTER, drawRowLabels, frame, labelRoom } from "./frame.js";

const ROW = 32;
const BAR = 16;

/**
 * A bar for each cluster, left or right of zero.
 * @param {string} label
 * @param {Array<{id: ?number, label: string, value: number, text: string}>} rows
 * @returns {HTMLElement}
 */
export function barChart(label, rows) {
  return frame(label, (chart, width) => {
    const left = labelRoom(rows, width);
    const right = 16 + CHARACTER * d3.max([0, ...rows.map(({ text }) => text.length)]);
    const x = d3.scaleLinear(d3.extent([0, ...rows.map(({ value }) => value)]), [left, width - right]);
    const middle = (_, index) => (index + 0.5) * ROW;
    drawRowLabels(chart, rows, left, middle);
    const bars = chart
      .append("g")
      .selectAll("g")
      .data(rows)
      .join("g")
      .attr("transform", (row, index) => `translate(0,${middle(row, index)})`);
    bars
      .append("rect")
      .attr("y", -BAR / 2)
      .attr("height", BAR)
      .attr("rx", 3)
      .attr("x", ({ value }) => x(Math.min(0, value)))
      .attr("width", ({ value }) => Math.abs(x(value) - x(0)))
      .style("fill", ({ id }) => colorOf(id));
    bars
      .append("text")
      .attr("x", ({ value }) => x(Math.max(0, value)) + 8)
      .attr("dy", "0.35em")
      .text(({ text }) => text);
    chart
      .append("line")
      .attr("class", "zero")
      .attr("x1", x(0))
      .attr("x2", x(0))
      .attr("y2", rows.length * ROW);
    return rows.length * ROW;
  });
}
