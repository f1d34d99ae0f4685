// The figures above a monitor's themes.
import { d3 } from "../../charts/d3.js";
import { h } from "../../lib/dom.js";
import { count, percent } from "../../lib/format.js";
import { openDocuments } from "../../ui/documents.js";
import { stats } from "../../ui/layout.js";
import { judged, negativeShare, sumOf, turnBadge } from "../../ui/sentiment.js";
import { byComplaints } from "./themes.js";
import { directionOf, trendBadge } from "./trend.js";

function largest(live) {
  return {
    label: "Largest theme",
    value: h("span.words", live.length ? live[0].label : "–"),
    note: live.length > 0 && `${percent(live[0].share)} of mentions`,
  };
}

function complaints(live) {
  const whole = sumOf(live.map(({ sentiment }) => sentiment));
  const [now, before] = ["current_sentiment", "previous_sentiment"].map((period) =>
    sumOf(live.map(({ trend }) => trend[period])),
  );
  const [worst] = [...live].sort(byComplaints);
  return (
    judged(whole) > 0 && {
      label: "Negative, in themes",
      value: [negativeShare(whole), turnBadge(now, before)],
      note: whole.negative > 0 && `most of all in “${worst.label}”`,
    }
  );
}

function volume(live, period) {
  const [current, previous] = ["current", "previous"].map((name) => d3.sum(live, ({ trend }) => trend[name]));
  return {
    label: period.title,
    value: [count(current), !period.gap && trendBadge({ current, previous }, period)],
    note: period.gap ? `in themes; ${period.gap}` : `in themes, against ${count(previous)} the period before`,
  };
}

function rising(live, { gap }) {
  const gain = ({ trend }) => trend.current - trend.previous;
  const [riser] = live.filter(({ trend }) => !gap && directionOf(trend) === "up").sort((a, b) => gain(b) - gain(a));
  const why = gap ? "no two whole periods to compare" : "nothing is clearly growing";
  return {
    label: "Rising most",
    value: h("span.words", riser ? riser.label : "–"),
    note: riser ? `${count(gain(riser))} more than the period before` : why,
  };
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} list The monitor's clusters, from the API.
 * @param {import("./trend.js").Period} period
 * @returns {HTMLElement[]} For a `dl.stats`.
 */
export function headlines(subject, list, period) {
  const live = list.items.filter(({ state, size }) => state === "live" && size);
  const unassigned = h(
    "button.link",
    { onclick: () => openDocuments(subject, null) },
    `${count(list.unassigned)} fit no theme`,
  );
  return stats([
    { label: "Mentions", value: count(list.documents), note: list.unassigned ? unassigned : "all sorted into themes" },
    volume(live, period),
    complaints(live) || largest(live),
    rising(live, period),
  ]);
}
