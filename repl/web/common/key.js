// The key to the signs on the board.

/** @import { Plan } from "./types.js" */

import { make } from "./dom.js";
import { groupChip, houses, money, ownerTag, pawn } from "./pieces.js";
import { words } from "./words.js";

/**
 * @param {Plan} plan
 * @param {[Node, string][]} more Further signs, each with its meaning.
 */
export function boardKey(plan, more = []) {
  const group = plan.objects.find((object) => object.group)?.group;
  /** @type {[Node | null | undefined, string][]} */
  const signs = [
    [pawn(plan, 0), words.keyPawn],
    [make("span", { class: "price" }, money(200)), words.keyPrice],
    [ownerTag(plan, 0, "50"), words.keyOwner],
    [group && groupChip(group), words.keyGroup],
    [houses(1), words.keyHouse],
    ...more,
  ];
  const entries = signs.map(([sign, meaning]) => (sign ? make("li", {}, sign, make("span", {}, meaning)) : null));
  return make("ul", { class: "key", "aria-label": words.key }, ...entries);
}
