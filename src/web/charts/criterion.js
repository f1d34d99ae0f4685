import { h } from "../lib/dom.js";
import { compact, figure, plural } from "../lib/format.js";
import { hideTooltip, showTooltip } from "../ui/tooltip.js";
import { d3 } from "./d3.js";
import { drawAxis, frame } from "./frame.js";

const HEIGHT = 380;
const LEFT = 56;
const BOTTOM = 30;

function drawTrials(chart, trials, x, y, onPick) {
  const points = chart
    .append("g")
    .selectAll("g")
    .data(trials)
    .join("g")
    .attr("class", ({ chosen }) => (chosen ? "trial chosen" : "trial"))
    .attr("transform", ({ k, value }) => `translate(${x(k)},${y(value)})`)
    .attr("tabindex", 0)
    .attr("role", "button")
    .attr("aria-label", ({ k }) => `Refit with ${plural(k, "cluster")}`)
    .on("click", ({ k }) => onPick(k))
    .on("keydown", ({ k }) => ["Enter", " "].includes(d3.event.key) && onPick(k))
    .on("pointermove", ({ k, value }) =>
      showTooltip(d3.event, h("strong", plural(k, "cluster")), `${figure(value)} · click to refit`),
    )
    .on("pointerleave", hideTooltip);
  points.append("circle").attr("class", "target").attr("r", 12);
  points
    .append("circle")
    .attr("class", "mark")
    .attr("r", ({ chosen }) => (chosen ? 6.5 : 4));
  points
    .filter(({ chosen }) => chosen)
    .append("text")
    .attr("class", "callout")
    .attr("y", -14)
    .text(({ k }) => `k = ${k}`);
}

/**
 * A criterion against k. Each point is a button.
 * @param {Array<{k: number, value: number, chosen: boolean}>} trials
 * @param {function(number): void} onPick
 * @returns {HTMLElement}
 */
export function criterionChart(trials, onPick) {
  return frame("Criterion by number of clusters", (chart, width) => {
    const x = d3.scaleLinear(
      d3.extent(trials, ({ k }) => k),
      [LEFT + 24, width - 28],
    );
    const y = d3
      .scaleLinear(
        d3.extent(trials, ({ value }) => value),
        [HEIGHT - BOTTOM, 30],
      )
      .nice(5);
    const ticks = trials.length <= 10 ? trials.map(({ k }) => k) : x.ticks(width / 70).filter(Number.isInteger);
    drawAxis(chart, d3.axisLeft(y).ticks(5).tickFormat(compact), LEFT, 0, width - LEFT);
    drawAxis(chart, d3.axisBottom(x).tickValues(ticks).tickFormat(String), 0, HEIGHT - BOTTOM);
    chart
      .append("path")
      .attr("class", "curve")
      .attr(
        "d",
        d3
          .line()
          .x(({ k }) => x(k))
          .y(({ value }) => y(value))(trials),
      );
    drawTrials(chart, trials, x, y, onPick);
    return HEIGHT;
  });
}
