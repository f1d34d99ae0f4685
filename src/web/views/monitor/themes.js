// The rows of a monitor's themes, with renaming, merging and muting.
import { sparkline } from "../../charts/sparkline.js";
import { send } from "../../lib/api.js";
import { colorOf } from "../../lib/colors.js";
import { h } from "../../lib/dom.js";
import { count, dotted, figure, percent, wholePercent } from "../../lib/format.js";
import { field, iconButton, select } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { openDocuments } from "../../ui/documents.js";
import { dot, meter } from "../../ui/marks.js";
import { renameInPlace } from "../../ui/rename.js";

/**
 * @param {{current: number, previous: number}} trend
 * @returns {"up"|"down"|"flat"} Flat unless the change is beyond two standard deviations of counting noise.
 */
export function directionOf({ current, previous }) {
  if (Math.abs(current - previous) <= 2 * Math.sqrt(current + previous)) return "flat";
  return current > previous ? "up" : "down";
}

/**
 * @param {{current: number, previous: number}} trend
 * @returns {HTMLElement}
 */
export function trendBadge({ current, previous }) {
  const title = `${count(current)}, against ${count(previous)} in the period before`;
  const kind = directionOf({ current, previous });
  if (current === previous) return h("span.trend.flat", { title }, "–");
  if (!previous) return h(`span.trend.${kind}`, { title }, "↑ from 0");
  const ratio = current / previous;
  const size = ratio >= 3 ? `${figure(Number(ratio.toPrecision(2)))}×` : wholePercent(Math.abs(ratio - 1));
  return h(`span.trend.${kind}`, { title }, `${ratio > 1 ? "↑" : "↓"} ${size}`);
}

function askToMerge(subject, id) {
  const others = subject.clusters.filter((other) => other.id !== id && other.state === "live");
  if (!others.length) throw new Error("There is no other theme to merge it into.");
  const into = select(others.map((other) => [String(other.id), other.label]));
  const submit = () => send("POST", `${subject.base}/clusters/${id}/merge`, { into: Number(into.value) });
  return ask(
    { title: `Merge “${subject.labelOf(id)}”`, verb: "Merge", submit },
    field("Into", into, "The two stay one theme through later refits. This cannot be undone."),
  );
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} theme
 * @param {{largest: number, counts: number[], isNew: boolean, refresh: Function, highlight: Function}} context
 * @returns {HTMLElement}
 */
export function themeRow(subject, theme, { largest, counts, isNew, refresh, highlight }) {
  const { id, label, size, share, terms, muted, state } = theme;
  const url = `${subject.base}/clusters/${id}`;
  const name = h("button.name", { dir: "auto", onclick: () => openDocuments(subject, id) }, label);
  const action = (symbol, title, work) => iconButton(symbol, title, () => work().then(refresh));
  return h(
    `li.theme.${state}`,
    {
      "data-key": id,
      onpointerenter: () => highlight(muted ? undefined : id),
      onpointerleave: () => highlight(undefined),
    },
    h(
      "div.about",
      h("div.title", dot(id), name, isNew && h("span.tag.new", "new"), state !== "live" && h("span.tag", state)),
      h("p.hint", { dir: "auto" }, dotted(...terms.slice(0, 6).map(({ term }) => term))),
    ),
    h("div.volume", h("strong", count(size)), h("small", percent(share)), meter(Math.min(1, size / largest), id)),
    h("div.change", trendBadge(theme.trend)),
    h("div.spark", counts.length > 1 && sparkline(counts, colorOf(id))),
    h(
      "div.actions",
      state !== "faded" && [
        action("pencil", "Rename", () => renameInPlace(name, url)),
        action("merged", "Merge into another theme", () => askToMerge(subject, id)),
        action(muted ? "unmute" : "mute", muted ? "Unmute" : "Mute", () => send("PATCH", url, { muted: !muted })),
      ],
    ),
  );
}
