// --c0 and the rest, in theme.css.
const HUES = 20;

/**
 * A function of the id alone, so a theme keeps its colour across refits, views and browsers.
 * Once the hues run out they come round again, lighter and then darker.
 * @param {?number} id Null for the unassigned.
 * @returns {string} A CSS colour.
 */
export function colorOf(id) {
  if (id === null) return "var(--unassigned)";
  const hue = `var(--c${id % HUES})`;
  const mixer = [null, "white", "black"][Math.floor(id / HUES) % 3];
  return mixer ? `color-mix(in srgb, ${hue} 58%, ${mixer})` : hue;
}

/**
 * @param {number} strength From -1 to 1.
 * @returns {string} Orange below zero and blue above, never too strong to write on.
 */
export function tint(strength) {
  const share = Math.round(Math.min(1, Math.abs(strength)) * 100);
  return `color-mix(in srgb, var(${strength < 0 ? "--heat-low" : "--heat-high"}) ${share}%, var(--sunken))`;
}
