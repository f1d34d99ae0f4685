// What all charts share: an SVG that follows its container's width, axes, row labels and a legend.
import { colorOf } from "../lib/colors.js";
import { h } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { hideTooltip } from "../ui/tooltip.js";
import { d3 } from "./d3.js";

/** About how wide a character of a label is, in pixels. */
export const CHARACTER = 6.6;

/**
 * @typedef {HTMLElement & {redraw: function(): void, highlight: function(*): void}} Figure `highlight` fades the
 *     `.series` whose datum has another `key`; undefined shows all.
 */

/**
 * @param {string} label For those who cannot see it.
 * @param {function(object, number): (number|number[])} draw Given an empty D3 selection and the width on offer;
 *     returns its height, or its width and height if it needs to scroll.
 * @returns {Figure}
 */
export function frame(label, draw) {
  const element = h("div.figure", { onpointerleave: hideTooltip });
  const chart = d3
    .select(element)
    .append("svg")
    .attr("class", "chart")
    .attr("role", "figure")
    .attr("aria-label", label)
    .attr("height", 0);
  let width = 0;
  let highlighted;
  const highlight = (key) => {
    highlighted = key;
    chart.selectAll(".series").classed("faded", (series) => key !== undefined && series.key !== key);
  };
  const redraw = () => {
    if (!width) return;
    chart.selectAll("*").remove();
    const size = draw(chart, width);
    const [used, height] = Array.isArray(size) ? size : [width, size];
    chart.attr("width", used).attr("height", height);
    highlight(highlighted);
  };
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (element.clientWidth === width) return;
      width = element.clientWidth;
      redraw();
    }),
  ).observe(element);
  return Object.assign(element, { highlight, redraw });
}

/**
 * @param {object} chart
 * @param {object} axis A D3 axis.
 * @param {number} x
 * @param {number} y
 * @param {number} [grid] The length of its grid lines.
 */
export function drawAxis(chart, axis, x, y, grid = 0) {
  chart
    .append("g")
    .attr("class", "axis")
    .attr("transform", `translate(${x},${y})`)
    .call(axis.tickSize(-grid).tickPadding(9))
    .attr("font-size", null)
    .attr("font-family", null)
    .select(".domain")
    .remove();
}

/**
 * @param {Array<{label: string}>} rows
 * @param {number} width Of the chart.
 * @returns {number} The room that `drawRowLabels` should have.
 */
export function labelRoom(rows, width) {
  return Math.min(0.4 * width, 36 + CHARACTER * d3.max([0, ...rows.map(({ label }) => label.length)]));
}

/**
 * @param {object} chart
 * @param {Array<{id: ?number, label: string}>} rows Clusters.
 * @param {number} room
 * @param {function(object, number): number} middle A row's y.
 */
export function drawRowLabels(chart, rows, room, middle) {
  const labels = chart
    .append("g")
    .selectAll("g")
    .data(rows)
    .join("g")
    .attr("transform", (row, index) => `translate(0,${middle(row, index)})`);
  labels
    .append("circle")
    .attr("cx", 5)
    .attr("r", 4.5)
    .style("fill", ({ id }) => colorOf(id));
  labels
    .append("text")
    .attr("class", "label")
    .attr("x", 17)
    .attr("dy", "0.35em")
    .text(({ label }) => clip(label, Math.floor((room - 22) / CHARACTER)));
  labels.append("title").text(({ label }) => label);
}

/**
 * Pointing at an entry, or tabbing to it, highlights its series.
 * @param {Array<{key: *, label: string, color: string}>} entries
 * @param {{highlight: function(*): void}} chart
 * @returns {HTMLElement}
 */
export function legend(entries, chart) {
  const clear = () => chart.highlight(undefined);
  return h(
    "ul.legend",
    entries.map(({ key, label, color }) => {
      const show = () => chart.highlight(key);
      return h(
        "li",
        { tabindex: 0, onpointerenter: show, onfocus: show, onpointerleave: clear, onblur: clear },
        h("span.dot", { "--color": color }),
        clip(label, 40),
      );
    }),
  );
}

/**
 * The order of a legend's clusters: by id, and the unassigned last.
 * @param {?number} a
 * @param {?number} b
 * @returns {number}
 */
export function compareClusters(a, b) {
  return Number(a === null) - Number(b === null) || a - b;
}
