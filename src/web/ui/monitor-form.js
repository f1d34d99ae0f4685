import { path, request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, select } from "./controls.js";
import { ask } from "./dialog.js";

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
 * Asks for a new monitor's settings, makes it and goes to it.
 * @param {string} corpus
 * @returns {Promise<boolean>}
 */
export function createMonitor(corpus) {
  const name = h("input", { value: corpus, required: true });
  const { fields, read } = windowFields({});
  const submit = async () => {
    // PUT would change a monitor of that name.
    const { items } = await (await request("/v1/monitors?limit=10000")).json();
    if (items.some((monitor) => monitor.name === name.value))
      throw new Error("A monitor has that name already. Choose another.");
    await send("PUT", path`/v1/monitors/${name.value}`, { corpus, ...read() });
    location.hash = path`#/monitors/${name.value}`;
  };
  return ask(
    { title: "Monitor this corpus", verb: "Start monitoring", submit },
    h("p.hint", "A monitor sorts new documents into themes as they arrive, and tells you what is new or spiking."),
    field("Name", name),
    fields,
  );
}

/**
 * @param {object} monitor
 * @returns {Promise<boolean>} Whether it was saved.
 */
export function editMonitor(monitor) {
  const { name, corpus, model, refit, webhooks } = monitor;
  const { fields, read } = windowFields(monitor);
  const submit = () => send("PUT", path`/v1/monitors/${name}`, { corpus, model, refit, webhooks, ...read() });
  return ask({ title: "Monitor settings", verb: "Save", submit }, fields);
}
