// Long polls. A hidden tab holds none, since a browser has only six connections to a host.
import { request, withQuery } from "./api.js";

const HOLD_SECONDS = 25;
const REST_MS = 700;
const RETRY_MS = 3000;

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function heldRead(url, etag, signal) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  signal.addEventListener("abort", abort, { signal: controller.signal });
  document.addEventListener("visibilitychange", abort, { signal: controller.signal });
  try {
    const headers = etag ? { "If-None-Match": etag } : {};
    const reply = await request(withQuery(url, { wait: etag && HOLD_SECONDS }), { headers, signal: controller.signal });
    await reply.arrayBuffer();
    return reply.headers.get("ETag") || etag;
  } finally {
    abort();
  }
}

/**
 * Until the view closes, calls `refresh` whenever the reply to `url` changes, and each time a wait runs out.
 * Outlasts a restart of the daemon; ends on a refusal that trying again would not mend.
 * @param {import("./view.js").View} view
 * @param {string} url
 * @param {function(): Promise<*>} refresh
 * @param {function(?import("./api.js").Failure): void} report Told of each failure, and with null of each success.
 */
export async function watch(view, url, refresh, report) {
  let etag = null;
  while (!view.signal.aborted) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      continue;
    }
    try {
      etag = await heldRead(url, etag, view.signal);
      await refresh();
      report(null);
      await sleep(REST_MS);
    } catch (error) {
      if (error.name === "AbortError") continue;
      report(error);
      if (error.status === 401 || error.status === 404) return;
      etag = null;
      await sleep(RETRY_MS);
    }
  }
}
