// The live page. Its elements are made once and brought up to date in place, so nothing blinks or loses focus.
import { bucketsOf } from "../../charts/buckets.js";
import { d3 } from "../../charts/d3.js";
import { timelineChart } from "../../charts/timeline.js";
import { path, withQuery } from "../../lib/api.js";
import { curlOf } from "../../lib/curl.js";
import { fill, h, reconcile } from "../../lib/dom.js";
import { millisecondsOf } from "../../lib/format.js";
import { turns } from "../../lib/turns.js";
import { command } from "../../ui/command.js";
import { button, picker } from "../../ui/controls.js";
import { openDocuments } from "../../ui/documents.js";
import { panel } from "../../ui/layout.js";
import { empty, notice } from "../../ui/states.js";
import { filterBar, filterOf, narrows } from "../model/filters.js";
import { timelineUrl } from "../model/timeline.js";
import { openEdits } from "./edits.js";
import { eventRow, openEvent } from "./events.js";
import { askForTheme } from "./given-themes.js";
import { headlines } from "./headlines.js";
import { searchActions } from "./steering.js";
import { byComplaints, themeRow } from "./themes.js";
import { periodOf } from "./trend.js";

const EVENTS_LISTED = 30;
// Many more, so that a busy watch does not push the spikes off the chart.
const EVENTS_READ = 500;
const ORDERS = [
  ["size", "Largest"],
  ["complaints", "Most complaints"],
];

function waitingPanel({ corpus }) {
  const upload = curlOf({ method: "POST", url: path`/v1/corpora/${corpus}/documents`, file: "mentions.jsonl" });
  return h(
    "div.panel",
    empty(
      "Waiting for mentions",
      "Themes appear here by themselves once there are enough to sort.",
      h("a.button.primary", { href: path`#/upload?corpus=${corpus}` }, "Upload a file"),
      command(upload),
    ),
  );
}

function emptyRow(title, advice) {
  return h("li", { "data-key": "none" }, empty(title, advice));
}

class Overview {
  constructor(subject) {
    this.subject = subject;
    this.takeTurn = turns();
    this.trouble = h("div.contents");
    this.headlines = h("dl.stats");
    this.chart = timelineChart(200, (id, period) => openDocuments(subject, id, period));
    this.themes = h("ol.themes");
    this.events = h("ol.events");
    this.trendTitle = h("span.change");
    this.waiting = waitingPanel(subject.model);
    const refresh = () => this.refresh().catch((error) => this.complain(error));
    this.order = picker(subject.view, "sort", "Sort by", ORDERS, refresh);
    this.searchActions = h("div.row", { hidden: true }, searchActions(subject));
    const filters = filterBar(subject, "mentions", refresh);
    this.body = h("div.stack", filters, this.searchActions, this.trouble, this.headlines, this.panels());
    this.element = h("div", this.waiting, this.body);
    this.showState(subject.model);
  }

  panels() {
    const head = h(
      "div.theme.head",
      { "aria-hidden": true },
      h("span.about", "Theme"),
      h("span.volume", "Mentions"),
      h("span.mood", "Negative"),
      this.trendTitle,
      h("span.spark", "Over time"),
      h("span.actions"),
    );
    const controls = [
      this.order,
      button("New theme", () => askForTheme(this.subject, {}), { symbol: "plus", kind: "quiet" }),
      button("Edits", () => openEdits(this.subject), { symbol: "undo", kind: "quiet" }),
    ];
    const hint = h("span.spike-key", "A triangle marks a spike.");
    return h(
      "div.overview",
      panel({ title: "Themes", controls, csv: () => this.themesUrl() }, head, this.themes),
      h(
        "div.stack",
        panel({ title: "Mentions over time", hint, csv: () => this.timelineUrl(), image: true }, this.chart),
        panel({ title: "What changed", csv: () => `${this.subject.base}/events` }, this.events),
      ),
    );
  }

  showState({ state }) {
    this.waiting.hidden = state === "live";
    this.body.hidden = state !== "live";
  }

