// Merging, splitting and moving, and taking each back.
import { path, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { moment, plural } from "../../lib/format.js";
import { button, field, select } from "../../ui/controls.js";
import { ask, openDialog } from "../../ui/dialog.js";
import { runJob } from "../../ui/job.js";
import { pageInto } from "../../ui/paging.js";
import { empty, region, toast } from "../../ui/states.js";
import { loadSubthemes } from "../../ui/subthemes.js";

/** @typedef {import("../model/subject.js").Subject} Subject */

function undoButton(subject, edit, refresh) {
  return button("Undo", async () => {
    await send("DELETE", subject.base + path`/edits/${edit}`);
    await refresh();
    toast("Undone.");
  });
}

// `submit` gives the edit's id and what to say of it.
async function askForEdit(subject, { title, verb, submit, refresh = subject.refresh }, ...content) {
  const made = { edit: "", news: "" };
  if (!(await ask({ title, verb, submit: async () => Object.assign(made, await submit()) }, content))) return;
  await refresh();
  toast(made.news, undoButton(subject, made.edit, refresh));
}

function liveThemes({ clusters }, except) {
  return clusters
    .filter(({ id, state }) => id !== except && state === "live")
    .sort((a, b) => a.label.localeCompare(b.label))
    .map(({ id, label }) => [String(id), label]);
}

/**
 * @param {Subject} subject
 * @param {number} id
 * @returns {Promise<void>}
 */
export function askToMerge(subject, id) {
  const into = select(liveThemes(subject, id));
  if (!into.length) throw new Error("There is no other theme to merge it into.");
  const submit = async () => {
    const { edit } = await send("POST", `${subject.base}/clusters/${id}/merge`, { into: Number(into.value) });
    return { edit, news: "Merged." };
  };
  return askForEdit(
    subject,
    { title: `Merge “${subject.labelOf(id)}”`, verb: "Merge", submit },
    field("Into", into, "The two stay one theme until you undo it."),
  );
}

/**
 * @param {Subject} subject
 * @param {number} id
 * @returns {Promise<void>}
 */
export function askToSplit(subject, id) {
  const parts = h("input", { type: "number", min: 2, max: 50, value: 2, required: true });
  const preview = region(async () => {
    const found = await loadSubthemes(subject, id);
    if (!found.length) return h("p.hint", "It has no clear sub-themes, so its parts may be much alike.");
    // Unlike `value`, this leaves a number that has been typed.
    parts.defaultValue = String(found.length);
    const items = found.map(({ label, size }) => h("li", label, h("small", size)));
    return h("div.field", h("span", "Its sub-themes"), h("ul.terms", items));
  });
  const submit = async () => {
    const { edit } = await runJob(subject.view, `${subject.base}/clusters/${id}/split`, { k: Number(parts.value) });
    return { edit, news: "Split." };
  };
  return askForEdit(
    subject,
    { title: `Split “${subject.labelOf(id)}”`, verb: "Split", submit },
    preview,
    field("Number of parts", parts, "Each becomes a theme of its own."),
  );
}

/**
 * @param {Subject} subject
 * @param {string[]} ids Of documents.
 * @param {function(): Promise<*>} refresh Shows the move, and its undoing.
 * @returns {Promise<void>}
 */
export function askToMove(subject, ids, refresh) {
  const to = select([["", "Choose a theme"], ...liveThemes(subject), ["unassigned", "No theme"]]);
  to.required = true;
  const submit = async () => {
    const { edit, count } = await send("POST", `${subject.base}/clusters/${to.value}/documents`, { ids });
    return { edit, news: `Moved ${plural(count, "mention")}.` };
  };
  return askForEdit(
    subject,
    { title: `Move ${plural(ids.length, "mention")}`, verb: "Move", submit, refresh },
    field("To", to, "They stay there, and mentions like them follow at the next refit."),
  );
}

function storyOf({ labelOf }, { type, label, related, count }) {
  const others = related.map((id) => `“${labelOf(id)}”`).join(", ");
  if (type === "merge") return `Merged “${label}” into ${others}`;
  if (type === "split") return `Split ${others} from “${label}”`;
  return `Moved ${plural(count, "mention")} to ${label === null ? "no theme" : `“${label}”`}`;
}

/** @param {Subject} subject */
export function openEdits(subject) {
  const refresh = () => subject.refresh().then(edits.reload);
  const rowOf = (edit) =>
    h(
      "li",
      h("div", h("p", storyOf(subject, edit)), h("p.hint", moment(edit.created_at))),
      undoButton(subject, edit.id, refresh),
    );
  const edits = region(async () => {
    const list = h("ul.entries");
    const more = await pageInto(subject.view, `${subject.base}/edits`, list, rowOf);
    return more ? [list, more] : empty("No edits", "Merges, splits and moves are listed here, and can be undone.");
  });
  openDialog("sheet", "Edits", edits);
}
