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

// As in the API's CSV, an apostrophe keeps a spreadsheet from taking text for a formula. All text is quoted, which
// D3 cannot be told to do, since some spreadsheets would start a new cell at a bare semicolon or tab.
function csvCell(value) {
  return typeof value === "string" ? `"${value.replace(/^[=+\-@'\t\r]/, "'$&").replaceAll('"', '""')}"` : value;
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
  save(new Blob(source.map((row) => `${row.map(csvCell).join(",")}\n`), { type: "text/csv" }), `${name}.csv`);
}
