import { h } from "../lib/dom.js";
import { send } from "../lib/api.js";

/**
 * Swaps a cluster's name for a text box. Enter or leaving it saves, Escape does not, and an empty box brings
 * back the automatic name.
 * @param {HTMLElement} name The element that shows the name.
 * @param {string} url The cluster's.
 * @returns {Promise<?object>} The cluster, if it changed.
 */
export async function renameInPlace(name, url) {
  const before = name.textContent;
  const input = h("input.rename", {
    value: before,
    maxlength: 200,
    "aria-label": "Name",
    placeholder: "Automatic name",
  });
  name.replaceWith(input);
  input.focus();
  input.select();
  const label = await new Promise((resolve) => {
    input.addEventListener("blur", () => resolve(input.value.trim()));
    input.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      resolve(event.key === "Enter" ? input.value.trim() : before);
    });
  });
  const hadFocus = document.activeElement === input;
  input.replaceWith(name);
  if (hadFocus) name.focus();
  if (label === before) return null;
  const cluster = await send("PATCH", url, { label: label || null });
  name.textContent = cluster.label;
  return cluster;
}
