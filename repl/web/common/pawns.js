// The pawns, in a layer above the squares, so that they can glide from one to the next.

/** @import { Cell, Ring } from "./ring.js" */
/** @import { SquareView } from "./square.js" */
/** @import { Plan } from "./types.js" */

import { animate, make } from "./dom.js";
import { pawn } from "./pieces.js";
import { hasRoomForPawns } from "./ring.js";

/** The distance between pawns that share a square, in ems. */
const SPACING = 1.1;

export class PawnLayer {
  /**
   * @param {Plan} plan
   * @param {SquareView[]} squares
   */
  constructor(plan, squares) {
    this.squares = squares;
    this.pawns = plan.players.map((_, seat) => make("div", { class: "on-board" }, pawn(plan, seat)));
    this.element = make("div", { class: "pawns" }, ...this.pawns);
    /** @type {(number | null)[]} By seat: the square that its pawn is shown on. */
    this.places = plan.players.map(() => null);
    /** @type {{ring: Ring, cells: Cell[]} | null} */
    this.layout = null;
  }

  /**
   * @param {(number | null)[]} places
   * @param {number} duration Of the glide, in milliseconds.
   */
  place(places, duration = 0) {
    this.places = places;
    this.element.style.setProperty("--glide", `${duration}ms`);
    this.pawns.forEach((element, seat) => {
      const square = places[seat];
      element.hidden = square === null || this.layout === null;
      if (square !== null && this.layout) {
        const company = [...places.keys()].filter((other) => places[other] === square);
        const { x, y } = this.spot(this.layout, square, company.indexOf(seat), company.length);
        element.style.transform = `translate(${x}px, ${y}px)`;
        element.dataset.square = String(square);
      }
    });
  }

  /**
   * @param {number} seat
   * @param {number} square
   * @param {number} duration In milliseconds.
   */
  hop(seat, square, duration) {
    const places = [...this.places];
    places[seat] = square;
    this.place(places, duration);
    const arc = [{ transform: "none" }, { transform: "translateY(-35%) scale(1.2)" }, { transform: "none" }];
    animate(this.pawns[seat].children[0], arc, duration);
  }

  /**
   * The middle of one of the `count` pawns on a square.
   * @param {{ring: Ring, cells: Cell[]}} layout
   * @param {number} square
   * @param {number} rank
   * @param {number} count
   */
  spot({ ring, cells }, square, rank, count) {
    const { element, stand } = this.squares[square];
    const em = ring.fontSize;
    const left = element.offsetLeft;
    const top = element.offsetTop;
    const right = left + element.offsetWidth;
    const bottom = top + element.offsetHeight;
    const inRow = (left + right) / 2 + (rank - (count - 1) / 2) * SPACING * em;
    const { column, row } = cells[square];
    const isAtAnEnd = row === 0 || row === ring.rows - 1;
    const isInACorner = isAtAnEnd && (column === 0 || column === ring.columns - 1);
    if (hasRoomForPawns(ring)) {
      return { x: inRow, y: top + stand.offsetTop + stand.offsetHeight / 2 };
    }
    if (isInACorner) {
      return { x: right - (0.9 + rank * SPACING) * em, y: bottom - 0.9 * em };
    }
    if (isAtAnEnd) {
      return { x: inRow, y: row === 0 ? bottom + 0.8 * em : top - 0.9 * em };
    }
    const outwards = (0.5 + rank * SPACING) * em;
    return { x: column === 0 ? right + outwards : left - outwards, y: (top + bottom) / 2 };
  }
}
