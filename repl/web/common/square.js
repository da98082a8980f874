// One square of the board.

/** @import { Placement, Plan, Terms } from "./types.js" */

import { animate, fill, make } from "./dom.js";
import { icon } from "./icons.js";
import { groupChip, groupColour, houses, money, ownerTag, readLabel } from "./pieces.js";
import { format, listed, words } from "./words.js";

/**
 * All that is known of a square now.
 * @param {Plan} plan
 * @param {number} index
 * @param {Placement} placement
 * @param {Terms} terms
 */
export function factsOf(plan, index, placement, terms) {
  const { name, kind, object } = plan.squares[index];
  const label = readLabel(object === null ? "" : terms.labels[object]);
  const level = object === null ? 0 : placement.levels[object];
  return {
    name,
    kind,
    estate: object === null ? null : plan.objects[object],
    price: object === null ? null : terms.prices[object],
    fee: terms.fees[index],
    owner: object === null ? null : placement.owners[object],
    level,
    houseCount: level + label.houseCount,
    label: label.text,
    visitors: plan.players.filter((_, seat) => placement.squares[seat] === index).map((player) => player.name),
  };
}

/** @typedef {ReturnType<typeof factsOf>} Facts */

export class SquareView {
  /**
   * @param {Plan} plan
   * @param {number} index
   */
  constructor(plan, index) {
    const { name, kind, object, home } = plan.squares[index];
    const group = object === null ? null : plan.objects[object].group;
    this.plan = plan;
    this.index = index;
    /** The facts that are shown, as JSON. */
    this.shown = "";
    /** @type {number | null | undefined} */
    this.owner = undefined;
    /** Where pawns stand. */
    this.stand = make("span", { class: "stand" }, kind !== "object" && icon(kind));
    this.band = make("span", { class: "band" });
    this.terms = make("span", { class: "terms" });
    this.element = make(
      "button",
      {
        type: "button",
        class: `square ${kind}`,
        tabindex: index === 0 ? 0 : -1,
        "data-ink": home === null ? null : plan.players[home].ink,
        ...groupColour(group),
      },
      kind === "object" && this.band,
      make("span", { class: "title" }, name),
      this.stand,
      this.terms,
    );
  }

  /**
   * @param {Placement} placement
   * @param {Terms} terms
   */
  show(placement, terms) {
    const facts = factsOf(this.plan, this.index, placement, terms);
    const json = JSON.stringify(facts);
    if (json === this.shown) {
      return;
    }
    this.shown = json;
    this.element.classList.toggle("visited", facts.visitors.length > 0);
    this.element.setAttribute("aria-label", this.describe(facts));
    if (facts.estate) {
      this.showObject(facts, facts.estate.group);
    } else {
      fill(this.terms, facts.kind !== "object" && icon(facts.kind), facts.fee !== null && money(-facts.fee));
    }
  }

  /**
   * @param {Facts} facts
   * @param {import("./types.js").Estate["group"]} group
   */
  showObject({ owner, price, fee, houseCount, label }, group) {
    const { element, plan } = this;
    element.classList.toggle("owned", owner !== null);
    element.dataset.ink = owner === null ? "" : plan.players[owner].ink;
    if (this.owner !== undefined && this.owner !== owner) {
      animate(element, [{ transform: "scale(1.18)", zIndex: 2 }, { transform: "none" }], 450);
    }
    this.owner = owner;

    // The band has room for one thing beside the group's number.
    const caption = label !== "" && make("i", { class: "label" }, label);
    const groupName = group && make("span", { class: "group-name" }, group.name);
    fill(this.band, group && groupChip(group), houseCount > 0 ? houses(houseCount) : caption || groupName);
    fill(this.stand, houseCount > 0 && caption);
    fill(
      this.terms,
      group && groupChip(group),
      owner === null ? make("span", { class: "price" }, money(price ?? 0)) : ownerTag(plan, owner, String(fee)),
      houseCount > 0 && houses(houseCount),
      label !== "" && make("i", { class: "label" }, label),
    );
  }

  /**
   * The square in words, for a screen reader.
   * @param {Facts} facts
   */
  describe({ name, estate, price, fee, owner, houseCount, label, visitors }) {
    const parts = [
      name,
      estate?.group && `${words.group} ${estate.group.name}`,
      price !== null && `${words.price} ${price}`,
      fee !== null && `${estate ? words.fee : words.toll} ${fee}`,
      owner !== null && `${words.owner} ${this.plan.players[owner].name}`,
      houseCount > 0 && `${words.keyHouse}: ${houseCount}`,
      label,
      visitors.length > 0 && format(words.standingHere, { players: listed(visitors) }),
    ];
    return parts.filter(Boolean).join(", ");
  }
}
