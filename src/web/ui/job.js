// Starting, following and cancelling jobs.
import { path, send } from "../lib/api.js";
import { sleep } from "../lib/live.js";
import { button } from "./controls.js";

const POLL_SECONDS = 0.3;

/**
 * @param {object} job
 * @returns {boolean}
 */
export function isActive({ state }) {
  return state === "queued" || state === "running";
}

/**
 * @param {object} job
 * @returns {HTMLElement}
 */
export function cancelButton({ id }) {
  return button("Cancel", () => send("POST", path`/v1/jobs/${id}/cancel`));
}

/**
 * @param {import("../lib/view.js").View} view
 * @param {object} job
 * @param {function(object): void} [onProgress]
 * @returns {Promise<object>} The job once it has ended, however it did.
 */
export async function followJob(view, job, onProgress = () => {}) {
  let latest = job;
  while (isActive(latest)) {
    onProgress(latest);
    if (document.hidden) await sleep(2000);
    latest = await view.get(path`/v1/jobs/${job.id}`, { wait: POLL_SECONDS });
  }
  return latest;
}

/**
 * Starts a job and stays on the page until it succeeds; throws if it does not.
 * @param {import("../lib/view.js").View} view
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<object>}
 */
export async function runJob(view, url, body) {
  view.note({ method: "POST", url, body });
  const job = await followJob(view, await send("POST", url, body));
  if (job.state !== "succeeded") throw new Error(job.error ? job.error.detail : "The job was cancelled.");
  return job;
}

/**
 * Starts a job and goes to its page, which moves on to the model that it makes. A reader who has meanwhile gone
 * elsewhere stays there.
 * @param {import("../lib/view.js").View} view
 * @param {string} url
 * @param {object} body
 * @returns {Promise<void>}
 */
export async function startJob(view, url, body) {
  const job = await send("POST", url, body);
  if (!view.signal.aborted) location.hash = path`#/jobs/${job.id}?follow=1`;
}
