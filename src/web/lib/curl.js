import { storedKey } from "../ui/key.js";
import { addressOf } from "./api.js";

/** @typedef {{method: string, url: string, body?: object, file?: string, type?: string}} Call */

function quoted(text) {
  return `'${text.replace(/'/g, "'\\''")}'`;
}

/**
 * A command for a POSIX shell. Every value is quoted, and the key is left to a variable.
 * @param {Call} call
 * @returns {string}
 */
export function curlOf({ method, url, body, file, type }) {
  return [
    "curl",
    storedKey() && '-H "Authorization: Bearer $KINDRED_API_KEY"',
    method !== "GET" && `-X ${method}`,
    type && `-H ${quoted(`Content-Type: ${type}`)}`,
    body && `-d ${quoted(JSON.stringify(body))}`,
    file && `--data-binary ${quoted(`@${file}`)}`,
    quoted(addressOf(url)),
  ]
    .filter(Boolean)
    .join(" ");
}
