// The advanced options of a model.
import { fill, h } from "../lib/dom.js";
import { field, select } from "./controls.js";
import { optionFields } from "./options.js";
import { prose } from "./states.js";
import { themesForm } from "./themes-form.js";

const MOST_KS = 200;
const SEED = {
  name: "seed",
  type: "integer",
  default: 0,
  minimum: 0,
  help: "The same seed and documents give the same clusters.",
};

function parseK(text) {
  if (/^\d+$/.test(text)) return Number(text);
  if (text.includes(",")) return text.split(",").map(Number);
  const [first, last] = text.split("-").map(Number);
  // One past the limit is enough to have the API say what the limit is.
  return Array.from({ length: Math.min(last - first + 1, MOST_KS + 1) }, (_, index) => first + index);
}

function algorithmFields({ takes_k: takesK, criteria, default_criterion: preset, params }) {
  const k = h("input", { placeholder: "Automatic", pattern: " *\\d+ *(- *\\d+ *|(, *\\d+ *)*)" });
  const criterion = {
    name: "criterion",
    type: "choice",
    choices: criteria,
    default: preset,
    help: "What chooses among several numbers.",
  };
  const general = optionFields(criteria.length ? [criterion, SEED] : [SEED]);
  const own = optionFields(params);
  return {
    fields: [
      takesK && field("Number of clusters", k, "A number, or several to choose from: 2-12 or 5, 10, 20."),
      general.fields,
      own.fields,
    ],
    read: () => ({ ...(k.value.trim() && { k: parseK(k.value.trim()) }), ...general.read(), params: own.read() }),
  };
}

/**
 * @param {{items: object[], features: object[]}} catalogue The reply of `/v1/algorithms`.
 * @param {string[]} encoders The names of those that are loaded.
 * @returns {{element: HTMLElement, read: function(): object}} `read` gives the body of a request for a model.
 */
export function modelForm(catalogue, encoders) {
  const summary = h("span");
  const chosenFields = h("div.contents");
  const given = themesForm({});
  let chosen = null;
  const choose = (name) => {
    const description = catalogue.items.find((item) => item.name === name);
    chosen = algorithmFields(description);
    given.element.hidden = !description.takes_themes;
    fill(summary, prose(description.summary));
    fill(chosenFields, chosen.fields);
  };
  const algorithm = select(
    catalogue.items.map(({ name }) => name),
    "auto",
    choose,
  );
  const encoder = { type: "choice", choices: ["auto", "none", ...encoders] };
  const features = optionFields(
    catalogue.features.map((option) => (option.name === "encoder" ? { ...option, ...encoder } : option)),
  );
  choose("auto");
  const isSet = ([, value]) => value !== "auto" && JSON.stringify(value) !== "{}";
  const advanced = h(
    "details",
    h("summary", "Advanced options"),
    h("h3", "Algorithm"),
    h("div.fields", field("Algorithm", algorithm, summary), chosenFields),
    h("h3", "Features"),
    h("div.fields", features.fields),
  );
  const read = () => {
    const keys = { algorithm: algorithm.value, ...chosen.read(), features: features.read() };
    if (!given.element.hidden) Object.assign(keys.params, given.read());
    return Object.fromEntries(Object.entries(keys).filter(isSet));
  };
  return { element: h("div", given.element, advanced), read };
}
