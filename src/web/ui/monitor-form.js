import { path, request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, select } from "./controls.js";
import { ask } from "./dialog.js";
import { themesForm } from "./themes-form.js";

const CLOCKS = [
  ["data", "The newest documents"],
  ["wall", "The present moment"],
];

function windowFields({ window: length = "7d", clock = "data" }) {
  const controls = { window: h("input", { value: length, required: true }), clock: select(CLOCKS, clock) };
  return {
    fields: [
      field("Window", controls.window, "How far back themes are looked for, such as 12h, 7d or 30d."),
      field("The window ends at", controls.clock),
    ],
    read: () => ({ window: controls.window.value.trim(), clock: controls.clock.value }),
  };
}

/**
 * A PUT replaces every setting, so the monitor is read afresh and goes back whole.
 * @param {string} url
 * @param {function(object): object} change Given the monitor, gives the keys to replace.
 * @returns {Promise<object>} The monitor as it is now.
 */
export async function changeMonitor(url, change) {
  const monitor = await (await request(url)).json();
  return send("PUT", url, { ...monitor, ...change(monitor) });
}

/**
 * Asks for a new monitor's settings, makes it and goes to it.
 * @param {string} corpus
 * @param {object} [params] Those of a model whose given themes it starts with.
 * @returns {Promise<boolean>}
 */
export function createMonitor(corpus, params = {}) {
  const name = h("input", { value: corpus, required: true });
  const { fields, read } = windowFields({});
  const given = themesForm(params);
  const submit = async () => {
    // PUT would change a monitor of that name.
    const { items } = await (await request("/v1/monitors?limit=10000")).json();
    if (items.some((monitor) => monitor.name === name.value))
      throw new Error("A monitor has that name already. Choose another.");
    await send("PUT", path`/v1/monitors/${name.value}`, { corpus, ...read(), model: { params: given.read() } });
    location.hash = path`#/monitors/${name.value}`;
  };
  return ask(
    { title: "Monitor this corpus", verb: "Start monitoring", submit },
    h("p.hint", "A monitor sorts new documents into themes as they arrive, and tells you what is new or spiking."),
    field("Name", name),
    fields,
    given.element,
  );
}

function themesOf({ params }) {
  return (params && params.themes) || [];
}

/**
 * @param {object} monitor
 * @returns {Promise<boolean>} Whether it was saved.
 */
export function editMonitor(monitor) {
  const { fields, read } = windowFields(monitor);
  const given = themesForm(monitor.model.params || {});
  const before = JSON.stringify(given.read());
  // Someone else may change the list meanwhile. So an untouched one is not sent, and what they add is kept.
  const change = ({ model }) => {
    if (JSON.stringify(given.read()) === before) return read();
    const { themes = [], discover } = given.read();
    const seen = new Set([...themesOf(monitor.model), ...themes].map(({ label }) => label));
    const all = [...themes, ...themesOf(model).filter(({ label }) => !seen.has(label))];
    const params = { ...model.params, themes: all.length ? all : undefined, discover };
    return { ...read(), model: { ...model, params } };
  };
  const submit = () => changeMonitor(path`/v1/monitors/${monitor.name}`, change);
  return ask({ title: "Monitor settings", verb: "Save", submit }, fields, given.element);
}
