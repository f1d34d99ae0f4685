// A user's own list of themes, for a model or a monitor.
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { button, checkbox, field, iconButton } from "./controls.js";

// A list that was not touched goes back as it came, since an item may hold the separator.
function listField(control, items, separator) {
  const before = items.map((item) => item.replace(/\s+/g, " ")).join(separator);
  control.value = before;
  const parts = () => control.value.split(separator[0]).map((part) => part.trim());
  return { control, read: () => (control.value === before ? items : parts().filter(Boolean)) };
}

/**
 * @param {{label?: string, examples?: string[], keywords?: string[], documents?: string[]}} theme
 * @returns {{fields: HTMLElement[], read: function(): object}}
 */
export function themeFields({ label = "", examples = [], keywords = [], documents = [] }) {
  const name = h("input", { value: label, required: true, maxlength: 200, dir: "auto" });
  const texts = listField(h("textarea", { rows: 3, dir: "auto" }), examples, "\n");
  const words = listField(h("input", { dir: "auto" }), keywords, ", ");
  const chosen = documents.length > 0 && ` It also has ${plural(documents.length, "chosen mention")}.`;
  return {
    fields: [
      field("Theme name", name),
      field("Examples", texts.control, ["One to a line. Five varied ones work well.", chosen]),
      field("Keywords", words.control, "With commas between. A text that has one always goes here."),
    ],
    read: () => {
      const lists = Object.entries({ examples: texts.read(), keywords: words.read(), documents });
      return { label: name.value.trim(), ...Object.fromEntries(lists.filter(([, items]) => items.length)) };
    },
  };
}

/**
 * @param {{themes?: object[], discover?: boolean}} params A model's.
 * @returns {{element: HTMLElement, read: function(): object}} `read` gives those two keys, or neither.
 */
export function themesForm({ themes = [], discover = true }) {
  const readers = new Map();
  const list = h("div.stack");
  const closed = checkbox("Only these themes: leave the rest unsorted", !discover);
  const add = (theme) => {
    const { fields, read } = themeFields(theme);
    const remove = iconButton("trash", "Remove this theme", () => row.remove());
    const row = h("fieldset.given", fields, remove);
    readers.set(row, read);
    list.append(row);
    return row;
  };
  themes.forEach(add);
  const element = h(
    "details",
    { open: themes.length > 0 },
    h("summary", "Your own themes"),
    h(
      "div.stack.own",
      h("p.hint", "List the themes that you already report on. Others are found beside them."),
      list,
      h("div.row", button("Add a theme", () => add({}).querySelector("input").focus(), { symbol: "plus" }), closed),
    ),
  );
  // A required box cannot say that it is empty while it is folded away.
  element.addEventListener("invalid", () => element.toggleAttribute("open", true), true);
  const read = () => {
    const given = [...list.children].map((row) => readers.get(row)());
    return given.length ? { themes: given, ...(closed.control.checked && { discover: false }) } : {};
  };
  return { element, read };
}
