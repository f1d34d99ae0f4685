// Asks for a report's period, and opens or saves it.
import { addressOf, request, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { save } from "../lib/download.js";
import { localMinute, timeZone } from "../lib/format.js";
import { button, field, select } from "./controls.js";
import { ask } from "./dialog.js";
import { scopeOf } from "./document-list.js";
import { storedKey } from "./key.js";
import { SENTIMENT } from "./sentiment.js";

const EXTENSIONS = { html: "html", markdown: "md" };
const FORMS = [
  ["open", "A page, in a new tab"],
  ["html", "A page to keep or send"],
  ["markdown", "Markdown"],
];

function dayInput(time) {
  return h("input", { type: "date", value: time ? localMinute(time).slice(0, 10) : null });
}

// In the reader's time zone.
function midnight({ value }, daysLater) {
  const start = new Date(`${value}T00:00`);
  return value ? start.setDate(start.getDate() + daysLater) : null;
}

function askForReport({ view, base, corpus, fields, filter }) {
  const { from, to, ...rest } = filter();
  const [first, last] = [dayInput(from), dayInput(to && to - 1)];
  const groups = fields.filter(({ name, type }) => type !== "number" && name !== SENTIMENT).map(({ name }) => name);
  const by = select([["", "Nothing"], ...groups]);
  // A new tab cannot be given the key.
  const form = select(FORMS.slice(storedKey() ? 1 : 0));
  const submit = async () => {
    const format = form.value === "open" ? "html" : form.value;
    const period = { from: midnight(first, 0), to: midnight(last, 1), tz: timeZone() };
    if (period.to && period.from >= period.to) throw new Error("The first day is after the last.");
    const url = withQuery(`${base}/report`, { ...rest, ...period, by: by.value, sentiment: SENTIMENT, format });
    view.note({ method: "GET", url });
    if (form.value === "open") window.open(addressOf(url), "_blank", "noopener");
    else save(await (await request(url)).blob(), `${corpus.name} report.${EXTENSIONS[format]}`);
  };
  return ask(
    { title: "Report", verb: "Make the report", submit },
    h("p.hint", "Themes by complaints, against the period before. Leave the days empty for the latest."),
    corpus.with_timestamp > 0 && h("div.pair", field("First day", first), field("Last day", last)),
    scopeOf(rest),
    groups.length > 0 && field("Compare by", by, "Gives each theme's rate for each brand, country or the like."),
    field("As", form),
  );
}

/**
 * @param {import("../views/model/subject.js").Subject} subject
 * @returns {HTMLElement|false} False if there are no texts to report on.
 */
export function reportButton(subject) {
  return subject.corpus.with_text > 0 && button("Report", () => askForReport(subject), { symbol: "report" });
}
