// What is shown over the game: a dialog, a passing notice, or a banner.

/** @import { Child } from "../common/dom.js" */

import { Refusal } from "../common/api.js";
import { button, byId, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { capitalised, words } from "../common/words.js";

const TOAST_MS = 5000;
const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
let toastTimer = 0;

// A click on the dialog itself is on its backdrop, since its content fills it.
dialog.addEventListener("click", (event) => {
  if (event.target === dialog) {
    closeDialog();
  }
});

/**
 * @param {string} title
 * @param {Child[] | Promise<Child[]>} content
 */
export async function openDialog(title, content) {
  const body = make("div", { class: "dialog-body", tabindex: 0 }, make("p", { class: "faint" }, words.thinking));
  const close = button({ class: "quiet", "aria-label": words.close }, closeDialog, icon("close"));
  fill(dialog, make("header", {}, make("h2", { id: "dialog-title" }, title), close), body);
  dialog.showModal();
  try {
    fill(body, ...(await content));
  } catch (error) {
    fill(body, make("p", {}, reasonFor(error)));
  }
}

export function closeDialog() {
  dialog.close();
}

/** @param {string} text */
export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MS);
}

/** @param {string | null} text It stays until it is replaced. */
export function banner(text) {
  const element = byId("banner");
  element.hidden = text === null;
  if (element.textContent !== (text ?? "")) {
    element.textContent = text;
  }
}

/**
 * Why a request failed, in words.
 * @param {unknown} error
 */
export function reasonFor(error) {
  return error instanceof Refusal ? capitalised(error.message) : words.noAnswer;
}
