// A word cloud: heaviest first, each word takes the first free place on a spiral. The same terms give the same cloud.
import { clip, figure } from "../lib/format.js";
import { d3 } from "./d3.js";
import { frame } from "./frame.js";

const HEIGHT = 230;
const SIZES = [11, 36];
const LEADERS = 8;

function freePlace(placed, halfWidth, halfHeight, width) {
  for (let step = 0; step < 1600; step++) {
    const reach = 0.7 * Math.sqrt(step / 1600);
    const x = reach * width * Math.cos(step * 2.4);
    const y = reach * HEIGHT * Math.sin(step * 2.4);
    const inside = Math.abs(x) + halfWidth <= width / 2 && Math.abs(y) + halfHeight <= HEIGHT / 2;
    const clear = (other) =>
      Math.abs(x - other.x) >= halfWidth + other.halfWidth || Math.abs(y - other.y) >= halfHeight + other.halfHeight;
    if (inside && placed.every(clear)) return { x, y, halfWidth, halfHeight };
  }
  return null;
}

function layOut(terms, width, family) {
  const sizeOf = d3.scaleLinear(
    d3.extent(terms, ({ weight }) => weight),
    [SIZES[0], Math.min(SIZES[1], width / 10)],
  );
  const pen = document.createElement("canvas").getContext("2d");
  const placed = [];
  terms.forEach(({ term, weight }, rank) => {
    const word = { text: clip(term, 24), weight, leader: rank < LEADERS, size: sizeOf(weight) };
    // A word that finds no room shrinks, so a heavy one is not left out while light ones show.
    for (; word.size >= SIZES[0]; word.size *= 0.85) {
      pen.font = `${word.leader ? 650 : 450} ${word.size}px ${family}`;
      const place = freePlace(placed, pen.measureText(word.text).width / 2 + 4, word.size * 0.58, width);
      if (!place) continue;
      placed.push({ ...word, ...place });
      break;
    }
  });
  return placed;
}

/**
 * @param {Array<{term: string, weight: number}>} terms Heaviest first.
 * @param {string} color
 * @returns {HTMLElement}
 */
export function wordCloud(terms, color) {
  return frame("Word cloud", (chart, width) => {
    chart
      .append("g")
      .attr("transform", `translate(${width / 2},${HEIGHT / 2})`)
      .style("--color", color)
      .selectAll("text")
      .data(layOut(terms, width, chart.style("font-family")))
      .join("text")
      .attr("class", ({ leader }) => (leader ? "word leader" : "word"))
      .attr("x", ({ x }) => x)
      .attr("y", ({ y }) => y)
      .attr("dy", "0.33em")
      .style("font-size", ({ size }) => `${size}px`)
      .text(({ text }) => text)
      .append("title")
      .text(({ weight }) => `Weight ${figure(weight)}`);
    return HEIGHT;
  });
}
