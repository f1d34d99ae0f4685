// How good the clusters are, and how other numbers of them fared.
import { criterionChart } from "../../charts/criterion.js";
import { silhouettePlot } from "../../charts/silhouette.js";
import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { compact, figure, percent } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { startJob } from "../../ui/job.js";
import { panel, stats } from "../../ui/layout.js";
import { empty, notice, region, toast } from "../../ui/states.js";

const FIGURES = [
  { name: "silhouette", label: "Silhouette", note: "from −1 to 1; higher is better", format: figure },
  { name: "between_ss_ratio", label: "Variance explained", note: "between the clusters", format: percent },
  { name: "coherence", label: "Coherence", note: "how often top terms occur together", format: figure },
  { name: "bic", label: "BIC", note: "lower is better", format: compact },
  { name: "log_bayes_factor", label: "Log Bayes factor", note: "against one topic; higher is better", format: compact },
];
const CRITERIA = [
  ["merit", "Merit (higher is better)"],
  ["silhouette", "Silhouette (higher is better)"],
  ["bic", "BIC (lower is better)"],
  ["aicc", "AICc (lower is better)"],
  ["log_bayes_factor", "Log Bayes factor (higher is better)"],
  ["within_ss", "Within sum of squares"],
  ["dispersion", "Dispersion"],
  ["cost", "Cost"],
];

function selectionPanel({ view, base, model }, { items, criterion }) {
  const deciders = ["merit", criterion === "bayes_factor" ? "log_bayes_factor" : criterion];
  const decided = (choice) => Number(deciders.includes(choice[0]));
  const choices = CRITERIA.filter(([name]) => items.filter((trial) => typeof trial[name] === "number").length > 1).sort(
    (a, b) => decided(b) - decided(a),
  );
  if (!choices.length) return null;
  const refit = (k) =>
    startJob(view, path`/v1/corpora/${model.corpus}/models`, { ...model.spec, k, criterion: undefined }).catch(
      (error) => toast(error.message),
    );
  const measure = picker(view, "criterion", "By", choices, () => plot.reload());
  const plot = region(async () =>
    criterionChart(
      items
        .map((trial) => ({ k: trial.k, value: trial[measure.value], chosen: trial.chosen }))
        .filter(({ value }) => typeof value === "number"),
      refit,
    ),
  );
  return panel(
    {
      title: "Number of clusters",
      hint: "Click a point to refit with that many.",
      controls: measure,
      csv: () => `${base}/selection`,
      image: true,
    },
    plot,
  );
}

function silhouettePanel({ view, base, labelOf }) {
  const url = `${base}/silhouettes`;
  const hint = "Right of zero, a document is nearer its own cluster than the next.";
  return panel(
    { title: "Silhouettes", hint, csv: () => url, image: true },
    region(async () => {
      const { items } = await view.get(url, { limit: 10000 });
      return items.length
        ? silhouettePlot(items, labelOf)
        : empty("No silhouettes", "They take at least two clusters, and a sample to measure.");
    }),
  );
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {Promise<*>}
 */
export async function render(subject) {
  const { view, base } = subject;
  const [metrics, selection] = await Promise.all([
    view.get(`${base}/metrics`),
    view.get(`${base}/selection`, { limit: 1000 }),
  ]);
  const known = FIGURES.filter(({ name }) => typeof metrics[name] === "number");
  const figures = known.map(({ name, label, note, format }) => ({ label, note, value: format(metrics[name]) }));
  return [
    figures.length > 0 && h("dl.stats", stats(figures)),
    metrics.warnings.map((warning) => notice(warning)),
    h("div.columns", selectionPanel(subject, selection), silhouettePanel(subject)),
  ];
}
