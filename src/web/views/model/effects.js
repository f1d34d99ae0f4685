// Topic weights, and a field regressed on the clusters.
import { barChart } from "../../charts/bars.js";
import { h } from "../../lib/dom.js";
import { count, figure, percent } from "../../lib/format.js";
import { picker } from "../../ui/controls.js";
import { runJob } from "../../ui/job.js";
import { panel, stats } from "../../ui/layout.js";
import { attempt, empty, notice, region } from "../../ui/states.js";
import { commonValues } from "./values.js";

function weightsPanel({ clusters }) {
  const rows = clusters
    .map(({ id, label, usage }) => ({ id, label, value: usage, text: percent(usage) }))
    .sort((a, b) => b.value - a.value);
  return panel(
    {
      title: "Topic weights",
      hint: "Each topic's mean share of a document.",
      csv: () => [["topic", "weight"], ...rows.map(({ label, value }) => [label, value])],
      image: true,
    },
    barChart("Topic weights", rows),
  );
}

function effectsOf(subject, regression) {
  const { family, regressors, target, positive, baseline } = regression;
  const rows = regression.coefficients
    .map(({ cluster, effect }) => ({
      id: cluster,
      label: subject.labelOf(cluster),
      value: effect || 0,
      text: (effect > 0 ? "+" : "") + figure(effect),
    }))
    .sort((a, b) => b.value - a.value);
  const cause = regressors === "weights" ? "ten points more of a topic's weight" : "being in a cluster";
  const outcome = family === "logistic" ? `the log odds that ${target} is ${positive}` : target;
  return [
    regression.warnings.map((warning) => notice(warning)),
    barChart(`Effects on ${target}`, rows),
    h("p.hint.caption", `The change in ${outcome} that goes with ${cause}.`),
    h(
      "dl.stats.inset",
      stats(
        [
          { label: "Explained", value: percent(regression.oos_r2), note: "R² on held-out documents" },
          baseline && {
            label: "Baseline",
            value: percent(baseline.oos_r2),
            note: `the same from ${count(baseline.columns)} raw features`,
          },
          { label: "Documents", value: count(regression.documents), note: "with a cluster and a value" },
        ].filter(Boolean),
      ),
    ),
  ];
}

function regressionPanel(subject) {
  const { view, base, fields } = subject;
  const url = `${base}/regressions`;
  const names = fields.map(({ name }) => name);
  const target = picker(view, "target", "Explain", names, () => classes.reload());
  let positive = null;
  let shown = { coefficients: [] };
  const classes = region(async () => {
    const isNumber = fields[names.indexOf(target.value)].type === "number";
    const values = isNumber ? [] : (await commonValues(subject, target.value)).map(([value]) => value);
    positive = values.length ? picker(view, "positive", "being", values, plot.reload) : null;
    plot.reload();
    return positive;
  });
  const body = () => ({ target: target.value, ...(positive && { positive: positive.value }) });
  const plot = region(async () => {
    const { items } = await view.get(url, { limit: 1000 });
    const found = items.find((item) => item.target === target.value && item.positive === (positive && positive.value));
    shown = found || { coefficients: [] };
    if (found) return effectsOf(subject, found);
    const onclick = attempt(() => runJob(view, url, body()).then(plot.reload));
    return empty(
      `Which clusters go with ${target.value}${positive ? ` being ${positive.value}` : ""}?`,
      "A regression shows how much each one raises or lowers it.",
      h("button.button.primary", { onclick }, "Run the regression"),
    );
  });
  const csv = () => [
    ["cluster", "effect"],
    ...shown.coefficients.map(({ cluster, effect }) => [subject.labelOf(cluster), effect]),
  ];
  return panel({ title: "Effects", controls: [target, classes], csv, image: true }, plot);
}

/**
 * @param {import("./subject.js").Subject} subject
 * @returns {Promise<*>}
 */
export async function render(subject) {
  const { view, base } = subject;
  const [latest] = (await view.get(`${base}/regressions`, { limit: 1 })).items;
  if (latest && !view.query.has("target")) view.remember({ target: latest.target, positive: latest.positive });
  return h(
    "div.columns",
    subject.model.algorithm === "topics" && weightsPanel(subject),
    subject.fields.length > 0 && regressionPanel(subject),
  );
}
