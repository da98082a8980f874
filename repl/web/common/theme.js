// Light and dark.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} choice "light", "dark", or anything else to follow the device. */
export function setTheme(choice) {
  const apply = () => {
    const isDark = choice === "dark" || (choice !== "light" && prefersDark.matches);
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
  };
  prefersDark.onchange = apply;
  apply();
}

/** The theme that the user has chosen at the table, or else the device's. */
export function chosenTheme() {
  return recall("theme") ?? "system";
}

/**
 * A choice that this tab has made, or else the last that any tab of this browser made.
 * @param {string} name
 */
export function recall(name) {
  try {
    return sessionStorage.getItem(name) ?? localStorage.getItem(name);
  } catch {
    return null; // The browser forbids storage.
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, value);
    localStorage.setItem(name, value);
  } catch {
    // The browser forbids storage, so the choice lasts until the page is closed.
  }
}
