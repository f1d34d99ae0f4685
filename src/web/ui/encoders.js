// What the page says of encoders.
import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { button } from "./controls.js";
import { cancelButton, followJob } from "./job.js";
import { prose } from "./states.js";

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<string[]>} The names of those that are loaded.
 */
export async function loadEncoders(view) {
  return (await view.get("/v1/encoders")).items.map(({ name }) => name);
}

/**
 * @param {import("./meaning-search.js").Searchable} subject
 * @returns {HTMLElement|false} How to add an encoder, if there is none and there are texts.
 */
export function encoderAdvice({ corpus, encoders }) {
  const advice = "To cluster and search by meaning as well as by words, run `kindred pull`, then restart Kindred.";
  return corpus.with_text > 0 && !encoders.length && h("p.hint", prose(advice));
}

/**
 * @param {object} model A model, or a monitor, which has no `spec` before its first refit.
 * @returns {string} How its texts were read, or "" if it is not of texts.
 */
export function encoderFact({ spec, features }) {
  if (!spec || spec.features.source !== "text") return "";
  const { encoder } = spec.features;
  return features.encoded ? `by meaning, with ${encoder} (${plural(features.encoded, "text")} encoded)` : "by words";
}

/**
 * Says that a search missed some documents, and follows the job that encodes them for as long as it is on show.
 * @param {import("../lib/view.js").View} view
 * @param {{searched: number, pending: number, job: ?string}} reply The search's.
 * @param {function(): void} searchAgain Called when the job succeeds. Any search queues it anew.
 * @returns {HTMLElement}
 */
export function encodingNote(view, { searched, pending, job: id }, searchAgain) {
  const bar = h("progress", { max: 1, "aria-label": "Encoding" });
  const state = h("div.row", bar, cancelButton({ id }));
  const share = `Only ${count(searched)} of ${plural(searched + pending, "document")} were searched.`;
  const note = h("div.notice.encoding", h("p", `${share} The rest are not encoded yet.`), state);
  const stop = (reason) => fill(state, h("span", { role: "status" }, prose(reason)), button("Resume", searchAgain));
  const onProgress = ({ progress }) => {
    if (!note.isConnected) throw new DOMException("", "AbortError");
    bar.value = progress;
  };
  const follow = async () => {
    const job = await followJob(view, await view.get(path`/v1/jobs/${id}`), onProgress);
    if (job.state !== "succeeded") stop(job.error ? job.error.detail : "Encoding was cancelled.");
    else if (note.isConnected) searchAgain();
  };
  if (id) follow().catch((error) => stop(error.message));
  else stop("Encoding could not start: the queue or the disk is full.");
  return note;
}
