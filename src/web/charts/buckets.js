import { d3 } from "./d3.js";

/** @typedef {{from: number, to: number, counts: number[]}} Bucket Counts are in the order of the timeline's columns. */

// The numbers of buckets that can be joined and still follow the clock.
const STRIDES = { minute: [1, 2, 5, 10, 15, 30], hour: [1, 2, 3, 4, 6, 12, 24] };
const UNITS = { minute: d3.timeMinute, hour: d3.timeHour, day: d3.timeDay, week: d3.timeMonday, month: d3.timeMonth };

/**
 * @param {object} timeline From the API, with `layout=wide` and in the reader's time zone.
 * @param {number} most Minutes and hours are joined until there are about this few.
 * @returns {Bucket[]}
 */
export function bucketsOf({ items, columns, interval }, most) {
  const strides = STRIDES[interval] || [1];
  const stride = strides.find((size) => items.length / size <= most) || strides[strides.length - 1];
  const buckets = [];
  for (const row of items) {
    const start = new Date(row.time);
    const place = interval === "minute" ? start.getMinutes() : start.getHours();
    if (!buckets.length || place % stride === 0) buckets.push({ from: Number(start), counts: columns.map(() => 0) });
    const bucket = buckets[buckets.length - 1];
    bucket.to = Number(UNITS[interval].offset(start));
    columns.forEach(({ name }, column) => {
      bucket.counts[column] += row[name];
    });
  }
  return buckets;
}
