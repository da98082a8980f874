// The Eurobank: the small track of prizes in the middle of the board.

/** @import { Placement, Plan } from "./types.js" */

import { fill, make } from "./dom.js";
import { pawn } from "./pieces.js";
import { words } from "./words.js";

/** The track is folded into rows of about this many squares. */
const ROW_LENGTH = 8;

export class EurobankView {
  /** @param {Plan} plan */
  constructor(plan) {
    const count = plan.eurobank.length;
    this.plan = plan;
    this.stands = plan.eurobank.map(() => make("span", { class: "stand" }));
    this.cells = plan.eurobank.map((prize, index) =>
      make("li", { class: prize > 0 && "prize" }, make("span", {}, prize > 0 && String(prize)), this.stands[index]),
    );
    const track = make("ol", {}, ...this.cells);
    track.style.setProperty("--row-length", String(Math.min(count, count > 32 ? 2 * ROW_LENGTH : ROW_LENGTH)));
    track.classList.toggle("short", count <= 2 * ROW_LENGTH);
    this.element = make("section", { class: "eurobank", hidden: count === 0 }, make("h2", {}, words.eurobank), track);
  }

  /** @param {Placement} placement */
  show(placement) {
    const { plan } = this;
    const seats = [...plan.players.keys()].filter((seat) => placement.squares[seat] !== null);
    this.stands.forEach((stand, index) => {
      const here = seats.filter((seat) => placement.eurobank[seat] === index);
      fill(stand, ...here.map((seat) => pawn(plan, seat)));
      const names = here.map((seat) => plan.players[seat].name);
      this.cells[index].setAttribute("aria-label", [plan.eurobank[index], ...names].join(", "));
    });
  }
}
