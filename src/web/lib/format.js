// Numbers and times as the reader's locale writes them. A missing value is a dash.

// Made when first used: loading the locale's data would otherwise hold up the page's first request.
function formatter(create, convert = (value) => value) {
  let format = null;
  return (value) => {
    if (value === null || value === undefined) return "–";
    format = format || create();
    return format.format(convert(value));
  };
}

const dateOf = (value) => new Date(value);
const numbers = (options) => formatter(() => new Intl.NumberFormat(undefined, options));
const times = (options) => formatter(() => new Intl.DateTimeFormat(undefined, options), dateOf);
const significant = numbers({ maximumSignificantDigits: 3 });

/** @type {function(?number): string} */
export const count = numbers({ maximumFractionDigits: 0 });
/** @type {function(?number): string} */
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 4 });
/** @type {function(?number): string} */
export const percent = numbers({ style: "percent", maximumSignificantDigits: 2 });
/** @type {function(?number): string} */
export const wholePercent = numbers({ style: "percent" });
/** @type {function(?number): string} */
export const score = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
/** @type {function(?number): string} */
export const signed = numbers({ signDisplay: "exceptZero", minimumFractionDigits: 1, maximumFractionDigits: 1 });
/** @type {function(?(string|number|Date)): string} */
export const day = times({ month: "short", day: "numeric" });
/** @type {function(?(string|number|Date)): string} */
export const clock = times({ hour: "numeric", minute: "2-digit" });
/** @type {function(?(string|number|Date)): string} */
export const moment = times({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
/** @type {function(?(string|number|Date)): string} */
export const fullMoment = times({ dateStyle: "medium", timeStyle: "short" });

/** @returns {string} The reader's, as in "Europe/Oslo". */
export function timeZone() {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/**
 * @param {number} time
 * @returns {string} As an input holds it, such as "2024-03-10T17:58".
 */
export function localMinute(time) {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60000);
  return String(shifted.toJSON()).slice(0, 16);
}

/**
 * @param {?number} value
 * @returns {string} Three significant digits, or every whole one.
 */
export function figure(value) {
  return Math.abs(value) >= 1000 ? count(value) : significant(value);
}

/**
 * @param {number} amount
 * @param {string} noun
 * @returns {string} As in "1 theme" or "1,200 themes".
 */
export function plural(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * @param {string} name As in "max_iterations".
 * @returns {string} As in "Max iterations".
 */
export function sentence(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/_/g, " ");
}

/**
 * @param {string} text
 * @param {number} most Characters.
 * @returns {string}
 */
export function clip(text, most) {
  const characters = [...text.slice(0, 2 * most + 2)];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * @param {...*} parts The empty ones are left out.
 * @returns {string} As in "900 documents · 12 unassigned".
 */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {?Object<string, number>} counts A document's term counts.
 * @param {string[]} leaders Terms to put before the others.
 * @returns {string} Such as "bag ×2, lost", the commonest first.
 */
export function countsText(counts, leaders = []) {
  const leads = (term) => Number(leaders.includes(term));
  return Object.entries(counts || {})
    .sort((a, b) => leads(b[0]) - leads(a[0]) || b[1] - a[1])
    .map(([term, amount]) => (amount === 1 ? term : `${term} ×${amount}`))
    .join(", ");
}

const MILLISECONDS = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const UNITS = [
  { unit: "d", noun: "day", least: 2 },
  { unit: "h", noun: "hour", least: 1 },
  { unit: "m", noun: "minute", least: 1 },
  { unit: "s", noun: "second", least: 0 },
];

/**
 * @param {string} text A duration as the API writes it, such as "7d".
 * @returns {number}
 */
export function millisecondsOf(text) {
  return parseFloat(text) * MILLISECONDS[/[a-z]+$/.exec(text)[0]];
}

/**
 * @param {string} text As the API writes it.
 * @returns {string} Such as "1 hour" or "7 days".
 */
export function duration(text) {
  const length = millisecondsOf(text);
  const { unit, noun } = UNITS.find((one) => length >= one.least * MILLISECONDS[one.unit]);
  const amount = Math.round((10 * length) / MILLISECONDS[unit]) / 10;
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * @param {string} text A duration as the API writes it.
 * @returns {string} Words to follow "last", such as "hour" or "7 days".
 */
export function span(text) {
  return duration(text).replace(/^1 /, "");
}

/**
 * @param {Object<string, *>} fields A document's.
 * @param {string} name
 * @returns {string} Empty if it has no such field, even one called "constructor".
 */
export function fieldText(fields, name) {
  const value = Object.hasOwn(fields, name) ? fields[name] : null;
  if (value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
