import { fill, h } from "../lib/dom.js";
import { button, iconButton } from "./controls.js";
import { attempt, notice } from "./states.js";

/**
 * Opens a modal dialog, which goes when it is closed or the address changes.
 * @param {"box"|"wide"|"sheet"|"menu"} shape
 * @param {string} title
 * @param {...*} content
 * @returns {HTMLDialogElement}
 */
export function openDialog(shape, title, ...content) {
  const close = () => dialog.close();
  const dialog = h(
    `dialog.${shape}`,
    {
      "aria-label": title,
      // A box holds what was typed, or is shown only once, so a stray click does not close it.
      onmousedown: (event) => shape !== "box" && event.target === dialog && close(),
      onclose: () => {
        removeEventListener("hashchange", close);
        dialog.remove();
      },
    },
    h("header", h("h2", { dir: "auto" }, title), iconButton("close", "Close", close)),
    h("div.body", content),
  );
  addEventListener("hashchange", close);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A form in a dialog. If `submit` fails, the dialog stays and says why.
 * @param {{title: string, verb: string, danger?: boolean, submit: function(): *}} options
 * @param {...*} content
 * @returns {Promise<boolean>} Whether it was submitted.
 */
export function ask({ title, verb, danger, submit }, ...content) {
  const trouble = h("div.contents");
  const onsubmit = attempt(
    async () => {
      await submit();
      dialog.close("done");
    },
    (message) => fill(trouble, notice(message, "error")),
  );
  const buttons = h(
    "div.row.end",
    button("Cancel", () => dialog.close()),
    h(`button.button.${danger ? "danger" : "primary"}`, verb),
  );
  const form = h("form.stack", { onsubmit }, content, h("div.foot", trouble, buttons));
  const dialog = openDialog("box", title, form);
  /** @type {HTMLElement} */ (form.elements[0]).focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")));
}

/**
 * A list of actions by the button that was pressed. As a dialog, it outlasts a live update of that button's row.
 * @param {Element} anchor
 * @param {string} title
 * @param {Array<false|{label: string, symbol: import("./icons.js").Icon, work: function(): *}>} actions
 */
export function openMenu(anchor, title, actions) {
  const choice = ({ label, symbol, work }) => {
    const choose = () => {
      dialog.close();
      return work();
    };
    return button(label, choose, { symbol, kind: "quiet" });
  };
  const dialog = openDialog("menu", title, actions.map((action) => action && choice(action)));
  const { right, bottom } = anchor.getBoundingClientRect();
  dialog.style.left = `${Math.max(8, right - dialog.offsetWidth)}px`;
  dialog.style.top = `${Math.min(bottom, innerHeight - dialog.offsetHeight - 8)}px`;
}
