import { svg } from "../lib/dom.js";
import { d3 } from "./d3.js";

const WIDTH = 120;
const HEIGHT = 30;
const POINTS = 22;

/**
 * Plots moving sums over a seventh of the range, which takes the rhythm of day and night out of a week.
 * @param {number[]} buckets Counts.
 * @param {string} color
 * @returns {SVGElement}
 */
export function sparkline(buckets, color) {
  const reach = Math.max(1, Math.round(buckets.length / 7));
  const counts = d3
    .range(buckets.length, reach - 1, -Math.ceil(buckets.length / POINTS))
    .reverse()
    .map((end) => d3.sum(buckets.slice(end - reach, end)));
  const x = d3.scaleLinear([0, Math.max(1, counts.length - 1)], [1, WIDTH - 1]);
  const y = d3.scaleLinear([0, d3.max(counts) || 1], [HEIGHT - 1, 2]);
  const area = d3
    .area()
    .curve(d3.curveMonotoneX)
    .x((_, index) => x(index))
    .y0(HEIGHT)
    .y1((amount) => y(amount));
  return svg(
    "svg.sparkline",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true, "--color": color },
    svg("path.area", { d: area(counts) }),
    svg("path.line", { d: area.lineY1()(counts) }),
  );
}
