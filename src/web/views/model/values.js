const MOST_VALUES = 40;

/**
 * @param {Array<{counts?: Object<string, number>}>} items A breakdown, from the API.
 * @returns {Array<[string, number]>} Each value with its count in all clusters, the commonest first.
 */
export function totalsOf(items) {
  const totals = new Map();
  for (const { counts } of items) {
    for (const [value, amount] of Object.entries(counts || {})) totals.set(value, (totals.get(value) || 0) + amount);
  }
  return [...totals].sort((a, b) => b[1] - a[1]);
}

/**
 * @param {import("./subject.js").Subject} subject
 * @param {string} field
 * @returns {Promise<Array<[string, number]>>} The field's commonest values, with their counts.
 */
export async function commonValues({ view, base }, field) {
  const { items } = await view.get(`${base}/breakdown`, { field, categorical: true, limit: 10000 });
  return totalsOf(items).slice(0, MOST_VALUES);
}
