import { millisecondsOf } from "../../lib/format.js";

function pickTime(pick, ...times) {
  const given = times.filter(Boolean).map((time) => new Date(Number(time) || time).getTime());
  return given.length ? pick(...given) : null;
}

/**
 * @param {object} filter As in the body of a request.
 * @returns {object} The same as a query.
 */
export function queryOf({ where, ...rest }) {
  return { ...rest, ...Object.fromEntries(Object.entries(where || {}).map(([name, all]) => [`where.${name}`, all])) };
}

/**
 * @param {object} query A filter.
 * @returns {?object} The same for the body of a request, or null if it narrows nothing.
 */
export function bodyOf(query) {
  const body = {};
  for (const [key, value] of Object.entries(query).filter(([, given]) => given)) {
    if (key.startsWith("where.")) body.where = { ...body.where, [key.slice("where.".length)]: value };
    else body[key] = value;
  }
  return Object.keys(body).length ? body : null;
}

/**
 * A corpus knows nothing of a model's own filter or of a monitor's window, so they join the page's filter.
 * @param {import("./subject.js").Subject} subject
 * @returns {object} A query for the API.
 */
export function corpusFilterOf({ model, corpus, filter }) {
  const own = (model.model || model.spec).filter || {};
  const chosen = filter();
  // A bound would leave out the documents that have no time.
  const windowed = model.as_of && !chosen.from && !chosen.to && corpus.with_timestamp === corpus.documents;
  return {
    ...queryOf(own),
    ...chosen,
    from: pickTime(Math.max, own.from, chosen.from, windowed && Date.parse(model.as_of) - millisecondsOf(model.window)),
    to: pickTime(Math.min, own.to, chosen.to),
    q: [own.q, chosen.q].filter(Boolean).join(" "),
  };
}
