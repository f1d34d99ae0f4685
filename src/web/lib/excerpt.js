import { clip } from "./format.js";

// In characters: how much is kept, and how much of that a card has room for.
const LENGTH = 280;
const VISIBLE = 120;

/**
 * The opening of a long text is often a header or a greeting, which says nothing of why it is an example.
 * @param {string} text
 * @param {string[]} terms
 * @returns {string} A short text whole, and of a long one the passage that holds the most terms.
 */
export function excerpt(text, terms) {
  const flat = text.replace(/\s+/g, " ").trim();
  if (flat.length <= LENGTH) return flat;
  const lower = flat.toLowerCase();
  const wanted = terms.map((term) => term.toLowerCase());
  let best = { start: 0, found: -1 };
  // Tries each word's start, or every few characters in a script without spaces.
  for (const { index: start } of flat.matchAll(/\S{1,20}/gu)) {
    const passage = lower.slice(start, start + VISIBLE);
    const found = wanted.filter((term) => passage.includes(term)).length;
    if (found > best.found) best = { start, found };
  }
  return (best.start ? "…" : "") + clip(flat.slice(best.start), LENGTH);
}
