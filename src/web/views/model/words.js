import { wordCloud } from "../../charts/cloud.js";
import { withQuery } from "../../lib/api.js";
import { colorOf } from "../../lib/colors.js";
import { fill, h } from "../../lib/dom.js";
import { picker } from "../../ui/controls.js";
import { panel } from "../../ui/layout.js";
import { dot } from "../../ui/marks.js";
import { gradually } from "../../ui/paging.js";
import { empty, region } from "../../ui/states.js";
import { EMPTIED, isEmptied } from "./subject.js";

const RANKS = [
  ["distinctive", "How distinctive"],
  ["frequency", "Frequency"],
  ["tfidf", "TF-IDF"],
  ["lift", "Lift"],
  ["probability", "Probability"],
];

function cloudPanel({ view, base }, cluster, rank) {
  const { id, label } = cluster;
  if (isEmptied(cluster)) return panel({ title: label, mark: dot(id) }, empty("No terms", EMPTIED));
  const url = withQuery(`${base}/clusters/${id}/terms`, { rank });
  return panel(
    { title: label, mark: dot(id), csv: () => url, image: true },
    region(async () => {
      const { items } = await view.get(url, { limit: 45 });
      return items.length ? wordCloud(items, colorOf(id)) : empty("No terms", "Try sizing words another way.");
    }),
  );
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function render(subject) {
  const clouds = h("div.stack");
  const draw = () =>
    fill(
      clouds,
      gradually(h("div.cards.clouds"), subject.clusters, 12, (cluster) => cloudPanel(subject, cluster, rank.value)),
    );
  const rank = picker(subject.view, "rank", "Size words by", RANKS, draw);
  draw();
  return [h("div.row", rank), clouds];
}
