import { request, withQuery } from "./api.js";
import { h } from "./dom.js";

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {string|Array<Array<*>>} source The URL of a list in the API, or rows that begin with a header.
 * @param {string} name
 * @returns {Promise<void>}
 */
export async function saveCsv(source, name) {
  if (typeof source === "string") {
    save(await (await request(withQuery(source, { format: "csv" }))).blob(), `${name}.csv`);
    return;
  }
  const { d3 } = await import("../charts/d3.js");
  // As in the API's CSV, an apostrophe keeps a spreadsheet from taking text for a formula.
  const guarded = (cell) => (typeof cell === "string" && /^[=+\-@'\t\r]/.test(cell) ? `'${cell}` : cell);
  const text = d3.csvFormatRows(source.map((row) => row.map(guarded)));
  save(new Blob([text, "\n"], { type: "text/csv" }), `${name}.csv`);
}
