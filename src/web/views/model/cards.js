import { colorOf } from "../../lib/colors.js";
import { h } from "../../lib/dom.js";
import { decodeEntities } from "../../lib/entities.js";
import { excerpt } from "../../lib/excerpt.js";
import { count, countsText, figure, percent, plural, signed } from "../../lib/format.js";
import { button, iconButton } from "../../ui/controls.js";
import { openDocuments } from "../../ui/documents.js";
import { clusterTags } from "../../ui/fit.js";
import { dot, meter, termList } from "../../ui/marks.js";
import { gradually } from "../../ui/paging.js";
import { renameInPlace } from "../../ui/rename.js";
import { judged, mixBar, negativeShare } from "../../ui/sentiment.js";
import { empty, region } from "../../ui/states.js";
import { filterBar, filterOf, narrows } from "./filters.js";
import { EMPTIED, isEmptied } from "./subject.js";

const TRAITS = 5;
const SD = { title: "Standard deviations above or below the overall mean" };

// For a cluster of fields: where it lies furthest from the mean, then its commonest categories.
function traits({ center = {}, center_sd: deviations, modes = {} }) {
  const names = Object.keys(center).filter((name) => center[name] !== null);
  if (deviations) names.sort((a, b) => Math.abs(deviations[b]) - Math.abs(deviations[a]));
  const rows = [
    ...names
      .slice(0, TRAITS)
      .map((name) => [name, figure(center[name]), deviations && `${signed(deviations[name])} sd`]),
    ...Object.entries(modes)
      .filter(([, value]) => value !== null)
      .slice(0, TRAITS),
  ];
  return (
    rows.length > 0 &&
    h(
      "ul.traits",
      rows.map(([name, value, note]) => h("li", h("span", name), h("b", value), note && h("small", SD, note))),
    )
  );
}

function quotes({ examples, terms }) {
  const words = terms.map(({ term }) => term);
  return examples
    .filter(({ text, counts }) => text || counts)
    .slice(0, 2)
    .map(({ text, counts, truncated }) => {
      const more = truncated ? "…" : "";
      return text ? excerpt(decodeEntities(text) + more, words) : countsText(counts, words) + more;
    })
    .map((quote) => h("blockquote", { dir: "auto" }, quote));
}

function card(subject, cluster, largest) {
  const { id, size, share, terms, sentiment } = cluster;
  const open = () => openDocuments(subject, id);
  const name = h("button.name", { dir: "auto", onclick: open }, cluster.label);
  // `cluster` may be a filtered copy of the subject's own.
  const own = subject.clusters.find((other) => other.id === id) || cluster;
  const rename = async () => Object.assign(own, await renameInPlace(name, `${subject.base}/clusters/${id}`));
  return h(
    "article.panel.card",
    { "--color": colorOf(id) },
    h("header", dot(id), h("h2", name), clusterTags(cluster), iconButton("pencil", "Rename", rename)),
    h("p.size", h("strong", count(size)), h("span", percent(share)), meter(size / largest, id)),
    judged(sentiment) > 0 && h("p.size.hint", `${negativeShare(sentiment)} negative`, mixBar(sentiment)),
    termList(terms.slice(0, 8)),
    traits(cluster),
    quotes(cluster),
    isEmptied(cluster) ? h("p.hint", EMPTIED) : button("Read the documents", open, { kind: "quiet" }),
  );
}

function cardList(subject, clusters, unassigned) {
  const largest = Math.max(1, ...clusters.map(({ size }) => size));
  const openRest = () => openDocuments(subject, null);
  return [
    gradually(h("div.cards"), clusters, 24, (cluster) => card(subject, cluster, largest)),
    unassigned > 0 &&
      h("div.more", button(`${plural(unassigned, "document")} in no cluster`, openRest, { kind: "quiet" })),
  ];
}

function wholeList(subject) {
  const { clusters, model } = subject;
  const none = empty("No clusters were found", "Go back to the corpus and try another algorithm, or other options.");
  return [!clusters.length && h("div.panel", none), cardList(subject, clusters, model.unassigned)];
}

async function filteredList(subject) {
  const { view, base, filter } = subject;
  const { items, documents, unassigned } = await view.get(`${base}/clusters`, { ...filter(), limit: 10000 });
  if (!documents)
    return h("div.panel", empty("No documents match", "Try other words, a wider time range or fewer filters."));
  const shown = items.filter(({ size }) => size).sort((a, b) => b.size - a.size);
  const scope = `${plural(documents, "matching document")}, in ${count(shown.length)} of the clusters.`;
  return [h("p.hint", { role: "status" }, scope), cardList(subject, shown, unassigned)];
}

/**
 * @param {import("./subject.js").Subject} subject Takes its filter from the address from now on.
 * @returns {*}
 */
export function cards(subject) {
  subject.filter = () => filterOf(subject);
  const list = region(async () => (narrows(subject.filter()) ? filteredList(subject) : wholeList(subject)));
  list.classList.add("stack");
  return [filterBar(subject, "documents", list.reload), list];
}
