import { colorOf } from "../lib/colors.js";
import { clip, compact } from "../lib/format.js";
import { d3 } from "./d3.js";
import { CHARACTER, drawAxis, frame, labelRoom } from "./frame.js";

const TOP = 34;

// In SciPy's layout, node i is a leaf below the number of leaves, and otherwise the merge of that rank.
function rootOf(merges) {
  const leaves = merges.length + 1;
  return d3
    .hierarchy(2 * leaves - 2, (node) => (node < leaves ? null : merges[node - leaves].slice(0, 2)))
    .each((node) => {
      node.level = node.data < leaves ? 0 : merges[node.data - leaves][2];
    });
}

// Cutting into k undoes the last k - 1 merges. What lies above the cut has no group. A group takes the
// number, and so the colour, of the largest cluster in it, or a spare one if that is taken.
function assignGroups(root, k, clusters) {
  const taken = new Set();
  let spare = 1 + d3.max([-1, ...clusters]);
  const numberOf = (node) => {
    const largest = d3.min(node.leaves(), (leaf) => clusters[leaf.data]);
    const number = largest === undefined || taken.has(largest) ? spare++ : largest;
    taken.add(number);
    return number;
  };
  root.eachBefore((node) => {
    const inherited = node.parent ? node.parent.group : null;
    node.group = inherited === null && node.data <= root.data - (k - 1) ? numberOf(node) : inherited;
  });
}

function drawTree(chart, root, x, labels, room) {
  chart
    .append("g")
    .selectAll("path")
    .data(root.links())
    .join("path")
    .attr("class", "branch")
    .attr("d", ({ source, target }) => `M${x(source.level)},${TOP + source.x}V${TOP + target.x}H${x(target.level)}`)
    .style("stroke", ({ target }) => (target.group === null ? "var(--faint)" : colorOf(target.group)));
  chart
    .append("g")
    .selectAll("text")
    .data(root.leaves())
    .join("text")
    .attr("class", "label")
    .attr("x", x(0) + 10)
    .attr("y", (leaf) => TOP + leaf.x)
    .attr("dy", "0.35em")
    .text((leaf) => clip(labels[leaf.data], Math.floor((room - 12) / CHARACTER)));
}

function drawCut(chart, at, height) {
  const line = chart.append("g").attr("class", "cut").attr("transform", `translate(${at},0)`);
  line
    .append("line")
    .attr("y1", TOP - 10)
    .attr("y2", height);
  line
    .append("rect")
    .attr("x", -6)
    .attr("y", TOP - 14)
    .attr("width", 12)
    .attr("height", 22)
    .attr("rx", 6);
}

/**
 * A tree that grows rightward, with a line that can be dragged to cut it.
 * @param {{merges: number[][], clusters: Array<?number>}} tree From the API.
 * @param {string[]} labels By leaf.
 * @param {function(number): void} onCut Given the number of clusters while the line is dragged.
 * @returns {HTMLElement & {cut: function(number): void}}
 */
export function dendrogram({ merges, clusters }, labels, onCut) {
  const root = rootOf(merges);
  const top = d3.max(merges, (merge) => merge[2]) || 1;
  const levels = [0, ...merges.map((merge) => merge[2]), 1.08 * top];
  const height = TOP + labels.length * (labels.length > 16 ? 17 : 32);
  let k = 1;
  const element = frame("Dendrogram", (chart, width) => {
    const room = labelRoom(
      labels.map((label) => ({ label })),
      width,
    );
    const x = d3.scaleLinear([1.08 * top, 0], [8, width - room]);
    d3
      .cluster()
      .size([height - TOP, 1])
      .separation(() => 1)(root);
    assignGroups(root, k, clusters);
    drawAxis(
      chart,
      d3
        .axisTop(x)
        .ticks(width / 140)
        .tickFormat(compact),
      0,
      TOP - 10,
      height - TOP + 10,
    );
    drawTree(chart, root, x, labels, room);
    const at = x((levels[labels.length - k] + levels[labels.length - k + 1]) / 2);
    drawCut(chart, at, height);
    chart.classed("draggable", true).on("pointerdown pointermove", () => {
      if (d3.event.buttons !== 1) return;
      chart.node().setPointerCapture(d3.event.pointerId);
      const level = x.invert(d3.mouse(chart.node())[0]);
      onCut(1 + merges.filter((merge) => merge[2] > level).length);
    });
    return height;
  });
  const cut = (groups) => {
    k = groups;
    element.redraw();
  };
  return Object.assign(element, { cut });
}
