// The only caller of fetch.
import { askForKey, storedKey } from "../ui/key.js";

export const OFFLINE = "The daemon does not answer. Check that it is running.";

/** @typedef {Error & {status?: number, code?: string}} Failure Both are the reply's, if there was one. */

/**
 * A template tag that escapes each value as one part of a path.
 * @param {TemplateStringsArray} literals
 * @param {...*} values
 * @returns {string}
 */
export function path(literals, ...values) {
  return String.raw(literals, ...values.map(encodeURIComponent));
}

/**
 * @param {string} base A path, with or without a query.
 * @param {Object<string, *>} query An array repeats its key; null, undefined and "" are left out.
 * @returns {string}
 */
export function withQuery(base, query = {}) {
  const pairs = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value !== undefined && value !== null && value !== "");
  const text = pairs.map((pair) => pair.map(encodeURIComponent).join("=")).join("&");
  return text ? base + (base.includes("?") ? "&" : "?") + text : base;
}

/**
 * @param {string} url A path of the daemon's, from its root.
 * @returns {string} Its full address, also where a proxy serves the daemon under a prefix.
 */
export function addressOf(url) {
  return new URL(`.${url}`, location.href).href;
}

async function problemOf(reply) {
  const problem = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
  return Object.assign(new Error(problem.detail), { status: reply.status, code: problem.code });
}

/**
 * Asks for a key for as long as the daemon wants one.
 * @param {string} url
 * @param {RequestInit} options
 * @returns {Promise<Response>} A success or a 304; anything else throws a `Failure`.
 */
export async function request(url, options = {}) {
  const key = storedKey();
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(addressOf(url), { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(OFFLINE);
  });
  if (reply.ok || reply.status === 304) return reply;
  const problem = await problemOf(reply);
  if (reply.status === 401 && (storedKey() !== key || (await askForKey(Boolean(key))))) return request(url, options);
  throw problem;
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<?object>}
 */
export async function send(method, url, body) {
  const reply = await request(url, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  });
  return reply.status === 204 ? null : reply.json();
}
