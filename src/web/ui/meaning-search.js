// Search by meaning and "More like this", in a sheet at the side of the page.
import { path, withQuery } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { plural, score } from "../lib/format.js";
import { button } from "./controls.js";
import { openDialog } from "./dialog.js";
import { chooserOf, documentRow, documentSummary, scopeOf } from "./document-list.js";
import { encodingNote } from "./encoders.js";
import { csvButton } from "./layout.js";
import { pageInto } from "./paging.js";
import { attempt, empty, region, toast } from "./states.js";

/**
 * @typedef {object} Searchable A corpus's page, or a model's or monitor's.
 * @property {import("../lib/view.js").View} view
 * @property {object} corpus
 * @property {string[]} encoders The names of those that are loaded.
 * @property {function(): object} corpusFilter The query that narrows the corpus to what the page is about.
 * @property {function(string): *} [searchActions] Buttons for what a monitor can make of a search for this meaning.
 * @property {function(function(): Promise<*>): import("./document-list.js").Chooser} [chooser] A monitor's.
 */

const TITLE = "Search by meaning";

function isComparable({ encoders }, { text, vector }) {
  return Boolean(vector || (text && encoders.length));
}

function linkButton(work) {
  return h("button.link.like", { type: "button", onclick: attempt(work) }, "More like this");
}

class SearchSheet {
  constructor(subject) {
    this.subject = subject;
    this.filter = subject.corpusFilter();
    this.input = h("input", {
      type: "search",
      dir: "auto",
      required: true,
      "aria-label": "What to search for",
      placeholder: "Describe it in your own words",
    });
    const onsubmit = attempt(() => this.search({ text: this.input.value.trim() }));
    this.body = h("div.stack");
    const form = h("form.row.query", { onsubmit }, this.input, h("button.button.primary", "Search"));
    const content = h("div.stack", subject.encoders.length > 0 && form, scopeOf(this.filter), this.body);
    this.dialog = openDialog("sheet", TITLE, content);
    this.dialog.addEventListener("close", () => subject.view.remember({ meaning: null, like: null }));
  }

  /** @param {{text?: string, like?: object}} sought Words, or a document. */
  search({ text = "", like }) {
    const { view, corpus, searchActions } = this.subject;
    this.input.value = text;
    view.remember({ meaning: text, like: like && like.id });
    if (!text && !like) {
      fill(this.body, h("p.hint", `Finds the documents of ${corpus.name} that are about it, whatever words they use.`));
      this.input.focus();
      return;
    }
    const url = withQuery(path`/v1/corpora/${corpus.name}/search`, { ...this.filter, text, like: like && like.id });
    const results = region(() => this.results(url, results.reload));
    fill(results.firstElementChild, "Searching… The first time can take a minute.");
    const liked = like && h("blockquote.liked", h("p.hint", "More like"), documentSummary(like, 280)[0]);
    fill(this.body, liked, text && searchActions && h("div.row", searchActions(text)), results);
    this.dialog.querySelector(".body").scrollTop = 0;
    // The button that was pressed has gone with the last results.
    if (like) this.dialog.querySelector("button").focus();
  }

  row(item, box) {
    const like = isComparable(this.subject, item) && linkButton(() => this.search({ like: item }));
    return documentRow(item, box, h("span.score", "Score ", h("b", score(item.score))), like);
  }

  async results(url, reload) {
    const { view } = this.subject;
    const list = h("ul.documents");
    const page = { searched: 0, pending: 0, job: "" };
    const { box, bar } = chooserOf(this.subject, reload);
    const rowOf = (item) => this.row(item, box(item));
    const more = await pageInto(view, url, list, rowOf, (latest) => Object.assign(page, latest));
    const note = page.pending > 0 && encodingNote(view, page, reload);
    if (!more) return [note, empty("Nothing to compare", "Try a wider time range or fewer filters.")];
    const coverage = h("p.hint", `${plural(page.searched, "document")}, closest first. Scores go up to 1.`);
    const summary = h("div.row.summary", coverage, csvButton(TITLE, () => url));
    // While documents are being encoded their ranks move, so a second page would repeat some.
    return h("div.stack", note, summary, list, !note && more, bar);
  }
}

/**
 * @param {Searchable} subject
 * @returns {HTMLElement|false} False if no encoder is loaded.
 */
export function meaningButton(subject) {
  return subject.encoders.length > 0 && button(TITLE, () => new SearchSheet(subject).search({}), { symbol: "search" });
}

/**
 * @param {Searchable} subject
 * @param {object} item A document from the API.
 * @returns {HTMLElement|false} False if there is nothing to compare it by.
 */
export function likeButton(subject, item) {
  return isComparable(subject, item) && linkButton(() => new SearchSheet(subject).search({ like: item }));
}

/**
 * Opens the search that a shared address names, if any.
 * @param {Searchable} subject
 */
export function reopenSearch(subject) {
  const { view, corpus } = subject;
  const [text, id] = [view.query.get("meaning"), view.query.get("like")];
  if (text) new SearchSheet(subject).search({ text });
  else if (id)
    view.get(path`/v1/corpora/${corpus.name}/documents/${id}`).then(
      (like) => new SearchSheet(subject).search({ like }),
      (error) => view.signal.aborted || toast(error.message),
    );
}