  complain(error) {
    if (error.name !== "AbortError") fill(this.trouble, notice(error.message, "error"));
  }

  themesUrl() {
    const { base, view, filter } = this.subject;
    // Nothing comes before all time, so there a trend compares days.
    return withQuery(`${base}/clusters`, {
      state: "all",
      period: view.query.get("range") === "all" ? "1d" : null,
      ...filter(),
    });
  }

  timelineUrl() {
    return timelineUrl(this.subject, { muted: false, ...this.subject.filter() });
  }

  // A filter that the API refuses is reported beside the controls that can mend it.
  async refresh() {
    const { view, base } = this.subject;
    const isLatest = this.takeTurn();
    try {
      const [list, timeline, events] = await Promise.all([
        view.get(this.themesUrl()),
        view.get(this.timelineUrl()),
        view.get(`${base}/events`, { order: "newest", limit: EVENTS_READ }),
      ]);
      if (isLatest()) this.show(list, timeline, events);
    } catch (error) {
      if (!isLatest()) return;
      if (error.status !== 422) throw error;
      this.complain(error);
    }
  }

  show(list, timeline, events) {
    const { subject } = this;
    subject.clusters = list.items;
    this.showState(list);
    fill(this.trouble);
    this.searchActions.hidden = !subject.filter().q;
    const muted = new Set(list.items.filter((theme) => theme.muted).map(({ id }) => id));
    const news = events.items.filter(({ cluster }) => !muted.has(cluster));
    const period = periodOf(subject, list);
    reconcile(this.headlines, headlines(subject, list, period));
    this.showTimeline(timeline, news);
    this.showEvents(news.slice(0, EVENTS_LISTED));
    this.showThemes(list, timeline, news, period);
  }

  showTimeline(timeline, news) {
    // A spike is one of all the mentions, so it says nothing of those that a search leaves.
    const isWhole = !narrows({ ...this.subject.filter(), from: null, to: null });
    const spikes = news
      .filter(({ type }) => isWhole && type === "spike")
      .map((event) => ({
        time: Date.parse(event.time),
        label: event.label,
        open: () => openEvent(this.subject, event),
      }));
    this.chart.update(timeline, { spikes });
  }

  showEvents(news) {
    const quiet = emptyRow("All quiet", "New themes, spikes and what you watch for show up here as they happen.");
    reconcile(this.events, news.length ? news.map((event) => eventRow(this.subject, event)) : [quiet]);
  }

  showThemes(list, timeline, news, period) {
    // Someone is typing a name, and the list is refreshed when they finish.
    if (this.themes.querySelector("input")) return;
    this.trendTitle.textContent = period.title;
    const buckets = bucketsOf(timeline, Infinity);
    const recent = Date.parse(list.as_of) - millisecondsOf(list.period);
    const isAwaited = (origin) => origin === "given" && !narrows(this.subject.filter());
    const shown = list.items
      .filter(({ state, size, origin }) => state !== "merged" && (size || state === "muted" || isAwaited(origin)))
      .sort((a, b) => a.muted - b.muted || (this.order.value === "complaints" ? byComplaints(a, b) : 0));
    const largest = d3.max(shown, ({ size, muted }) => (muted ? 0 : size)) || 1;
    const rows = shown.map((theme) => {
      const column = timeline.columns.findIndex(({ cluster }) => cluster === theme.id);
      return themeRow(this.subject, theme, {
        largest,
        counts: column < 0 ? [] : buckets.map(({ counts }) => counts[column]),
        isNew: news.some(
          ({ type, cluster, time }) => type === "emerged" && cluster === theme.id && Date.parse(time) >= recent,
        ),
        highlight: this.chart.highlight,
        period,
      });
    });
    const none = emptyRow("No mentions match", "Try other words, a wider time range or fewer filters.");
    reconcile(this.themes, rows.length ? rows : [none]);
  }
}

/**
 * @param {import("../model/subject.js").Subject} subject Takes its filter from the address from now on.
 * @returns {import("../monitor.js").LivePage}
 */
export function overview(subject) {
  subject.filter = () => filterOf(subject);
  return new Overview(subject);
}
