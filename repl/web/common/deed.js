// The card that tells all about a square.

/** @import { Child } from "./dom.js" */
/** @import { Facts } from "./square.js" */
/** @import { Estate, Plan } from "./types.js" */

import { make } from "./dom.js";
import { groupChip, groupColour, houses, money } from "./pieces.js";
import { styled } from "./text.js";
import { words } from "./words.js";

/**
 * @param {Plan} plan
 * @param {Facts} facts
 * @returns {Child[]}
 */
export function deedOf(plan, facts) {
  const { name, kind, estate, label } = facts;
  const group = estate?.group ?? null;
  const rows = rowsOf(plan, facts).flatMap(([term, ...value]) => [make("dt", {}, term), make("dd", {}, ...value)]);
  return [
    make(
      "header",
      groupColour(group),
      make("h2", {}, name),
      group && make("p", {}, groupChip(group), ` ${group.name}`),
    ),
    rows.length > 0 && make("dl", {}, ...rows),
    kind === "deck" && make("p", {}, words.drawsCard),
    label !== "" && make("p", { class: "label" }, label),
    estate !== null && estate.levels.length > 0 && levelsOf(estate, facts.level),
  ];
}

/**
 * @param {Plan} plan
 * @param {Facts} facts
 * @returns {[string, ...Child[]][]}
 */
function rowsOf(plan, { kind, price, fee, owner, houseCount }) {
  switch (kind) {
    case "object": {
      const holder = owner === null ? [words.free] : styled([{ text: plan.players[owner].name, seat: owner }], plan);
      return [
        [words.price, money(price ?? 0)],
        [words.fee, houseCount > 0 && houses(houseCount), money(fee ?? 0)],
        [words.owner, ...holder],
      ];
    }
    case "toll":
      return [[words.toll, money(fee ?? 0)]];
    case "start":
      return [[words.bonus, money(plan.bonus)]];
    default:
      return [];
  }
}

/**
 * @param {Estate} estate
 * @param {number} reached
 */
function levelsOf(estate, reached) {
  const numeric = { class: "numeric" };
  const heads = make("tr", {}, make("td"), make("th", numeric, words.cost), make("th", numeric, words.feeInShort));
  const rows = estate.levels.map(({ name, cost, fee }, index) =>
    make(
      "tr",
      { "aria-current": index + 1 === reached && "true" },
      make("td", {}, name),
      make("td", numeric, money(cost)),
      make("td", numeric, money(fee)),
    ),
  );
  return make("table", {}, heads, ...rows);
}
