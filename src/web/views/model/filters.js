// The time range, search and field filters of a model or monitor. The address is the only place where they are kept.
import { withQuery } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { clip, count, duration, localMinute, millisecondsOf, sentence } from "../../lib/format.js";
import { button, field, iconButton, searchBox, segments, select } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { meaningButton } from "../../ui/meaning-search.js";
import { SENTIMENT, SENTIMENT_FILTER, sentimentSelect } from "../../ui/sentiment.js";
import { region } from "../../ui/states.js";
import { commonValues } from "./values.js";

const RANGES = ["1h", "1d", "7d", "30d"];
const CUSTOM = ["custom", "Custom"];

function whereOf(query) {
  return Object.fromEntries(
    [...query.keys()].filter((name) => name.startsWith("where.")).map((name) => [name, query.getAll(name)]),
  );
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {object} The query for the API. A range such as "1d" moves with a monitor's clock.
 */
export function filterOf({ view: { query }, model: monitor }) {
  const range = query.get("range");
  const filter = { q: query.get("q"), ...whereOf(query) };
  if (range === "all") return { ...filter, from: Date.parse(monitor.earliest) || null };
  if (range === "custom")
    return { ...filter, from: Number(query.get("from")) || null, to: Number(query.get("to")) || null };
  return RANGES.includes(range) && monitor.as_of
    ? { ...filter, from: Date.parse(monitor.as_of) - millisecondsOf(range) }
    : filter;
}

/**
 * @param {object} filter A query for the API.
 * @returns {boolean} Whether it asks anything of a document.
 */
export function narrows(filter) {
  return withQuery("", filter) !== "";
}

function timeInputs(query, change) {
  return ["from", "to"].map((name) => {
    const time = Number(query.get(name));
    const value = time ? localMinute(time) : null;
    const onchange = (event) => change({ [name]: new Date(event.target.value).getTime() || null });
    return h("input", { type: "datetime-local", "aria-label": sentence(name), value, onchange });
  });
}

function chipsOf(query, change) {
  const chosen = Object.entries(whereOf(query)).filter(([name]) => name !== SENTIMENT_FILTER);
  return chosen.map(([name, values]) =>
    h(
      "span.chip",
      `${name.slice("where.".length)}: `,
      h("b", clip(values.join(", "), 40)),
      iconButton("close", "Remove this filter", () => change({ [name]: null })),
    ),
  );
}

// A monitor's window, or all of a model, is the default, and so has no name in the address.
function rangesAround(length) {
  if (!length) return [["", "All time"], CUSTOM];
  const ranges = [...RANGES.filter((range) => millisecondsOf(range) !== millisecondsOf(length)), length]
    .sort((a, b) => millisecondsOf(a) - millisecondsOf(b))
    .map((range) => [range === length ? "" : range, duration(range)]);
  return [...ranges, ["all", "All"], CUSTOM];
}

// Sentiment has a control of its own.
function fieldNames({ fields }) {
  return fields.map(({ name }) => name).filter((name) => name !== SENTIMENT);
}

function askForValues(subject, change) {
  if (!fieldNames(subject).length) throw new Error("There are no fields. Upload more columns to filter by them.");
  const names = select(fieldNames(subject), null, () => values.reload());
  const other = h("input");
  let boxes = [];
  const values = region(async (isLatest) => {
    const name = names.value;
    const ticked = subject.view.query.getAll(`where.${name}`);
    const amounts = new Map(await commonValues(subject, name));
    if (!isLatest()) return null;
    // A rare value that is filtered by is listed too, or applying would drop it.
    const listed = [...new Set([...ticked, ...amounts.keys()])];
    boxes = listed.map((value) => h("input", { type: "checkbox", name, value, checked: ticked.includes(value) }));
    const rowOf = (box) => h("label", box, h("span", box.value), h("small", count(amounts.get(box.value))));
    return h("div.checks", boxes.map(rowOf));
  });
  const submit = () => {
    const chosen = boxes.filter((box) => box.checked && box.name === names.value);
    change({ [`where.${names.value}`]: [...chosen, other].map(({ value }) => value) });
  };
  ask(
    { title: "Filter by a field", verb: "Apply", submit },
    field("Field", names),
    values,
    field("Another value", other),
  );
}

/**
 * @param {import("./subject.js").Subject} subject
 * @param {string} noun What its documents are called, such as "mentions".
 * @param {function(): void} onChange
 * @returns {HTMLElement}
 */
export function filterBar(subject, noun, onChange) {
  const { view, corpus } = subject;
  const length = subject.model.window;
  const [times, chips] = [h("div.contents"), h("div.contents")];
  const showChips = () => fill(chips, chipsOf(view.query, change));
  const showTimes = () => fill(times, view.query.get("range") === "custom" && timeInputs(view.query, change));
  function change(changes) {
    view.remember(changes);
    showChips();
    onChange();
  }
  const chooseRange = (range) => {
    const end = Date.parse(subject.model.as_of) || Date.now();
    const preset = range === "custom" && length;
    change({ range, from: preset ? end - millisecondsOf(length) : null, to: preset ? end : null });
    showTimes();
  };
  // A monitor's corpus may yet gain what it lacks.
  const offers = (documents) => Boolean(length || documents);
  showChips();
  showTimes();
  return h(
    "div.row.filters",
    offers(corpus.with_timestamp) &&
      segments("Time range", rangesAround(length), view.query.get("range") || "", chooseRange),
    times,
    offers(corpus.with_text) && searchBox(`Search ${noun}`, view.query.get("q"), (q) => change({ q })),
    offers(corpus.with_text) &&
      sentimentSelect(view.query.get(SENTIMENT_FILTER), (value) => change({ [SENTIMENT_FILTER]: value })),
    offers(fieldNames(subject).length) && button("Filter", () => askForValues(subject, change), { symbol: "filter" }),
    offers(corpus.with_text) && meaningButton(subject),
    chips,
  );
}
