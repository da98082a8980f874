// The small things on the board. Each tells by a letter, a number or a shape what its colour tells.

/** @import { Choice, Estate, Plan } from "./types.js" */

import { draw, make } from "./dom.js";
import { icon } from "./icons.js";

const PAWN_OUTLINE =
  "M12 1.2a4.6 4.6 0 0 1 3 8.1c4.6 2.2 7.6 9 7.6 16.2q0 3.3-3.3 3.3H4.7q-3.3 0-3.3-3.3c0-7.2 3-14 7.6-16.2a4.6 4.6 0 0 1 3-8.1z";
const GROUP_COLOURS = 12;
/** More houses than this are drawn as one tower. */
const MOST_HOUSES = 4;

/**
 * The letter that stands for a player. If two would share one, all go by their seats' numbers.
 * @param {Plan} plan
 * @param {number} seat
 */
export function markOf(plan, seat) {
  const initials = plan.players.map(({ name }) => [...name][0].toUpperCase());
  return new Set(initials).size === initials.length ? initials[seat] : String(seat + 1);
}

/**
 * @param {Plan} plan
 * @param {number} seat
 */
export function pawn(plan, seat) {
  const attributes = { class: "pawn", viewBox: "0 0 24 30", "data-ink": plan.players[seat].ink, "aria-hidden": "true" };
  const letter = draw("text", { x: 12, y: 25.5 }, markOf(plan, seat));
  return draw("svg", attributes, draw("path", { d: PAWN_OUTLINE }), letter);
}

/**
 * An owner's letter with the entry fee.
 * @param {Plan} plan
 * @param {number} seat
 * @param {string} fee
 */
export function ownerTag(plan, seat, fee) {
  const letter = make("b", {}, markOf(plan, seat));
  return make("span", { class: "owner", "data-ink": plan.players[seat].ink }, letter, make("span", {}, fee));
}

/**
 * The attribute that gives an element its group's colour.
 * @param {Estate["group"]} group
 */
export function groupColour(group) {
  return { "data-group": group && group.number % GROUP_COLOURS };
}

/** @param {NonNullable<Estate["group"]>} group */
export function groupChip(group) {
  return make("span", { class: "group-chip", ...groupColour(group) }, String(group.number + 1));
}

/**
 * The pawn of the player that a choice names, or the chip of its object's group.
 * @param {Plan} plan
 * @param {Choice} choice
 */
export function signOf(plan, { object, player }) {
  if (player !== null) {
    return pawn(plan, player);
  }
  const group = object === null ? null : plan.objects[object].group;
  return group && groupChip(group);
}

/**
 * A small square shows only the first house, and the count.
 * @param {number} count
 */
export function houses(count) {
  const icons = count > MOST_HOUSES ? [icon("tower")] : Array.from({ length: count }, () => icon("house"));
  const number = make("span", { class: count > MOST_HOUSES ? null : "house-count" }, String(count));
  return make("span", { class: "houses" }, ...icons, number);
}

/**
 * In a rule's label, each `^` is a house, as it is at the prompt.
 * @param {string} label
 */
export function readLabel(label) {
  const parts = label.split(", ");
  const isRoofs = (/** @type {string} */ part) => /^\^+$/.test(part);
  return {
    houseCount: parts.filter(isRoofs).join("").length,
    text: parts.filter((part) => !isRoofs(part)).join(", "),
  };
}

/**
 * @param {number} sum
 */
export function money(sum) {
  return `${sum < 0 ? "−" : ""}€${Math.abs(sum)}`;
}
