import { h } from "../../lib/dom.js";
import { count, duration, millisecondsOf, moment, plural } from "../../lib/format.js";
import { openDocuments } from "../../ui/documents.js";
import { icon } from "../../ui/icons.js";
import { dot } from "../../ui/marks.js";

const TITLES = { spike: "Spike", emerged: "New theme", merged: "Merged", split: "Split", faded: "Faded" };

function storyOf(subject, { type, count: amount, expected, period, related }) {
  const others = related.map(subject.labelOf).join(", ");
  const mentions = plural(amount, "mention");
  if (type === "spike") return `${mentions} within ${duration(period)}; about ${count(expected)} expected`;
  if (type === "merged") return `Now part of ${others}`;
  if (type === "split") return `Broke away from ${others}`;
  return type === "faded" ? "No longer a theme of its own" : `Appeared with ${mentions}`;
}

/**
 * Shows the mentions behind an event.
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} event
 */
export function openEvent(subject, { type, cluster, related, time, period }) {
  // A spike's period includes its last instant, and `to` does not.
  const to = Date.parse(time) + 1;
  openDocuments(
    subject,
    type === "merged" ? related[0] : cluster,
    period ? { from: to - millisecondsOf(period), to } : {},
  );
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} event
 * @returns {HTMLElement}
 */
export function eventRow(subject, event) {
  return h(
    "li",
    { "data-key": event.id },
    h(
      `button.event.${event.type}`,
      { onclick: () => openEvent(subject, event) },
      h("span.badge", icon(event.type)),
      h("span.kind", TITLES[event.type], h("time", { datetime: event.time }, moment(event.time))),
      h("strong", dot(event.cluster), h("span", event.label)),
      h("span.hint", storyOf(subject, event)),
    ),
  );
}
