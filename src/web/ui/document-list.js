// The parts of a list of documents.
import { h } from "../lib/dom.js";
import { decodeEntities } from "../lib/entities.js";
import { clip, countsText, fieldText, fullMoment, moment } from "../lib/format.js";
import { reasonTag } from "./fit.js";
import { SENTIMENT_FILTER, sentimentOf } from "./sentiment.js";

/** @typedef {{box: function(object): HTMLElement, bar: HTMLElement}} Chooser A tick for each row, and their uses. */

const MOST_FIELDS = 16;
const OPENING = 400;

function wordsOf({ text, counts }) {
  return text ? decodeEntities(text) : countsText(counts);
}

function detailsOf(item) {
  const { timestamp, fields } = item;
  const names = Object.keys(fields).filter((name) => fieldText(fields, name));
  return h(
    "p.values",
    reasonTag(item),
    sentimentOf(item),
    timestamp && h("time", { datetime: timestamp }, fullMoment(timestamp)),
    names.slice(0, MOST_FIELDS).map((name) => h("span", `${name} `, h("b", clip(fieldText(fields, name), 60)))),
  );
}

/**
 * @param {object} item A document from the API.
 * @param {number} most Characters of its text.
 * @returns {HTMLElement[]} Its text, then its time and fields.
 */
export function documentSummary(item, most) {
  const words = wordsOf(item) || `Document ${item.id}`;
  const opening = clip(words, most);
  // Line breaks would spend the room of a text that is cut short on very little of it.
  return [h("p.text", { dir: "auto" }, opening === words ? words : opening.replace(/\s+/g, " ")), detailsOf(item)];
}

/**
 * @param {object} item A document from the API.
 * @param {...*} actions
 * @returns {HTMLElement}
 */
export function documentRow(item, ...actions) {
  const [text, details] = documentSummary(item, OPENING);
  const [whole, opening] = [wordsOf(item), text.textContent];
  const onclick = () => {
    const opens = text.textContent === opening;
    text.textContent = opens ? whole : opening;
    toggle.textContent = opens ? "Show less" : "Read all";
    if (!opens) toggle.scrollIntoView({ block: "nearest" });
  };
  const toggle = h("button.link", { type: "button", onclick }, "Read all");
  return h("li", text, details, h("div.row", whole && whole !== opening && toggle, actions));
}

/**
 * @param {import("./meaning-search.js").Searchable} subject
 * @param {function(): Promise<*>} reload
 * @returns {Chooser} One that adds nothing, unless the subject is a monitor.
 */
export function chooserOf({ chooser }, reload) {
  return chooser ? chooser(reload) : { box: () => null, bar: null };
}

/**
 * @param {object} filter A query for the API.
 * @returns {string[]} What it asks of a document, in words.
 */
export function conditionsOf({ from, to, q, ...where }) {
  const having = ([name, values]) => {
    const choices = [values].flat().join(" or ");
    if (!choices) return "";
    return name === SENTIMENT_FILTER ? `that are ${choices}` : `where ${name.replace("where.", "")} is ${choices}`;
  };
  return [
    from && `from ${moment(from)}`,
    to && `to ${moment(to)}`,
    q && `matching “${q}”`,
    ...Object.entries(where).map(having),
  ].filter(Boolean);
}

/**
 * @param {object} filter A query for the API.
 * @returns {HTMLElement|false} A line that says what it narrows, if anything.
 */
export function scopeOf(filter) {
  const parts = conditionsOf(filter);
  return parts.length > 0 && h("p.hint", `Only those ${parts.join(" ")}`);
}
