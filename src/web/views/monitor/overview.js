// The live page. Its elements are made once and brought up to date in place, so nothing blinks or loses focus.
import { bucketsOf } from "../../charts/buckets.js";
import { d3 } from "../../charts/d3.js";
import { timelineChart } from "../../charts/timeline.js";
import { path, withQuery } from "../../lib/api.js";
import { curlOf } from "../../lib/curl.js";
import { fill, h, reconcile } from "../../lib/dom.js";
import { count, millisecondsOf, percent, span } from "../../lib/format.js";
import { openDocuments } from "../../ui/documents.js";
import { panel, stats } from "../../ui/layout.js";
import { empty, notice } from "../../ui/states.js";
import { timelineUrl } from "../model/timeline.js";
import { eventRow, openEvent } from "./events.js";
import { filterBar, filterOf } from "./filters.js";
import { themeRow, trendBadge } from "./themes.js";

const MOST_EVENTS = 30;

function headlines(subject, list, live) {
  const total = (name) => d3.sum(live, ({ trend }) => trend[name]);
  const gain = ({ trend }) => trend.current - trend.previous;
  const [riser] = live.filter((theme) => gain(theme) > 0).sort((a, b) => gain(b) - gain(a));
  const unassigned = h(
    "button.link",
    { onclick: () => openDocuments(subject, null) },
    `${count(list.unassigned)} fit no theme`,
  );
  return stats([
    { label: "Mentions", value: count(list.documents), note: list.unassigned ? unassigned : "all sorted into themes" },
    {
      label: `Last ${span(list.period)}`,
      value: [count(total("current")), trendBadge({ current: total("current"), previous: total("previous") })],
      note: `in themes, against ${count(total("previous"))} the period before`,
    },
    {
      label: "Largest theme",
      value: h("span.words", live.length ? live[0].label : "–"),
      note: live.length > 0 && `${percent(live[0].share)} of mentions`,
    },
    {
      label: "Rising most",
      value: h("span.words", riser ? riser.label : "–"),
      note: riser ? `${count(gain(riser))} more than the period before` : "nothing is growing",
    },
  ]);
}

function waitingPanel({ corpus }) {
  const command = curlOf({ method: "POST", url: path`/v1/corpora/${corpus}/documents`, file: "mentions.jsonl" });
  return h(
    "div.panel",
    empty(
      "Waiting for mentions",
      "Themes appear here by themselves once there are enough to sort.",
      h("a.button.primary", { href: path`#/upload?corpus=${corpus}` }, "Upload a file"),
      h("pre.command", command),
    ),
  );
}

class Overview {
  constructor(subject) {
    this.subject = subject;
    this.turn = 0;
    this.trouble = h("div.contents");
    this.headlines = h("dl.stats");
    this.chart = timelineChart(200, (id, period) => openDocuments(subject, id, period));
    this.themes = h("ol.themes");
    this.events = h("ol.events");
    this.trendTitle = h("span.change");
    this.waiting = waitingPanel(subject.model);
    this.body = h(
      "div.stack",
      filterBar(subject, () => this.refresh().catch((error) => this.complain(error))),
      this.trouble,
      this.headlines,
      h(
        "div.overview",
        panel(
          { title: "Themes", csv: () => this.themesUrl() },
          h(
            "div.theme.head",
            { "aria-hidden": true },
            h("span.about", "Theme"),
            h("span.volume", "Mentions"),
            this.trendTitle,
            h("span.spark", "Over time"),
            h("span.actions"),
          ),
          this.themes,
        ),
        h(
          "div.stack",
          panel({ title: "Mentions over time", csv: () => this.timelineUrl(), image: true }, this.chart),
          panel({ title: "New and spiking", csv: () => `${subject.base}/events` }, this.events),
        ),
      ),
    );
    this.element = h("div", this.waiting, this.body);
    this.showState(subject.model);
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
  refresh() {
    return this.load().catch((error) => {
      if (error.status !== 422) throw error;
      this.complain(error);
    });
  }

  async load() {
    const { subject } = this;
    const turn = ++this.turn;
    const [list, timeline, events] = await Promise.all([
      subject.view.get(this.themesUrl()),
      subject.view.get(this.timelineUrl()),
      subject.view.get(`${subject.base}/events`, { order: "newest", limit: MOST_EVENTS }),
    ]);
    if (turn !== this.turn) return;
    subject.clusters = list.items;
    this.showState(list);
    fill(this.trouble);
    const muted = new Set(list.items.filter((theme) => theme.muted).map(({ id }) => id));
    const news = events.items.filter(({ cluster }) => !muted.has(cluster));
    reconcile(
      this.headlines,
      headlines(
        subject,
        list,
        list.items.filter(({ state, size }) => state === "live" && size),
      ),
    );
    this.showEvents(news, timeline);
    this.showThemes(list, timeline, news);
  }

  showEvents(news, timeline) {
    const spikes = news
      .filter(({ type }) => type === "spike")
      .map((event) => ({
        time: Date.parse(event.time),
        label: event.label,
        open: () => openEvent(this.subject, event),
      }));
    this.chart.update(timeline, { spikes });
    const quiet = h(
      "li",
      { "data-key": "none" },
      empty("All quiet", "New themes and sudden spikes show up here as they happen."),
    );
    reconcile(this.events, news.length ? news.map((event) => eventRow(this.subject, event)) : [quiet]);
  }

  showThemes(list, timeline, news) {
    // Someone is typing a name, and the list is refreshed when they finish.
    if (this.themes.querySelector("input")) return;
    this.trendTitle.textContent = `Last ${span(list.period)}`;
    const buckets = bucketsOf(timeline, Infinity);
    const recent = Date.parse(list.as_of) - millisecondsOf(list.period);
    const shown = list.items
      .filter(({ state, size }) => state === "muted" || (state !== "merged" && size))
      .sort((a, b) => a.muted - b.muted);
    const largest = d3.max(shown, ({ size, muted }) => (muted ? 0 : size)) || 1;
    const rows = shown.map((theme) => {
      const column = timeline.columns.findIndex(({ cluster }) => cluster === theme.id);
      return themeRow(this.subject, theme, {
        largest,
        counts: column < 0 ? [] : buckets.map(({ counts }) => counts[column]),
        isNew: news.some(
          ({ type, cluster, time }) => type === "emerged" && cluster === theme.id && Date.parse(time) >= recent,
        ),
        refresh: () => this.refresh(),
        highlight: this.chart.highlight,
      });
    });
    const none = h(
      "li",
      { "data-key": "none" },
      empty("No mentions match", "Try other words, a wider time range or fewer filters."),
    );
    reconcile(this.themes, rows.length ? rows : [none]);
  }
}

/**
 * @param {import("../model/subject.js").Subject} subject Takes its filter from the address from now on.
 * @returns {{element: HTMLElement, refresh: function(): Promise<void>}}
 */
export function overview(subject) {
  subject.filter = () => filterOf(subject);
  return new Overview(subject);
}
