// A period against the one before it.
import { h } from "../../lib/dom.js";
import { count, figure, millisecondsOf, moment, span, wholePercent } from "../../lib/format.js";

// A stream's first and last mentions seldom fall on the very edges of a period.
const SLACK = 0.1;

/**
 * @typedef {object} Period
 * @property {string} title As in "Last 24 hours".
 * @property {string|false} gap Why it cannot be compared with the one before, if the monitor did not see both.
 */

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {{period: string, as_of: string}} list The monitor's clusters, from the API.
 * @returns {Period} The one that their trends count.
 */
export function periodOf({ model, filter }, { period, as_of: asOf }) {
  const [first, last, length] = [Date.parse(model.earliest), Date.parse(asOf), millisecondsOf(period)];
  const end = filter().to || last;
  const beginsLate = first - (end - 2 * length) > SLACK * length;
  const endsEarly = end - last > SLACK * length;
  return {
    title: end === last ? `Last ${span(period)}` : "This period",
    gap: (beginsLate && `mentions begin ${moment(first)}`) || (endsEarly && `mentions end ${moment(last)}`),
  };
}

/**
 * @param {{current: number, previous: number}} trend
 * @returns {"up"|"down"|"flat"} Flat unless the change is beyond two standard deviations of counting noise.
 */
export function directionOf({ current, previous }) {
  if (Math.abs(current - previous) <= 2 * Math.sqrt(current + previous)) return "flat";
  return current > previous ? "up" : "down";
}

/**
 * @param {{current: number, previous: number}} trend
 * @param {Period} period
 * @returns {HTMLElement}
 */
export function trendBadge({ current, previous }, { gap }) {
  const title = gap ? `No trend: ${gap}` : `${count(current)}, against ${count(previous)} in the period before`;
  if (gap || current === previous) return h("span.trend.flat", { title }, "–");
  const kind = directionOf({ current, previous });
  if (!previous) return h(`span.trend.${kind}`, { title }, "↑ from 0");
  const ratio = current / previous;
  const size = ratio >= 3 ? `${figure(Number(ratio.toPrecision(2)))}×` : wholePercent(Math.abs(ratio - 1));
  return h(`span.trend.${kind}`, { title }, `${ratio > 1 ? "↑" : "↓"} ${size}`);
}
