// The buttons at the top of every page.
import { curlOf } from "../lib/curl.js";
import { h } from "../lib/dom.js";
import { command } from "./command.js";
import { button, iconButton } from "./controls.js";
import { openDialog } from "./dialog.js";
import { askForKey, storedKey } from "./key.js";

const THEME_SLOT = "kindred-theme";

function showCalls(view) {
  const commands = [...view.calls.values()].map((call) => command(curlOf(call)));
  openDialog(
    "wide",
    "The calls behind this view",
    h("div.stack", h("p.hint", "The dashboard uses only the public API. Click a command to select it."), commands),
  );
}

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = localStorage.getItem(THEME_SLOT) || (system.matches ? "dark" : "light");
  };
  system.addEventListener("change", apply);
  apply();
  return iconButton("theme", "Switch between light and dark", () => {
    // Switching back to what the system has means following the system again.
    if ((root.dataset.theme === "dark") !== system.matches) localStorage.removeItem(THEME_SLOT);
    else localStorage.setItem(THEME_SLOT, system.matches ? "light" : "dark");
    apply();
  });
}

function keyButton(reload) {
  const element = iconButton("key", "Use another key", async () => (await askForKey(false)) && reload());
  const update = () => element.toggleAttribute("hidden", !storedKey());
  document.body.addEventListener("keychange", update);
  update();
  return element;
}

/**
 * @param {function(): import("../lib/view.js").View} currentView
 * @param {function(): void} reload
 * @returns {HTMLElement[]}
 */
export function toolbar(currentView, reload) {
  return [
    button("curl", () => showCalls(currentView()), { symbol: "code", kind: "quiet" }),
    keyButton(reload),
    themeButton(),
  ];
}
