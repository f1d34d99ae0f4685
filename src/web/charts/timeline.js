// Stacked bars of documents by time and cluster.
import { colorOf } from "../lib/colors.js";
import { fill, h } from "../lib/dom.js";
import { clock, compact, count, day, moment, plural } from "../lib/format.js";
import { dot } from "../ui/marks.js";
import { empty } from "../ui/states.js";
import { hideTooltip, showTooltip } from "../ui/tooltip.js";
import { bucketsOf } from "./buckets.js";
import { d3 } from "./d3.js";
import { compareClusters, drawAxis, frame, legend } from "./frame.js";

const LEFT = 40;
const TOP = 20;
const BOTTOM = 26;
const BAR_ROOM = 12;
const MOST_LISTED = 8;

function tickLabel(time) {
  if (d3.timeDay(time) < time) return clock(time);
  return d3.timeYear(time) < time ? day(time) : time.getFullYear();
}

function isCrowded(ticks, index) {
  const [before, time, after] = [ticks[index - 1], ticks[index], ticks[index + 1]];
  const usual = Math.max(time - before || 0, ticks[index + 2] - after || 0);
  return after - time < 0.6 * usual;
}

function describe(bucket, series, pointed) {
  const present = series
    .filter(({ column }) => bucket.counts[column])
    .sort((a, b) => bucket.counts[b.column] - bucket.counts[a.column]);
  return [
    h("strong", `${moment(bucket.from)} – ${moment(bucket.to)}`),
    h(
      "ul.tally",
      present
        .filter((one, rank) => rank < MOST_LISTED || one === pointed)
        .map((one) =>
          h(
            one === pointed ? "li.pointed" : "li",
            dot(one.key),
            h("span", one.label),
            count(bucket.counts[one.column]),
          ),
        ),
    ),
    h("p.hint", `${plural(d3.sum(bucket.counts), "document")} in all`),
  ];
}

function drawBars(chart, buckets, series, x, y) {
  const stacks = d3
    .stack()
    .keys(series)
    .value((bucket, { column }) => bucket.counts[column])(buckets);
  const barOf = ({ 0: low, 1: high, data: { from, to } }) => {
    const gap = Math.min(3, 0.09 * (x(to) - x(from)));
    return high > low ? `M${x(from) + gap},${y(low)}V${y(high)}H${x(to) - gap}V${y(low)}z` : "";
  };
  chart
    .append("g")
    .selectAll("path")
    .data(series)
    .join("path")
    .attr("class", "series")
    .attr("d", (_, index) => stacks[index].map(barOf).join(""))
    .style("fill", ({ color }) => color);
  return stacks;
}

// Above the bar in which each spike was noticed. The list of events gives the keyboard the same choices.
function drawSpikes(chart, spikes, buckets, x, y) {
  const marks = spikes.map((spike) => ({
    ...spike,
    bucket: buckets.find(({ from, to }) => from < spike.time && spike.time <= to),
  }));
  chart
    .append("g")
    .selectAll("path")
    .data(marks.filter(({ bucket }) => bucket))
    .join("path")
    .attr("class", "spike")
    .attr("transform", ({ bucket }) => `translate(${x((bucket.from + bucket.to) / 2)},${y(d3.sum(bucket.counts)) - 5})`)
    .attr("d", "M0,0 6,-10H-6z")
    .on("pointermove", ({ label }) => {
      d3.event.stopPropagation();
      showTooltip(d3.event, h("strong", label), "A spike. Click to read it.");
    })
    .on("click", ({ open }) => {
      d3.event.stopPropagation();
      open();
    });
}

function draw(chart, width, { height, timeline, series, exact, spikes, onPick }) {
  const buckets = bucketsOf(timeline, exact ? Infinity : width / BAR_ROOM);
  const x = d3.scaleTime([buckets[0].from, buckets[buckets.length - 1].to], [LEFT, width - 4]);
  const y = d3.scaleLinear([0, d3.max(buckets, ({ counts }) => d3.sum(counts))], [height - BOTTOM, TOP]).nice(4);
  drawAxis(
    chart,
    d3.axisLeft(y).tickValues(y.ticks(4).filter(Number.isInteger)).tickFormat(compact),
    LEFT,
    0,
    width - LEFT,
  );
  // D3 counts days afresh each month, which can set "Dec 31" right beside "2027".
  const ticks = x
    .ticks(width / 110)
    .filter((time, index, all) => x(time) < width - 24 && !isCrowded(all, index));
  drawAxis(chart, d3.axisBottom(x).tickValues(ticks).tickFormat(tickLabel), 0, height - BOTTOM);
  const stacks = drawBars(chart, buckets, series, x, y);
  drawSpikes(chart, spikes, buckets, x, y);
  const locate = () => {
    const [across, down] = d3.mouse(chart.node());
    const index = buckets.findIndex(({ from, to }) => x(from) <= across && across < x(to));
    const pointed =
      index < 0
        ? null
        : series.find((_, layer) => y(stacks[layer][index][1]) <= down && down < y(stacks[layer][index][0]));
    return { bucket: buckets[index], pointed };
  };
  chart
    .on("pointermove", () => {
      const { bucket, pointed } = locate();
      chart.classed("pickable", Boolean(pointed));
      if (bucket) showTooltip(d3.event, describe(bucket, series, pointed));
      else hideTooltip();
    })
    .on("click", () => {
      const { bucket, pointed } = locate();
      if (pointed)
        onPick(pointed.key, {
          from: Math.max(bucket.from, Date.parse(timeline.from)),
          to: Math.min(bucket.to, Date.parse(timeline.to)),
        });
    });
  return height;
}

/**
 * @param {number} height
 * @param {function(?number, {from: number, to: number}): void} onPick Given a cluster and a period.
 * @returns {HTMLElement & {update: function(object, object): void, highlight: function(*): void}} `update` takes
 *     a wide timeline and `{exact, spikes}`: whether to keep its interval, and marks as `{time, label, open}`.
 */
export function timelineChart(height, onPick) {
  let shown = null;
  const figure = frame("Documents over time, by cluster", (chart, width) => draw(chart, width, shown));
  figure.hidden = true;
  const below = h("div");
  const update = (timeline, { exact = false, spikes = [] }) => {
    figure.hidden = !timeline.documents;
    if (figure.hidden) {
      fill(below, empty("Nothing in this period", "Try a wider time range, or fewer filters."));
      return;
    }
    // Stacked by id, so that layers do not swap places as their sizes change.
    const series = timeline.columns
      .map(({ cluster, name }, column) => ({
        key: cluster,
        label: cluster === null ? "Unassigned" : name,
        color: colorOf(cluster),
        column,
      }))
      .filter(({ column }) => timeline.items.some((row) => row[timeline.columns[column].name]))
      .sort((a, b) => compareClusters(a.key, b.key));
    shown = { height, onPick, timeline, series, exact, spikes };
    figure.redraw();
    const fresh = legend(series, figure);
    if (!fresh.isEqualNode(below.firstChild)) fill(below, fresh);
  };
  return Object.assign(h("div", figure, below), { update, highlight: figure.highlight });
}
