import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { attempt } from "./states.js";

/** @typedef {Array<string|string[]>} Choices Values, or pairs of a value and its label. */
/** @typedef {HTMLElement & {value: string}} Picker */

function pairsOf(choices) {
  return choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
}

/**
 * @param {string} label
 * @param {function(Event): *} work
 * @param {{symbol?: import("./icons.js").Icon, kind?: "primary"|"quiet"}} look
 * @returns {HTMLElement}
 */
export function button(label, work, { symbol, kind } = {}) {
  return h("button.button", { type: "button", class: kind, onclick: attempt(work) }, symbol && icon(symbol), label);
}

/**
 * @param {import("./icons.js").Icon} symbol
 * @param {string} label
 * @param {function(Event): *} work
 * @returns {HTMLElement}
 */
export function iconButton(symbol, label, work) {
  return h(
    "button.icon-button",
    { type: "button", title: label, "aria-label": label, onclick: attempt(work) },
    icon(symbol),
  );
}

/**
 * @param {Choices} choices
 * @param {?string} [chosen]
 * @param {function(string): void} [onChange]
 * @returns {HTMLSelectElement}
 */
export function select(choices, chosen, onChange) {
  const options = pairsOf(choices).map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { onchange: onChange && ((event) => onChange(event.target.value)) }, options);
}

/**
 * A labelled select whose choice is kept in the address.
 * @param {import("../lib/view.js").View} view
 * @param {string} name The key in the address.
 * @param {string} label
 * @param {Choices} choices The first is the default.
 * @param {function(): void} onChange
 * @returns {Picker}
 */
export function picker(view, name, label, choices, onChange) {
  const chosen = view.choice(
    name,
    pairsOf(choices).map(([value]) => value),
  );
  const control = select(choices, chosen, (value) => {
    element.value = value;
    view.remember({ [name]: value });
    onChange();
  });
  const element = Object.assign(h("label.picker", h("span", label), control), { value: chosen });
  return element;
}

/**
 * @param {string} label
 * @param {Choices} choices
 * @param {string} chosen
 * @param {function(string): void} onChange
 * @returns {HTMLElement}
 */
export function segments(label, choices, chosen, onChange) {
  const group = h("div.segments", { role: "group", "aria-label": label });
  for (const [value, text] of pairsOf(choices)) {
    const onclick = (event) => {
      for (const other of group.children) other.setAttribute("aria-pressed", String(other === event.currentTarget));
      onChange(value);
    };
    group.append(h("button", { type: "button", "aria-pressed": value === chosen, onclick }, text));
  }
  return group;
}

/**
 * @param {string} label
 * @param {?string} value
 * @param {function(string): void} onSearch Called once typing pauses.
 * @returns {HTMLElement}
 */
export function searchBox(label, value, onSearch) {
  let timer = 0;
  const oninput = (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(event.target.value.trim()), 300);
  };
  return h("input.search", { type: "search", placeholder: label, "aria-label": label, value, oninput });
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {*} [help]
 * @returns {HTMLElement}
 */
export function field(label, control, help) {
  return h("div.field", h("label", h("span", label), control), help && h("small", help));
}

/**
 * @param {*} label
 * @param {boolean} checked
 * @param {string} [value]
 * @returns {HTMLLabelElement & {control: HTMLInputElement}}
 */
export function checkbox(label, checked, value) {
  return /** @type {*} */ (h("label.check", h("input", { type: "checkbox", checked, value }), h("span", label)));
}
