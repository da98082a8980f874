// What each screen chooses for itself: its language, its look and its pace.

import { make } from "../common/dom.js";
import { chosenTheme, recall, remember, setTheme } from "../common/theme.js";
import { words } from "../common/words.js";

/** How long a screen takes over what happens, as a multiple of the usual time. */
const PACES = { slow: 1.7, normal: 1, fast: 0.45, instant: 0 };

export const settings = {
  /** With none, the screen speaks the host's language. */
  language: recall("language") ?? (navigator.language.startsWith("bg") ? "bg" : null),
  theme: chosenTheme(),
  pace: recall("pace") ?? "normal",
};

/**
 * @param {keyof typeof settings} name
 * @param {string} value
 */
export function choose(name, value) {
  settings[name] = value;
  remember(name, value);
  setTheme(settings.theme);
}

export function slowness() {
  return PACES[/** @type {keyof typeof PACES} */ (settings.pace)] ?? PACES.normal;
}

/**
 * @param {"theme" | "pace"} name
 * @param {(keyof typeof words)[]} values
 */
function radioGroup(name, values) {
  const options = values.map((value) => {
    const input = make("input", { type: "radio", name, value, checked: settings[name] === value });
    input.addEventListener("change", () => choose(name, value));
    return make("label", { class: "chip" }, input, words[value]);
  });
  return make("fieldset", {}, make("legend", {}, words[name]), make("div", { class: "chips" }, ...options));
}

export function settingsFields() {
  return [radioGroup("pace", ["slow", "normal", "fast", "instant"]), radioGroup("theme", ["system", "light", "dark"])];
}
