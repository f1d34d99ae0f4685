import { button } from "../../ui/controls.js";
import { toast } from "../../ui/states.js";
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
  return [button("Watch this search", watch, { symbol: "watch" })];
}
