// Kindred's own sentiment, whatever fields a corpus has.
import { h } from "../lib/dom.js";
import { count, sentence, wholePercent } from "../lib/format.js";
import { select } from "./controls.js";

export const SENTIMENT = "derived.sentiment";
export const SENTIMENT_FILTER = `where.${SENTIMENT}`;
const KINDS = ["negative", "neutral", "positive"];

/** @typedef {{negative: number, neutral: number, positive: number}} Mix */

/**
 * @param {Mix} mix
 * @returns {number} How many documents were judged.
 */
export function judged({ negative, neutral, positive }) {
  return negative + neutral + positive;
}

/**
 * @param {Mix[]} mixes
 * @returns {Mix}
 */
export function sumOf(mixes) {
  const [negative, neutral, positive] = KINDS.map((kind) => mixes.reduce((sum, mix) => sum + mix[kind], 0));
  return { negative, neutral, positive };
}

/**
 * @param {Mix} mix
 * @returns {string} As in "62%".
 */
export function negativeShare(mix) {
  return wholePercent(judged(mix) ? mix.negative / judged(mix) : null);
}

/**
 * @param {Mix} mix
 * @returns {string} As in "62% negative, 25% neutral, 13% positive".
 */
export function mixText(mix) {
  return KINDS.map((kind) => `${wholePercent(mix[kind] / judged(mix))} ${kind}`).join(", ");
}

/**
 * @param {Mix} mix
 * @returns {HTMLElement|false} False if nothing was judged.
 */
export function mixBar(mix) {
  const parts = KINDS.map((kind) => h(`i.${kind}`, { "--share": mix[kind] }));
  return judged(mix) > 0 && h("span.mix", { role: "img", title: mixText(mix) }, parts);
}

/**
 * @param {Mix} now
 * @param {Mix} before
 * @returns {HTMLElement|false} An arrow, if the negative share has moved by over two standard errors.
 */
export function turnBadge(now, before) {
  const [n, m] = [judged(now), judged(before)];
  const pooled = (now.negative + before.negative) / (n + m);
  const change = now.negative / n - before.negative / m;
  const inverses = 1 / n + 1 / m;
  // With Yates's correction, so that a handful of mentions is not a turn.
  if (!(Math.abs(change) - inverses / 2 > 2 * Math.sqrt(pooled * (1 - pooled) * inverses))) return false;
  const title = `${negativeShare(now)} of the latest ${count(n)} are negative, against ${negativeShare(before)} before`;
  return h(`span.turn.${change > 0 ? "worse" : "better"}`, { title }, change > 0 ? "↑ worse" : "↓ better");
}

/**
 * @param {object} item A document from the API.
 * @returns {?HTMLElement}
 */
export function sentimentOf({ derived }) {
  return derived && derived.sentiment && h(`span.feeling.${derived.sentiment}`, sentence(derived.sentiment));
}

/**
 * @param {?string} chosen
 * @param {function(string): void} [onChange]
 * @returns {HTMLSelectElement}
 */
export function sentimentSelect(chosen, onChange) {
  const control = select([["", "Any sentiment"], ...KINDS.map((kind) => [kind, sentence(kind)])], chosen, onChange);
  control.setAttribute("aria-label", "Sentiment");
  return control;
}
