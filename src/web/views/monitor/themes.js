// The rows of a monitor's themes, and what can be done to each.
import { sparkline } from "../../charts/sparkline.js";
import { send } from "../../lib/api.js";
import { colorOf } from "../../lib/colors.js";
import { h } from "../../lib/dom.js";
import { count, dotted, percent } from "../../lib/format.js";
import { iconButton } from "../../ui/controls.js";
import { openMenu } from "../../ui/dialog.js";
import { openDocuments } from "../../ui/documents.js";
import { clusterTags } from "../../ui/fit.js";
import { dot, meter } from "../../ui/marks.js";
import { renameInPlace } from "../../ui/rename.js";
import { mixBar, negativeShare, turnBadge } from "../../ui/sentiment.js";
import { askToMerge, askToSplit } from "./edits.js";
import { askToGiveUp } from "./given-themes.js";
import { trendBadge } from "./trend.js";

/** @typedef {import("./trend.js").Period} Period */

/**
 * @param {object} a A theme.
 * @param {object} b
 * @returns {number} For sorting, with the most negative mentions first.
 */
export function byComplaints(a, b) {
  return b.sentiment.negative - a.sentiment.negative;
}

function actionsOf(subject, { id, label, muted, origin }, name) {
  const url = `${subject.base}/clusters/${id}`;
  const mute = () => send("PATCH", url, { muted: !muted }).then(subject.refresh);
  const menu = ({ currentTarget }) =>
    openMenu(currentTarget, label, [
      { symbol: "split", label: "Split", work: () => askToSplit(subject, id) },
      { symbol: "merged", label: "Merge into another theme", work: () => askToMerge(subject, id) },
      { symbol: muted ? "unmute" : "mute", label: muted ? "Unmute" : "Mute", work: mute },
      origin === "given" && { symbol: "trash", label: "Give up this theme", work: () => askToGiveUp(subject, id) },
    ]);
  const rename = () => renameInPlace(name, url).then(subject.refresh);
  return [iconButton("pencil", "Rename", rename), iconButton("more", "More", menu)];
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} theme
 * @param {{largest: number, counts: number[], isNew: boolean, highlight: Function, period: Period}} context
 * @returns {HTMLElement}
 */
export function themeRow(subject, theme, { largest, counts, isNew, highlight, period }) {
  const { id, label, size, share, terms, muted, state, sentiment, trend } = theme;
  const name = h("button.name", { dir: "auto", title: label, onclick: () => openDocuments(subject, id) }, label);
  const tags = [isNew && h("span.tag.new", "new"), clusterTags(theme), state !== "live" && h("span.tag", state)];
  return h(
    `li.theme.${state}`,
    {
      "data-key": id,
      onpointerenter: () => highlight(muted ? undefined : id),
      onpointerleave: () => highlight(undefined),
    },
    h(
      "div.about",
      h("div.title", dot(id), name, tags),
      h("p.hint", { dir: "auto" }, dotted(...terms.slice(0, 6).map(({ term }) => term))),
    ),
    h("div.volume", h("strong", count(size)), h("small", percent(share)), meter(Math.min(1, size / largest), id)),
    h(
      "div.mood",
      h("strong", negativeShare(sentiment)),
      h("small", "negative"),
      turnBadge(trend.current_sentiment, trend.previous_sentiment),
      mixBar(sentiment),
    ),
    h("div.change", trendBadge(trend, period), h("small", period.title)),
    h("div.spark", counts.length > 1 && sparkline(counts, colorOf(id))),
    h("div.actions", state !== "faded" && actionsOf(subject, theme, name)),
  );
}
