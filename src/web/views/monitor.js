// A monitor: its heading and state, and the live overview or one of a model's views.
import { loadD3 } from "../charts/d3.js";
import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, fullMoment, span } from "../lib/format.js";
import { watch } from "../lib/live.js";
import { button, iconButton } from "../ui/controls.js";
import { deleteButton } from "../ui/delete.js";
import { reopenDocuments } from "../ui/documents.js";
import { encoderAdvice, encoderFact } from "../ui/encoders.js";
import { runJob } from "../ui/job.js";
import { csvButton, heading, tabs } from "../ui/layout.js";
import { stateBadge } from "../ui/marks.js";
import { editMonitor } from "../ui/monitor-form.js";
import { reportButton } from "../ui/report.js";
import { notice } from "../ui/states.js";
import { corpusLink } from "../ui/tables.js";
import { loadSubject } from "./model/subject.js";
import { tabContent, tabsFor } from "./model/tabs.js";
import { alerts } from "./monitor/alerts.js";
import { reopenEvent } from "./monitor/events.js";
import { overview } from "./monitor/overview.js";
import { chooser, searchActions } from "./monitor/steering.js";

/** @typedef {{element: HTMLElement, refresh: function(): Promise<void>}} LivePage */

const ALERTS = { name: "alerts", label: "Alerts" };
const LIVE_PAGES = { "": overview, alerts };

function statusParts(subject) {
  const parts = { badge: h("span", { role: "status" }), facts: h("span"), trouble: h("div.contents"), tabs: h("div") };
  const shown = new Map();
  const show = (name, signature, ...content) => {
    if (shown.get(name) !== signature) fill(parts[name], content);
    shown.set(name, signature);
  };
  parts.update = (error) => {
    const monitor = subject.model;
    const state = error && !error.status ? "offline" : monitor.state;
    const asOf = monitor.as_of && `as of ${fullMoment(monitor.as_of)}`;
    const facts = dotted(`Themes of the last ${span(monitor.window)}`, asOf, encoderFact(monitor));
    const problems = [error && error.message, monitor.error && `The last refit failed. ${monitor.error.detail}`].filter(
      Boolean,
    );
    const { entries, chosen } = tabsFor(subject, "Overview", ["words", "map", "compare"], [ALERTS]);
    parts.chosen = chosen;
    show("badge", state, stateBadge(state));
    show("facts", facts, facts, " · corpus ", corpusLink(monitor.corpus));
    show(
      "trouble",
      String([problems, monitor.warnings]),
      problems.map((problem) => notice(problem, "error")),
      monitor.warnings.map((warning) => notice(warning)),
    );
    show("tabs", entries.length, tabs(path`#/monitors/${monitor.name}`, entries, chosen));
  };
  parts.update(null);
  return parts;
}

function actionsOf(subject) {
  const { view, base, model } = subject;
  const edit = async () => (await editMonitor(subject.model)) && dispatchEvent(new Event("hashchange"));
  return [
    csvButton(model.name, subject.exportUrl, "Mentions"),
    reportButton(subject),
    button("Refit now", () => runJob(view, `${base}/refits`).then(subject.refresh), { symbol: "refresh" }),
    iconButton("settings", "Monitor settings", edit),
    deleteButton("monitor", model.name, base, "#/monitors"),
  ];
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const base = path`/v1/monitors/${view.parts[1]}`;
  const [subject] = await Promise.all([loadSubject(view, base), loadD3()]);
  view.signal.throwIfAborted();
  const monitor = subject.model;
  const status = statusParts(subject);
  const live = LIVE_PAGES[status.chosen.name] && LIVE_PAGES[status.chosen.name](subject);
  const refresh = async () => {
    const [model, corpus] = await Promise.all([view.get(base), view.get(path`/v1/corpora/${monitor.corpus}`)]);
    Object.assign(subject, { model, corpus });
    if (live) await live.refresh();
    status.update(null);
  };
  Object.assign(subject, {
    refresh,
    searchActions: (text) => searchActions(subject, text),
    chooser: (reload) => chooser(subject, reload),
  });
  if (live) await live.refresh();
  // Any new document, refit or edit changes this reply.
  watch(view, `${base}/clusters?state=all`, refresh, status.update);
  reopenDocuments(subject);
  reopenEvent(subject);
  return [
    heading(view, { title: monitor.name, badge: status.badge, facts: status.facts, actions: actionsOf(subject) }),
    status.tabs,
    status.trouble,
    live ? [live.element, encoderAdvice(subject)] : tabContent(subject, status.chosen),
  ];
}
