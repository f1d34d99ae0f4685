import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { iconButton } from "./controls.js";
import { ask } from "./dialog.js";

const CONSEQUENCES = {
  corpus: "Its documents and every model made from them go too.",
  model: "Its clusters and regressions go too. The corpus stays.",
  monitor: "Its themes, their names and its events go too. The corpus stays.",
  job: "What it made stays.",
};

/**
 * A button that asks first.
 * @param {keyof CONSEQUENCES} kind
 * @param {string} name
 * @param {string} url
 * @param {string|function(): *} then Where to go afterwards, or what to do.
 * @returns {HTMLElement}
 */
export function deleteButton(kind, name, url, then) {
  const submit = async () => {
    await send("DELETE", url);
    if (typeof then === "string") location.hash = then;
    else then();
  };
  return iconButton("trash", `Delete ${kind} ${name}`, () =>
    ask(
      { title: `Delete ${kind} ${name}?`, verb: "Delete", danger: true, submit },
      h("p", `${CONSEQUENCES[kind]} This cannot be undone.`),
    ),
  );
}
