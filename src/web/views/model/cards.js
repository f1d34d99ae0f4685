import { colorOf } from "../../lib/colors.js";
import { h } from "../../lib/dom.js";
import { decodeEntities } from "../../lib/entities.js";
import { excerpt } from "../../lib/excerpt.js";
import { count, countsText, figure, percent, plural, signed } from "../../lib/format.js";
import { button, iconButton } from "../../ui/controls.js";
import { openDocuments } from "../../ui/documents.js";
import { dot, meter, termList } from "../../ui/marks.js";
import { gradually } from "../../ui/paging.js";
import { renameInPlace } from "../../ui/rename.js";
import { empty } from "../../ui/states.js";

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
  const { id, size, share, terms } = cluster;
  const open = () => openDocuments(subject, id);
  const name = h("button.name", { dir: "auto", onclick: open }, cluster.label);
  const rename = async () => Object.assign(cluster, await renameInPlace(name, `${subject.base}/clusters/${id}`));
  return h(
    "article.panel.card",
    { "--color": colorOf(id) },
    h("header", dot(id), h("h2", name), iconButton("pencil", "Rename", rename)),
    h("p.size", h("strong", count(size)), h("span", percent(share)), meter(size / largest, id)),
    termList(terms.slice(0, 8)),
    traits(cluster),
    quotes(cluster),
    button("Read the documents", open, { kind: "quiet" }),
  );
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function cards(subject) {
  const { clusters, model } = subject;
  const largest = Math.max(1, ...clusters.map(({ size }) => size));
  return [
    clusters.length
      ? gradually(h("div.cards"), clusters, 24, (cluster) => card(subject, cluster, largest))
      : h(
          "div.panel",
          empty("No clusters were found", "Go back to the corpus and try another algorithm, or other options."),
        ),
    model.unassigned > 0 &&
      h(
        "div.more",
        button(`${plural(model.unassigned, "document")} in no cluster`, () => openDocuments(subject, null), {
          kind: "quiet",
        }),
      ),
  ];
}
