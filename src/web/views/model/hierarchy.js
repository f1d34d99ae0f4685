import { dendrogram } from "../../charts/dendrogram.js";
import { h } from "../../lib/dom.js";
import { decodeEntities } from "../../lib/entities.js";
import { fieldText, plural } from "../../lib/format.js";
import { button } from "../../ui/controls.js";
import { startJob } from "../../ui/job.js";
import { panel } from "../../ui/layout.js";
import { empty } from "../../ui/states.js";

const MOST_LEAVES = 40;

// Ids are often made up, so a few documents go by the first field that tells them all apart, or by their text.
async function namesOf({ view, base, model, fields }, tree) {
  if (tree.over === "clusters" || model.documents > MOST_LEAVES) return new Map();
  const { items } = await view.get(`${base}/assignments`, { include: "text,fields", limit: MOST_LEAVES });
  const columns = fields
    .filter(({ type }) => type === "text")
    .map(({ name }) => items.map((item) => fieldText(item.fields, name)))
    .filter((values) => new Set(values).size === items.length);
  const names = columns[0] || items.map(({ text }) => decodeEntities(text || ""));
  return new Map(items.map(({ id }, row) => [id, names[row]]));
}

function leafLabel(subject, tree, leaf, names) {
  const [name, size, cluster] = [tree.leaves[leaf], tree.sizes[leaf], tree.clusters[leaf]];
  if (tree.over === "clusters" || size === 1) return names.get(name) || name;
  return plural(size, "document") + (cluster === null ? "" : ` · ${subject.labelOf(cluster)}`);
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {Promise<*>}
 */
export async function render(subject) {
  const { view, base, model } = subject;
  const tree = await view.get(`${base}/dendrogram`, { top: MOST_LEAVES });
  const most = tree.leaves.length;
  if (most < 2) return h("div.panel", empty("No hierarchy", "It takes at least two documents."));
  const names = await namesOf(subject, tree);
  const preset = Number(view.query.get("k")) || (tree.over === "documents" ? model.k : Math.ceil(most / 2));
  const slider = h("input", {
    type: "range",
    min: 1,
    max: most,
    value: preset,
    oninput: () => cutAt(slider.valueAsNumber),
  });
  const body = () => ({ k: slider.valueAsNumber, over: tree.over });
  const make = button("", () => startJob(view, `${base}/cuts`, body()), { kind: "primary" });
  const chart = dendrogram(
    tree,
    tree.leaves.map((_, leaf) => leafLabel(subject, tree, leaf, names)),
    cutAt,
  );
  function cutAt(k) {
    slider.valueAsNumber = k;
    make.textContent = `Make a model of ${plural(k, "cluster")}`;
    chart.cut(k);
    view.note({ method: "POST", url: `${base}/cuts`, body: body() });
  }
  cutAt(slider.valueAsNumber);
  const element = panel(
    {
      title: "Hierarchy",
      hint: "Branches that join further right are more alike. Drag the line to cut the tree.",
      controls: [h("label.picker", h("span", "Cut"), slider), make],
      csv: () => [["left", "right", "height", "leaves"], ...tree.merges],
      image: true,
    },
    chart,
  );
  for (const type of ["change", "pointerup"]) element.addEventListener(type, () => view.remember({ k: slider.value }));
  return element;
}
