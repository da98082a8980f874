// The server's styled text and messages, as elements.

/** @import { Message, Plan, Span, Table } from "./types.js" */

import { make } from "./dom.js";

/**
 * @param {Span[]} spans
 * @param {Plan} plan
 */
export function styled(spans, plan) {
  return spans.map((span) => {
    if (typeof span === "string") {
      return span;
    }
    if (span.seat !== undefined) {
      return make("b", { class: "name", "data-ink": plan.players[span.seat]?.ink ?? null }, span.text);
    }
    return make("span", { class: span.style ?? null }, span.text);
  });
}

/**
 * @param {Message} message
 * @param {Plan} plan
 */
export function showMessage(message, plan) {
  if (message.kind === "table") {
    return showTable(message, plan);
  }
  return make("p", { class: message.kind }, ...styled(message.text, plan));
}

/**
 * @param {Table} table
 * @param {Plan} plan
 */
function showTable({ numeric, rows }, plan) {
  const showRow = (/** @type {Span[][]} */ cells) => {
    const kindOf = (/** @type {number} */ column) => (numeric[column] ? "numeric" : null);
    return make("tr", {}, ...cells.map((cell, column) => make("td", { class: kindOf(column) }, ...styled(cell, plan))));
  };
  return make("table", {}, ...rows.map(showRow));
}

/**
 * A bar for long work.
 * @param {number} done From 0 to 1.
 * @param {string} label
 */
export function progress(done, label) {
  const bar = make("progress", { max: 1, value: done, "aria-label": label });
  return make("div", { class: "progress" }, bar, make("span", {}, `${Math.round(100 * done)}%`));
}
