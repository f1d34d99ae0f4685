// What a monitor adds to searches and lists of documents, which it shares with models.
import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { button, checkbox } from "../../ui/controls.js";
import { toast } from "../../ui/states.js";
import { askToMove } from "./edits.js";
import { askForTheme, askForThemeOfSearch } from "./given-themes.js";
import { askForWatch } from "./watches.js";

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {string} [text] The meaning that is searched for, beside the page's words and filters.
 * @returns {HTMLElement[]} Buttons for what a monitor can make of the search.
 */
export function searchActions(subject, text) {
  const watch = async () => {
    if (await askForWatch(subject, { ...subject.filter(), text })) toast("Watching. It is listed under Alerts.");
  };
  return [
    button("Make this a theme", () => askForThemeOfSearch(subject, text), { symbol: "plus" }),
    button("Watch this search", watch, { symbol: "watch" }),
  ];
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @param {function(): Promise<*>} reload The list, once its documents have changed theme.
 * @returns {import("../../ui/document-list.js").Chooser}
 */
export function chooser(subject, reload) {
  const chosen = new Map();
  const tally = h("strong", { role: "status" });
  const refresh = () => subject.refresh().then(reload);
  const bar = h(
    "div.row.chosen",
    { hidden: true },
    tally,
    button("Move to…", () => askToMove(subject, [...chosen.keys()], refresh), { kind: "primary" }),
    button("Make a theme", async () => (await askForTheme(subject, {}, [...chosen.values()])) && reload()),
  );
  const box = (item) => {
    const element = checkbox("Choose", false);
    element.onchange = () => {
      if (element.control.checked) chosen.set(item.id, item);
      else chosen.delete(item.id);
      tally.textContent = `${count(chosen.size)} chosen`;
      bar.hidden = !chosen.size;
    };
    return element;
  };
  return { box, bar };
}
