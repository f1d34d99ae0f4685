// What the page says of encoders.
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { prose } from "./states.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<string[]>} The names of those that are loaded.
 */
export async function loadEncoders(view) {
  return (await view.get("/v1/encoders")).items.map(({ name }) => name);
}

/**
 * @param {import("./meaning-search.js").Searchable} subject
 * @returns {HTMLElement|false} How to add an encoder, if there is none and there are texts.
 */
export function encoderAdvice({ corpus, encoders }) {
  const advice = "To cluster and search by meaning as well as by words, run `kindred pull`, then restart Kindred.";
  return corpus.with_text > 0 && !encoders.length && h("p.hint", prose(advice));
}

/**
 * @param {object} model A model, or a monitor, which has no `spec` before its first refit.
 * @returns {string} How its texts were read, or "" if it is not of texts.
 */
export function encoderFact({ spec, features }) {
  if (!spec || spec.features.source !== "text") return "";
  const { encoder } = spec.features;
  return features.encoded ? `by meaning, with ${encoder} (${plural(features.encoded, "text")} encoded)` : "by words";
}
