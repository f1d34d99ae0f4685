import { d3 } from "./d3.js";

/** @typedef {{from: number, to: number, counts: number[]}} Bucket Counts are in the order of the timeline's columns. */

// The numbers of buckets that can be joined and still follow the clock.
const STRIDES = { minute: [1, 2, 5, 10, 15, 30], hour: [1, 2, 3, 4, 6, 12, 24] };
const UNITS = { minute: "timeMinute", hour: "timeHour", day: "timeDay", week: "timeMonday", month: "timeMonth" };

/**
 * @param {object} timeline From the API, with `layout=wide` and in the reader's time zone.
 * @param {number} most Minutes and hours are joined until there are about this few.
 * @returns {Bucket[]}
 */
export function bucketsOf({ items, columns, interval, stride: perRow }, most) {
  const strides = (perRow === 1 && STRIDES[interval]) || [1];
  const stride = strides.find((size) => items.length / size <= most) || strides[strides.length - 1];
  /** @type {Bucket[]} */
  const buckets = [];
  for (const row of items) {
    const start = new Date(row.time);
    const place = interval === "minute" ? start.getMinutes() : start.getHours();
    const [from, to] = [Number(start), Number(d3[UNITS[interval]].offset(start, perRow))];
    if (!buckets.length || place % stride === 0) buckets.push({ from, to, counts: columns.map(() => 0) });
    const bucket = buckets[buckets.length - 1];
    bucket.to = to;
    columns.forEach(({ name }, column) => {
      bucket.counts[column] += row[name];
    });
  }
  return buckets;
}
