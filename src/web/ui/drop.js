// Choosing a file, which then waits here for the upload view.
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

let chosen = null;

/** @returns {?File} The file that was last chosen, once. */
export function takeFile() {
  const file = chosen;
  chosen = null;
  return file;
}

/**
 * A place to drop or pick a file. While the view lasts, the whole window takes a drop.
 * @param {import("../lib/view.js").View} view
 * @param {function(): void} onChosen
 * @returns {HTMLElement}
 */
export function dropZone(view, onChosen) {
  const choose = ([file]) => {
    chosen = file;
    if (file) onChosen();
  };
  const onchange = ({ target }) => {
    choose(target.files);
    // Otherwise the same file, once mended, could not be chosen again.
    target.value = "";
  };
  const zone = h(
    "label.drop",
    h("input.unseen", { type: "file", onchange }),
    h("span.badge", icon("upload")),
    h("strong", "Drop a file here, or ", h("u", "browse")),
    h("span.hint", "Excel (.xlsx), .ods, CSV, JSON or text, also zipped or compressed"),
  );
  const onDrag = (event) => {
    if (!zone.isConnected) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") choose(event.dataTransfer.files);
  };
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal: view.signal });
  return zone;
}
