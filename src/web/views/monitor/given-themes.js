// Giving a running monitor a theme, and giving one up.
import { path, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { decodeEntities } from "../../lib/entities.js";
import { clip } from "../../lib/format.js";
import { checkbox } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { toast } from "../../ui/states.js";
import { themeFields } from "../../ui/themes-form.js";

/** @typedef {import("../model/subject.js").Subject} Subject */

const MATCHES = 8;

/**
 * @param {Subject} subject
 * @param {object} draft A given theme's keys, to start from.
 * @param {object[]} [mentions] Documents that belong, unless they are unticked.
 * @returns {Promise<boolean>} Whether it was made.
 */
export async function askForTheme(subject, draft, mentions = []) {
  const { fields, read } = themeFields(draft);
  const boxes = mentions.map(({ id, text }) => checkbox(clip(decodeEntities(text || id), 160), true, id));
  const submit = () => {
    const documents = boxes.filter(({ control }) => control.checked).map(({ control }) => control.value);
    return send("POST", `${subject.base}/clusters`, { ...read(), documents });
  };
  const [name, ...rest] = fields;
  const belonging = boxes.length > 0 && h("div.field", h("span", "Mentions that belong"), h("div.belonging", boxes));
  if (!(await ask({ title: "New theme", verb: "Make the theme", submit }, name, belonging, rest))) return false;
  await subject.refresh();
  toast("The theme is made. It gathers its other mentions in a moment.");
  return true;
}

// Only where they mean the same: words that must all be there, or a choice of single words and phrases.
function keywordsOf(q) {
  const choices = q.split(/\s+OR\s+/);
  const plain = choices.length > 1 ? /^([\p{L}\p{N}]+|"[^",]+")$/u : /^[\p{L}\p{N}\s"]+$/u;
  return choices.every((choice) => plain.test(choice)) ? choices.map((choice) => choice.replace(/"|\bAND\b/g, "")) : [];
}

/**
 * @param {Subject} subject
 * @param {string} [text] The meaning that is searched for, beside the page's words and filters.
 * @returns {Promise<void>}
 */
export async function askForThemeOfSearch(subject, text) {
  const url = path`/v1/corpora/${subject.corpus.name}/${text ? "search" : "documents"}`;
  const { items } = await subject.view.get(url, { ...subject.corpusFilter(), text, limit: MATCHES });
  const keywords = text ? [] : keywordsOf(subject.filter().q || "");
  await askForTheme(subject, { label: text || keywords[0], examples: text ? [text] : [], keywords }, items);
}

/**
 * @param {Subject} subject
 * @param {number} id
 * @returns {Promise<boolean>}
 */
export function askToGiveUp(subject, id) {
  const submit = () => send("DELETE", `${subject.base}/clusters/${id}`).then(subject.refresh);
  return ask(
    { title: `Give up “${subject.labelOf(id)}”?`, verb: "Give up", danger: true, submit },
    h("p", "Its examples and keywords are forgotten, and its mentions are sorted into other themes."),
  );
}
