// The frames of a reviewed game. Each holds only what has changed, and its lines are lists of stored phrases.

/** @import { Language, Placement, Plan, Span, Terms, Throw } from "../common/types.js" */

/** @typedef {{placement: Placement, terms: Terms, dice: Throw | null, mover: number | null}} Still */
/** @typedef {[chances: number[], changes: unknown, lines: number[][]]} Frame Chances are in thousandths. */
/** @typedef {{summary: string, standIn: string | null, mistakes: [frame: number, text: string][]}} Verdict */

/**
 * @typedef {object} Review
 * @property {Language} language
 * @property {Plan} plan
 * @property {string | null} ending
 * @property {string} preface
 * @property {string[][]} accounts The heads, and a row for each seat.
 * @property {number} worst How many of each player's mistakes are listed.
 * @property {Verdict[]} verdicts By seat, with the mistakes from the worst.
 * @property {Span[]} phrases
 * @property {Frame[]} frames
 */

/**
 * A copy of `old` with `changes` laid over it. What does not change is shared.
 * @param {any} old
 * @param {unknown} changes
 */
function patched(old, changes) {
  if (typeof old !== "object" || old === null || typeof changes !== "object" || changes === null) {
    return changes;
  }
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, change] of Object.entries(changes)) {
    copy[key] = patched(old[key], change);
  }
  return copy;
}

export class Reel {
  /** @param {Review} review */
  constructor({ frames, phrases }) {
    /** @type {Still[]} By frame. */
    this.stills = [];
    for (const [, changes] of frames) {
      this.stills.push(patched(this.stills.at(-1), changes));
    }
    this.frames = frames;
    this.phrases = phrases;
    this.last = frames.length - 1;
  }

  /** @param {number} frame */
  lines(frame) {
    return this.frames[frame][2].map((line) => line.map((phrase) => this.phrases[phrase]));
  }

  /**
   * By seat, in percent.
   * @param {number} frame
   */
  chances(frame) {
    return this.frames[frame][0].map((thousandths) => thousandths / 10);
  }

  /** @param {number} frame */
  round(frame) {
    return this.stills[frame].placement.round;
  }
}

/**
 * Whether a line is a round's heading.
 * @param {Span[]} line
 */
export function isHeading(line) {
  return line.every((span) => typeof span !== "string" && span.style === "faint");
}
