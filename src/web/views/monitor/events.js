import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, dotted, duration, millisecondsOf, moment, plural } from "../../lib/format.js";
import { button } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { documentList, openDocuments } from "../../ui/documents.js";
import { icon } from "../../ui/icons.js";
import { csvButton } from "../../ui/layout.js";
import { dot } from "../../ui/marks.js";
import { toast } from "../../ui/states.js";

export const TITLES = {
  spike: "Spike",
  negative: "Turned negative",
  watch: "Watch",
  emerged: "New theme",
  split: "Split",
  merged: "Merged",
  faded: "Faded",
};

// Mentions that come in batches are always seen a little after their time.
const LATE_MS = millisecondsOf("1h");

function storyOf(subject, { type, count: amount, expected, period, related }) {
  const others = related.map(subject.labelOf).join(", ");
  if (period) {
    const counted = plural(amount, type === "negative" ? "negative mention" : "mention");
    const usual = expected < 0.5 ? "hardly any" : `about ${count(expected)}`;
    return `${counted} within ${duration(period)}${expected === null ? "" : `; ${usual} expected`}`;
  }
  if (type === "merged") return `Now part of ${others}`;
  if (type === "split") return `Broke away from ${others}`;
  return type === "faded" ? "No longer a theme of its own" : `Appeared with ${plural(amount, "mention")}`;
}

function lateness({ time, detected_at: detected }) {
  return Date.parse(detected) - Date.parse(time) > LATE_MS && `noticed ${moment(detected)}`;
}

/**
 * Shows the mentions behind an event.
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} event
 */
export function openEvent(subject, event) {
  const { id, type, cluster, related, time, period } = event;
  const theme = type === "merged" ? related[0] : cluster;
  if (!event.detected_at) {
    // Such an event lists no documents. Its period includes its last instant, and `to` does not.
    const to = Date.parse(time) + 1;
    openDocuments(subject, theme, period ? { from: to - millisecondsOf(period), to } : {});
    return;
  }
  const url = subject.base + path`/events/${id}/documents`;
  const title = `${TITLES[type]}: ${event.watch || event.label}`;
  const openTheme = () => {
    dialog.close();
    openDocuments(subject, theme);
  };
  const summary = h(
    "div.row.summary",
    h("p.hint", dotted(moment(time), storyOf(subject, event), lateness(event))),
    theme !== null && button("Whole theme", openTheme, { kind: "quiet" }),
    csvButton(title, () => url),
  );
  const list = documentList(subject, () => url, "This event has no mentions left to show.");
  const dialog = openDialog("sheet", title, h("div.stack", summary, list));
  subject.view.remember({ event: id });
  dialog.addEventListener("close", () => subject.view.remember({ event: null }));
}

/**
 * Opens the event that a shared address names, if any.
 * @param {import("../model/subject.js").Subject} subject
 */
export function reopenEvent(subject) {
  const { view, base } = subject;
  const id = Number(view.query.get("event"));
  if (id > 0)
    view.get(`${base}/events`, { since: id - 1, limit: 1 }).then(
      ({ items: [found] }) => (found && found.id === id ? openEvent(subject, found) : toast("There is no such event.")),
      (error) => view.signal.aborted || toast(error.message),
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
      h("strong", !event.watch && dot(event.cluster), h("span", event.watch || event.label)),
      h("span.hint", dotted(storyOf(subject, event), lateness(event))),
    ),
  );
}
