// How far a cluster can be trusted, and why a document has none, in plain words.
import { h } from "../lib/dom.js";

// The bounds are those that the API gives for `cohesion`.
const LOOSE = { below: 0.15, text: "A loose group: these have little in common, so its name fits only some of them." };
const BROAD = { below: 0.3, text: "A broad group: read a few before you rely on its name." };

const REASONS = {
  poor_fit: "Not close enough to any theme",
  no_terms: "No telling words",
  no_text: "No text",
  no_vector: "No vector",
  missing_value: "A value is missing",
  noise: "Too few others are like it",
  outlier: "Far from all the rest",
};

function bandOf({ cohesion }) {
  return cohesion === null ? undefined : [LOOSE, BROAD].find(({ below }) => cohesion < below);
}

/**
 * @param {object} cluster
 * @returns {Array<HTMLElement|false>} Whether a user gave it, and whether it is loose.
 */
export function clusterTags(cluster) {
  return [
    cluster.origin === "given" && h("span.tag", { title: "You gave this theme" }, "yours"),
    bandOf(cluster) === LOOSE && h("span.tag", { title: LOOSE.text }, "loose"),
  ];
}

/**
 * @param {object} cluster
 * @returns {?HTMLElement}
 */
export function cohesionNote(cluster) {
  const band = bandOf(cluster);
  return band ? h("p.hint", band.text) : null;
}

/**
 * @param {object} item A document from the API.
 * @returns {?HTMLElement}
 */
export function reasonTag({ reason }) {
  return reason ? h("span.tag", REASONS[reason]) : null;
}
