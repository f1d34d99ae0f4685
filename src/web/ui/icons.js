import { svg } from "../lib/dom.js";

// Strokes on a grid of 16.
const PATHS = {
  alert: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
  close: "m4 4 8 8M12 4l-8 8",
  code: "m5 4.5-3.5 3.5 3.5 3.5M11 4.5l3.5 3.5-3.5 3.5M9 3 7 13",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  emerged: "M8 2l1.5 4.5L14 8l-4.5 1.5L8 14 6.5 9.5 2 8l4.5-1.5z",
  faded: "m2 4.5 4 4 2.5-2L14 12M14 8.5V12h-3.5",
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  key: "M7.2 8.8a3 3 0 1 0 0 4.2 3 3 0 0 0 0-4.2L13.5 2.5M11 5l2 2",
  merged: "M2 3.5h2L8 8h6M2 12.5h2L8 8M11.5 5.5 14 8l-2.5 2.5",
  more: "M3 7.5a.5.5 0 1 0 .01 0M8 7.5a.5.5 0 1 0 .01 0M13 7.5a.5.5 0 1 0 .01 0",
  mute: "M2 6v4h2.5L8 13V3L4.5 6zM11 6.2l3.5 3.6M14.5 6.2 11 9.8",
  negative: "M8 2a6 6 0 1 0 .01 0M5.5 11a3 3 0 0 1 5 0M6 6.5v.1M10 6.5v.1",
  pencil: "m2.5 13.5.7-3L11 2.7 13.3 5l-7.8 7.8zM9.5 4.2l2.3 2.3",
  plus: "M8 3v10M3 8h10",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.8-4L13.5 5.7M13.5 2.5v3.2h-3.2",
  report: "M3.5 1.5h6l3 3v10h-9zM6 8h4M6 11h4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2",
  settings: "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3v4M5.5 9v4",
  spike: "m2 11.5 4-4 2.5 2L14 4M14 7.5V4h-3.5",
  split: "M2 8h5l4-4.5h3M7 8l4 4.5h3",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  undo: "M5.5 3 2.5 6l3 3M2.5 6h7.3a3.7 3.7 0 0 1 0 7.4H7",
  unmute: "M2 6v4h2.5L8 13V3L4.5 6zM10.5 6a3 3 0 0 1 0 4M12.5 4a5.8 5.8 0 0 1 0 8",
  upload: "M8 10.5v-8M4.5 5.5 8 2l3.5 3.5M2.5 10.5v3h11v-3",
  watch: "M2.5 12h11L12 9.5v-3a4 4 0 0 0-8 0v3zM6.5 14h3",
};

/** @typedef {keyof PATHS} Icon */

/**
 * @param {Icon} name
 * @returns {SVGElement} Decoration only.
 */
export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
