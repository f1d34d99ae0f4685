// The figures of a model or monitor, a tab each, and when each applies.
import { loadD3 } from "../../charts/d3.js";
import { region } from "../../ui/states.js";
import { render as centres } from "./centres.js";
import { render as compare } from "./compare.js";
import { render as effects } from "./effects.js";
import { render as hierarchy } from "./hierarchy.js";
import { render as map } from "./map.js";
import { render as quality } from "./quality.js";
import { render as timeline } from "./timeline.js";
import { render as words } from "./words.js";

const hasTree = ({ clusters, model }) =>
  ["agglomerative", "divisive"].includes(model.algorithm) || (clusters.length > 2 && !clusters[0].modes);

// A field that no document has any longer is not listed.
const hasCentres = ({ clusters }) => clusters.some((one) => Object.keys(one.center_sd || {}).length);

const TABS = {
  words: { label: "Word clouds", render: words, applies: ({ clusters }) => clusters.some(({ terms }) => terms.length) },
  centres: { label: "Centres", render: centres, applies: hasCentres },
  map: { label: "Map", render: map, applies: () => true },
  timeline: { label: "Timeline", render: timeline, applies: ({ corpus }) => corpus.with_timestamp },
  compare: { label: "Compare", render: compare, applies: ({ fields }) => fields.length },
  effects: {
    label: "Effects",
    render: effects,
    applies: ({ fields, model }) => fields.length || model.algorithm === "topics",
  },
  hierarchy: { label: "Hierarchy", render: hierarchy, applies: hasTree },
  quality: { label: "Quality", render: quality, applies: () => true },
};

/**
 * @param {import("./subject.js").Subject} subject
 * @param {string} home The label of the first tab, which has no name and is the caller's to draw.
 * @param {string[]} [names] The others to consider.
 * @param {import("../../ui/layout.js").Tab[]} [last] More that are the caller's to draw.
 * @returns {{entries: import("../../ui/layout.js").Tab[], chosen: import("../../ui/layout.js").Tab}} The tabs that
 *     apply, and the one that the address names.
 */
export function tabsFor(subject, home, names = Object.keys(TABS), last = []) {
  const others = names.filter((name) => subject.clusters.length && TABS[name].applies(subject));
  const entries = [{ name: "", label: home }, ...others.map((name) => ({ name, label: TABS[name].label })), ...last];
  return { entries, chosen: entries.find(({ name }) => name === subject.view.parts[2]) || entries[0] };
}

/**
 * @param {import("./subject.js").Subject} subject
 * @param {import("../../ui/layout.js").Tab} tab
 * @returns {HTMLElement}
 */
export function tabContent(subject, { name }) {
  const element = region(() => loadD3().then(() => TABS[name].render(subject)));
  element.classList.add("stack");
  return element;
}
