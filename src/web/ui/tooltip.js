import { fill, h } from "../lib/dom.js";

const GAP = 14;
const tooltip = h("div.tooltip", { role: "tooltip", hidden: true });
document.body.append(tooltip);

/**
 * @param {MouseEvent} event Where.
 * @param {...*} content
 */
export function showTooltip({ clientX, clientY }, ...content) {
  fill(tooltip, content);
  tooltip.hidden = false;
  const beside = (at, size, room) => Math.max(4, at + GAP + size > room ? at - GAP - size : at + GAP);
  const x = beside(clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.transform = `translate(${x}px, ${beside(clientY, tooltip.offsetHeight, innerHeight)}px)`;
}

/** Hides it until the next `showTooltip`. */
export function hideTooltip() {
  tooltip.hidden = true;
}
