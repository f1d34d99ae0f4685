import { millisecondsOf } from "../../lib/format.js";

function pickTime(pick, ...times) {
  const given = times.filter(Boolean).map((time) => new Date(Number(time) || time).getTime());
  return given.length ? pick(...given) : null;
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
    ...Object.fromEntries(Object.entries(own.where || {}).map(([name, values]) => [`where.${name}`, values])),
    ...chosen,
    from: pickTime(Math.max, own.from, chosen.from, windowed && Date.parse(model.as_of) - millisecondsOf(model.window)),
    to: pickTime(Math.min, own.to, chosen.to),
    q: [own.q, chosen.q].filter(Boolean).join(" "),
  };
}
