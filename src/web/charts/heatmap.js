import { tint } from "../lib/colors.js";
import { h } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { showTooltip } from "../ui/tooltip.js";
import { d3 } from "./d3.js";
import { CHARACTER, drawRowLabels, frame, labelRoom } from "./frame.js";

const ROW = 36;
const NARROWEST = 46;
const LONGEST_HEADER = 24;

function drawHeaders(chart, headers, { left, top, step }, slanted) {
  chart
    .append("g")
    .selectAll("text")
    .data(headers)
    .join("text")
    .attr("text-anchor", slanted ? "start" : "middle")
    .attr(
      "transform",
      (_, column) => `translate(${left + (column + 0.5) * step},${top - 10}) rotate(${slanted ? -35 : 0})`,
    )
    .text(String);
}

function drawCells(chart, cells, { left, top, step }, rows) {
  const boxes = chart
    .append("g")
    .selectAll("g")
    .data(cells)
    .join("g")
    .attr("transform", ({ row, column }) => `translate(${left + column * step},${top + row * ROW})`)
    .on("pointermove", ({ row, detail }) => showTooltip(d3.event, h("strong", rows[row].label), detail));
  boxes
    .append("rect")
    .attr("x", 1)
    .attr("y", 1)
    .attr("width", step - 2)
    .attr("height", ROW - 2)
    .attr("rx", 4)
    .style("fill", ({ strength }) => tint(strength));
  boxes
    .append("text")
    .attr("class", "label")
    .attr("text-anchor", "middle")
    .attr("x", step / 2)
    .attr("y", ROW / 2)
    .attr("dy", "0.35em")
    .text(({ text }) => text);
}

/**
 * @param {object} table
 * @param {string} table.label
 * @param {Array<{id: number, label: string}>} table.rows Clusters.
 * @param {string[]} table.columns
 * @param {function(number, number): {text: string, strength: number, detail: string}} table.cell
 * @returns {HTMLElement}
 */
export function heatMap({ label, rows, columns, cell }) {
  const headers = columns.map((column) => clip(column, LONGEST_HEADER));
  const longest = CHARACTER * d3.max(headers, (header) => header.length);
  const cells = d3.cross(d3.range(rows.length), d3.range(columns.length), (row, column) => ({
    row,
    column,
    ...cell(row, column),
  }));
  return frame(label, (chart, width) => {
    const left = labelRoom(rows, width);
    const slanted = longest + 8 > (width - left) / columns.length;
    const right = slanted ? 0.6 * longest : 0;
    const step = Math.max(NARROWEST, Math.floor((width - left - right) / columns.length));
    const top = slanted ? 24 + 0.58 * longest : 28;
    drawHeaders(chart, headers, { left, top, step }, slanted);
    drawRowLabels(chart, rows, left, (_, row) => top + (row + 0.5) * ROW);
    drawCells(chart, cells, { left, top, step }, rows);
    return [Math.floor(left + step * columns.length + right), top + rows.length * ROW];
  });
}
