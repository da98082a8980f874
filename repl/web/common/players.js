// The players' cards: name, money, and how each stands.

/** @import { Placement, Plan, Terms } from "./types.js" */

import { animate, fill, make } from "./dom.js";
import { icon } from "./icons.js";
import { money, pawn } from "./pieces.js";
import { words } from "./words.js";

class PlayerCard {
  /**
   * @param {Plan} plan
   * @param {number} seat
   * @param {boolean} isOwn
   */
  constructor(plan, seat, isOwn) {
    const { name, ink, isBot } = plan.players[seat];
    const bot = isBot && make("span", { role: "img", "aria-label": words.bot, title: words.bot }, icon("bot"));
    /** @type {number | null} */
    this.shownCash = null;
    this.cash = make("span", { class: "cash" });
    this.change = make("span", { class: "change", "aria-hidden": "true" });
    this.details = make("span", { class: "details" });
    this.turn = make("span", { class: "turn", role: "img", "aria-label": words.toMove });
    this.element = make(
      "li",
      { "data-ink": ink },
      pawn(plan, seat),
      make("span", { class: "who" }, make("b", {}, name), bot, isOwn && make("small", {}, words.you)),
      this.cash,
      this.details,
      this.change,
      this.turn,
    );
  }

  /**
   * @param {number} cash
   * @param {boolean} showsChange
   */
  showCash(cash, showsChange) {
    const change = cash - (this.shownCash ?? cash);
    this.shownCash = cash;
    this.cash.textContent = money(cash);
    if (showsChange && change !== 0) {
      this.change.textContent = change > 0 ? `+${change}` : `−${-change}`;
      this.change.classList.toggle("loss", change < 0);
      animate(this.change, [{ opacity: 1 }, { opacity: 1, offset: 0.8 }, { opacity: 0 }], 2200);
    }
  }
}

export class PlayersView {
  /**
   * @param {Plan} plan
   * @param {HTMLElement} list
   * @param {number | null} ownSeat
   */
  constructor(plan, list, ownSeat) {
    this.cards = plan.players.map((_, seat) => new PlayerCard(plan, seat, seat === ownSeat));
    list.setAttribute("aria-label", words.players);
    fill(list, ...this.cards.map((card) => card.element));
  }

  /**
   * @param {Placement} placement
   * @param {Terms} terms
   * @param {{movers: number[], showsChange?: boolean, chances?: string[]}} extras
   */
  show(placement, terms, { movers, showsChange = false, chances }) {
    this.cards.forEach((card, seat) => {
      const isOut = placement.squares[seat] === null;
      const worth = terms.worths[seat];
      const status = terms.statuses[seat];
      card.showCash(placement.cash[seat], showsChange);
      card.element.classList.toggle("moving", movers.includes(seat));
      card.element.classList.toggle("out", isOut);
      card.turn.hidden = !movers.includes(seat);
      fill(
        card.details,
        !isOut && worth !== null && make("span", {}, `${words.worth} ${worth}`),
        chances ? make("span", { class: "chance" }, `${words.chance} ${chances[seat]}`) : null,
        status !== "" && make("span", { class: "status" }, status),
      );
    });
  }
}
