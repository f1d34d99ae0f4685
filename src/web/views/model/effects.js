// Topic weights, and a field regressed on the clusters.
import { barChart } from "../../charts/bars.js";
import { fill, h } from "../../lib/dom.js";
import { count, figure, percent } from "../../lib/format.js";
import { button, picker } from "../../ui/controls.js";
import { runJob } from "../../ui/job.js";
import { panel, stats } from "../../ui/layout.js";
import { empty, notice, region } from "../../ui/states.js";
import { fieldChoices } from "./subject.js";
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

function effectsOf(subject, target, regression) {
  const { family, regressors, positive, baseline } = regression;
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

// For a categorical field, the choice of which value to explain.
async function valuePicker(subject, { name, type }, onChange) {
  if (type === "number") return null;
  const values = (await commonValues(subject, name)).map(([value]) => value);
  return values.length ? picker(subject.view, "positive", "being", values, onChange) : null;
}

function invitation(target, positive, run) {
  return empty(
    `Which clusters go with ${target}${positive ? ` being ${positive}` : ""}?`,
    "A regression shows how much each one raises or lowers it.",
    button("Run the regression", run, { kind: "primary" }),
  );
}

function regressionPanel(subject) {
  const { view, base } = subject;
  const url = `${base}/regressions`;
  const field = picker(view, "target", "Explain", fieldChoices(subject), () => plot.reload());
  const slot = h("div.contents");
  let values = { target: null, picker: null };
  let shown = [];
  const plot = region(async (isLatest) => {
    const target = field.value;
    const chosen = subject.fields.find(({ name }) => name === target);
    const [being, { items }] = await Promise.all([
      values.target === target ? values.picker : valuePicker(subject, chosen, plot.reload),
      view.get(url, { limit: 1000 }),
    ]);
    if (!isLatest()) return null;
    if (values.target !== target) fill(slot, being);
    values = { target, picker: being };
    const positive = being && being.value;
    const found = items.find((item) => item.target === target && item.positive === positive);
    shown = found ? found.coefficients : [];
    const question = { target, ...(being && { positive }) };
    if (found) return effectsOf(subject, chosen.label, found);
    return invitation(chosen.label, positive, () => runJob(view, url, question).then(plot.reload));
  });
  const csv = () => [["cluster", "effect"], ...shown.map(({ cluster, effect }) => [subject.labelOf(cluster), effect])];
  return panel({ title: "Effects", controls: [field, slot], csv, image: true }, plot);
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
