import { timelineChart } from "../../charts/timeline.js";
import { withQuery } from "../../lib/api.js";
import { timeZone } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { openDocuments } from "../../ui/documents.js";
import { panel } from "../../ui/layout.js";
import { notice, region } from "../../ui/states.js";

const INTERVALS = [
  ["", "Automatic"],
  ["hour", "Hour"],
  ["day", "Day"],
  ["week", "Week"],
  ["month", "Month"],
];

/**
 * @param {import("./subject.js").Subject} subject
 * @param {object} query
 * @returns {string} Its timeline in the reader's time zone, a column to a cluster.
 */
export function timelineUrl(subject, query) {
  return withQuery(`${subject.base}/timeline`, { layout: "wide", tz: timeZone(), ...query });
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function render(subject) {
  const interval = picker(subject.view, "interval", "By", INTERVALS, () => plot.reload());
  const url = () => timelineUrl(subject, { interval: interval.value });
  const plot = region(async () => {
    const chart = timelineChart(420, (id, period) => openDocuments(subject, id, period));
    const timeline = await subject.view.get(url());
    chart.update(timeline, { exact: Boolean(interval.value) });
    return [chart, timeline.next && notice("Only the start is drawn. Choose a longer interval to see all of it.")];
  });
  return panel(
    { title: "Timeline", hint: "Click a bar to read its documents.", controls: interval, csv: url, image: true },
    plot,
  );
}
