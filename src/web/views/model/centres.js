import { heatMap } from "../../charts/heatmap.js";
import { figure, signed } from "../../lib/format.js";
import { panel } from "../../ui/layout.js";
import { EMPTIED } from "./subject.js";

const FULL_COLOUR_SD = 2;

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {*}
 */
export function render({ clusters }) {
  const names = Object.keys(clusters[0].center_sd);
  const cell = (row, column) => {
    const deviation = clusters[row].center_sd[names[column]];
    if (deviation === null) return { text: "–", strength: 0, detail: EMPTIED };
    const detail = `${names[column]}: mean ${figure(clusters[row].center[names[column]])}`;
    return { text: signed(deviation), strength: deviation / FULL_COLOUR_SD, detail };
  };
  return panel(
    {
      title: "Centres",
      hint: "How far each cluster's mean lies from the overall mean, in standard deviations.",
      csv: () => [
        ["cluster", ...names],
        ...clusters.map((cluster) => [cluster.label, ...names.map((name) => cluster.center_sd[name])]),
      ],
      image: true,
    },
    heatMap({ label: "Centres by field", rows: clusters, columns: names, cell }),
  );
}
