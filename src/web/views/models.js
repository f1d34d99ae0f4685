import { h } from "../lib/dom.js";
import { csvButton, heading } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { modelTable, uploadLink } from "../ui/tables.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {*}
 */
export function render(view) {
  const none = empty("No models yet", "Upload a file, or open a corpus and choose Find clusters.", uploadLink());
  return [
    heading(view, {
      title: "Models",
      facts: "Each is one clustering of a corpus.",
      actions: [csvButton("models", () => "/v1/models")],
    }),
    h("div.panel", modelTable(view, null, none)),
  ];
}
