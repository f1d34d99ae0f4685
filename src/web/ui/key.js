// The API key, which lasts as long as the browser tab.
import { h } from "../lib/dom.js";
import { field } from "./controls.js";
import { ask } from "./dialog.js";
import { notice } from "./states.js";

const SLOT = "kindred-key";
let asking = null;

/** @returns {string} The key, or "". */
export function storedKey() {
  return sessionStorage.getItem(SLOT) || "";
}

/**
 * Calls that are refused together share one question.
 * @param {boolean} refused Whether the daemon has just turned a key down.
 * @returns {Promise<boolean>} Whether one was given.
 */
export function askForKey(refused) {
  if (asking) return asking;
  const input = h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" });
  const submit = () => {
    sessionStorage.setItem(SLOT, input.value.trim());
    document.body.dispatchEvent(new Event("keychange"));
  };
  asking = ask(
    { title: "This daemon needs a key", verb: "Continue", submit },
    refused && notice("That key was not accepted.", "error"),
    field(
      "API key",
      input,
      "Ask whoever runs Kindred for the API key, or for the read-only key. It is kept until this tab closes.",
    ),
  ).finally(() => {
    asking = null;
  });
  return asking;
}
