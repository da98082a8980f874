// The two dice.

/** @import { Plan, Throw } from "./types.js" */

import { animate, draw, fill, make } from "./dom.js";
import { format, words } from "./words.js";

/** The pips of each face, by their places in a grid of three by three. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/**
 * A die of more than six sides shows a numeral.
 * @param {number} face 0 before the first throw.
 * @param {number} sides
 */
function die(face, sides) {
  const pip = (/** @type {number} */ place) =>
    draw("circle", { cx: 13 + 11 * (place % 3), cy: 13 + 11 * Math.floor(place / 3), r: 4.2 });
  const hasPips = sides < PIPS.length || face === 0;
  const marks = hasPips ? PIPS[face].map(pip) : [draw("text", { x: 24, y: 33 }, String(face))];
  const body = draw("rect", { x: 1, y: 1, width: 46, height: 46, rx: 10 });
  return draw("svg", { class: "die", viewBox: "0 0 48 48" }, body, ...marks);
}

export class DiceView {
  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    this.element = make("div", { class: "dice", role: "img" });
    this.show(null);
  }

  /** @param {Throw | null} thrown */
  show(thrown) {
    const { element, plan } = this;
    const [bigSides, smallSides] = plan.dice;
    fill(element, die(thrown?.big ?? 0, bigSides), die(thrown?.small ?? 0, smallSides));
    element.dataset.ink = thrown ? plan.players[thrown.seat].ink : "";
    element.setAttribute("aria-hidden", String(thrown === null));
    element.setAttribute("aria-label", thrown ? format(words.dice, thrown) : "");
  }

  /**
   * @param {Throw} thrown
   * @param {number} duration In milliseconds.
   */
  tumble(thrown, duration) {
    this.show(thrown);
    [...this.element.children].forEach((each, index) => {
      const turn = index === 0 ? -320 : 280;
      const tossed = { transform: `translateY(-70%) rotate(${turn}deg) scale(0.5)`, opacity: 0.3 };
      animate(each, [tossed, { transform: "none" }], duration);
    });
  }
}
