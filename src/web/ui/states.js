// What is shown instead of content: waiting, nothing, and trouble.
import { fill, h } from "../lib/dom.js";
import { turns } from "../lib/turns.js";
import { icon } from "./icons.js";

/**
 * @param {string} message From the API, which puts names between backticks.
 * @returns {Array<Node|string>}
 */
export function prose(message) {
  return message.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

/**
 * @param {string} title
 * @param {*} advice What to do next.
 * @param {...Node} actions
 * @returns {HTMLElement}
 */
export function empty(title, advice, ...actions) {
  return h("div.empty", h("h3", title), h("p", advice), actions);
}

/**
 * @param {string} message
 * @param {"warning"|"error"} [kind]
 * @returns {HTMLElement}
 */
export function notice(message, kind = "warning") {
  return h(`p.notice.${kind}`, { role: kind === "error" ? "alert" : null }, icon("alert"), h("span", prose(message)));
}

/**
 * @param {import("../lib/api.js").Failure} error
 * @param {function(): void} retry
 * @returns {HTMLElement}
 */
export function failure(error, retry) {
  const gone = error.status === 404;
  const action = gone
    ? h("a.button", { href: "#/" }, "Back to the start")
    : h("button.button", { type: "button", onclick: retry }, "Try again");
  return h(
    "div.failure",
    { role: "alert" },
    empty(gone ? "Not found" : "This could not be shown", prose(error.message), action),
  );
}

/**
 * An element that shows what `load` gives. On `reload()`, the old content stays until the new is ready.
 * @param {function(function(): boolean): Promise<*>} load What it gives is dropped if it has been overtaken. Before
 *     changing anything else after a wait, it must ask its argument whether it is still the latest.
 * @returns {HTMLElement & {reload: function(): Promise<void>}}
 */
export function region(load) {
  const element = h("div.region", h("div.skeleton", { role: "status" }, "Loading…"));
  const takeTurn = turns();
  const reload = async () => {
    const isLatest = takeTurn();
    element.setAttribute("aria-busy", "true");
    const content = await load(isLatest).catch((error) =>
      error.name === "AbortError" ? [...element.childNodes] : failure(error, reload),
    );
    if (!isLatest()) return;
    fill(element, content);
    element.setAttribute("aria-busy", "false");
  };
  // Later, so that `load` may use what its caller has yet to declare.
  queueMicrotask(reload);
  return Object.assign(element, { reload });
}

/**
 * A passing message.
 * @param {string} message
 * @param {HTMLElement} [action] A button, for which it stays longer.
 */
export function toast(message, action) {
  const element = h("div.toast", { role: "alert" }, prose(message), action);
  for (const old of document.querySelectorAll(".toast")) old.remove();
  // A modal dialog covers all that is outside it.
  ([...document.querySelectorAll("dialog[open]")].pop() || document.body).append(element);
  setTimeout(() => element.remove(), action ? 20000 : 7000);
}

/**
 * A listener that does `work` once at a time, and says so if it fails.
 * @param {function(Event): *} work
 * @param {function(string): void} [complain]
 * @returns {function(Event): Promise<void>}
 */
export function attempt(work, complain = toast) {
  return async (event) => {
    const control = /** @type {Element} */ (event.currentTarget);
    event.preventDefault();
    if (control.classList.contains("working")) return;
    control.classList.add("working");
    try {
      await work(event);
    } catch (error) {
      if (error.name !== "AbortError") complain(error.message);
    } finally {
      control.classList.remove("working");
    }
  };
}
