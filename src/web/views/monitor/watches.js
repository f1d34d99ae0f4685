// Saved searches that raise an event.
import { h } from "../../lib/dom.js";
import { duration, plural } from "../../lib/format.js";
import { button, field, iconButton, select } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { conditionsOf, scopeOf } from "../../ui/document-list.js";
import { panel } from "../../ui/layout.js";
import { changeMonitor } from "../../ui/monitor-form.js";
import { SENTIMENT_FILTER, sentimentSelect } from "../../ui/sentiment.js";
import { empty } from "../../ui/states.js";
import { bodyOf, queryOf } from "../model/corpus-filter.js";

const SPANS = ["15m", "1h", "6h", "1d"].map((span) => [span, duration(span)]);

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {object} search A query for the API, with `text` for a meaning. Its time range is left out.
 * @returns {Promise<boolean>} Whether a watch was added.
 */
export function askForWatch(subject, { q, text, [SENTIMENT_FILTER]: feeling, ...rest }) {
  const where = { ...rest, from: null, to: null };
  const name = h("input", { value: text || q, required: true, maxlength: 200, dir: "auto" });
  const [words, meaning] = [q, text].map((value) => h("input", { value, dir: "auto" }));
  const sentiment = sentimentSelect(String(feeling));
  const least = h("input", { type: "number", min: 1, max: 1000, value: 3, required: true });
  const within = select(SPANS, "1h");
  const submit = async () => {
    const filter = bodyOf({ ...where, q: words.value.trim(), [SENTIMENT_FILTER]: sentiment.value });
    const sought = { ...(filter && { filter }), ...(meaning.value.trim() && { text: meaning.value.trim() }) };
    if (!Object.keys(sought).length) throw new Error("Say what to watch for.");
    const watch = { name: name.value.trim(), ...sought, at_least: Number(least.value), within: within.value };
    await changeMonitor(subject.base, (now) => ({ watches: [...now.watches, watch] }));
    await subject.refresh();
  };
  return ask(
    { title: "Watch for mentions", verb: "Watch", submit },
    field("Name", name),
    field("With the words", words, "Such as: smoke OR fire"),
    subject.encoders.length > 0 && field("About", meaning, "A description, which matches whatever words are used."),
    field("Sentiment", sentiment),
    scopeOf(where),
    h("div.pair", field("At least", least), field("Within", within)),
  );
}

function watchRow(subject, { name, filter, text, at_least: least, within }) {
  const submit = async () => {
    await changeMonitor(subject.base, (now) => ({ watches: now.watches.filter((one) => one.name !== name) }));
    await subject.refresh();
  };
  const remove = () =>
    ask({ title: `Stop watching “${name}”?`, verb: "Remove", danger: true, submit }, h("p", "Its past events stay."));
  const conditions = [text && `about “${text}”`, ...conditionsOf(queryOf(filter || {}))].filter(Boolean).join(" ");
  return h(
    "li",
    { "data-key": name },
    h(
      "div",
      h("strong", { dir: "auto" }, name),
      h("p.hint", `${plural(least, "mention")} or more within ${duration(within)}, ${conditions}`),
    ),
    iconButton("trash", "Remove this watch", remove),
  );
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @returns {import("./alerts.js").Section}
 */
export function watches(subject) {
  const list = h("ul.entries");
  const hint = "A saved search that raises an event when enough mentions match.";
  const add = button("Add a watch", () => askForWatch(subject, {}), { symbol: "plus" });
  return {
    list,
    element: panel({ title: "Watches", hint, controls: add }, list),
    rows: () => subject.model.watches.map((watch) => watchRow(subject, watch)),
    none: empty("No watches", "Spikes and new themes are found without them. Add one for what you must not miss."),
  };
}
