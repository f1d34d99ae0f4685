// Forms made from the API's own descriptions of its options.
import { h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { field, select } from "./controls.js";
import { prose } from "./states.js";

const listOf = (text) =>
  text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);

function controlOf({ type, choices, minimum, maximum, default: preset }) {
  const unset = preset === null || preset === undefined ? "Automatic" : `Default (${preset})`;
  if (type === "choice") return select([["", unset], ...choices]);
  if (type === "boolean")
    return select([
      ["", unset],
      ["true", "Yes"],
      ["false", "No"],
    ]);
  if (type === "integer" && choices) {
    const placeholder = `A number, ${choices.join(" or ")}`;
    return h("input", { placeholder, title: placeholder, pattern: ` *(\\d+|${choices.join("|")}) *` });
  }
  if (type === "integer" || type === "number") {
    return h("input", {
      type: "number",
      min: minimum,
      max: maximum,
      step: type === "integer" ? 1 : "any",
      placeholder: unset,
    });
  }
  return h("input", { placeholder: { list: "Separated by commas", range: "Such as 1, 2" }[type] || unset });
}

function valueOf({ type, choices = [] }, text) {
  if (choices.includes(text)) return text;
  if (type === "integer" || type === "number") return Number(text);
  if (type === "boolean") return text === "true";
  if (type === "range") return listOf(text).map(Number);
  return type === "list" ? listOf(text) : text;
}

/**
 * @param {object[]} options As `/v1/algorithms` describes them.
 * @returns {{fields: HTMLElement[], read: function(): object}} `read` gives only those that were set.
 */
export function optionFields(options) {
  const controls = options.map(controlOf);
  return {
    fields: options.map(({ name, help }, index) => field(sentence(name), controls[index], help && prose(help))),
    read: () =>
      Object.fromEntries(
        options
          .map((option, index) => [option, controls[index].value.trim()])
          .filter(([, text]) => text)
          .map(([option, text]) => [option.name, valueOf(option, text)]),
      ),
  };
}
