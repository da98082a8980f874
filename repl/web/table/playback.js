// Playing what has happened at a pace that one can follow. The server plays bots' moves at once, and sends them
// as beats.

/** @import { Board } from "../common/board.js" */
/** @import { PlayersView } from "../common/players.js" */
/** @import { Beat, Placement, Scene, Terms } from "../common/types.js" */
/** @import { LogView } from "./log.js" */

import { slowness } from "./settings.js";

// These are in milliseconds, at the usual pace.
const TUMBLE = 520;
const HOP = 150;
const GLIDE = 550;
const READING_AT_LEAST = 450;
const READING_A_CHARACTER = 16;
const READING_AT_MOST = 3000;
/** With this many beats waiting, each takes half its time. */
const BACKLOG_FOR_DOUBLE_SPEED = 12;
/** A pawn that goes this much further than its dice is taken there, and does not walk. */
const LONGEST_DETOUR = 4;

export class Playback {
  /**
   * @param {Board} board
   * @param {PlayersView} players
   * @param {LogView} log
   * @param {(placement: Placement) => void} showHeader
   */
  constructor(board, players, log, showHeader) {
    this.board = board;
    this.players = players;
    this.log = log;
    this.showHeader = showHeader;
    /** @type {Scene | null} The scene to catch up with. */
    this.goal = null;
    /** @type {Terms | null} Beats carry no terms, so those of the last whole scene serve meanwhile. */
    this.terms = null;
    /** @type {Beat | null} */
    this.lastBeat = null;
    this.isPlaying = false;
    this.finished = Promise.resolve();
    this.isSkipping = false;
    this.wake = () => {};
  }

  /**
   * The beats of `scene` that are still to be shown. There are none if the game has not simply gone on from
   * what is shown, as after an undo.
   * @param {Scene} scene
   */
  unseenIn(scene) {
    const last = this.lastBeat;
    if (last === null) {
      return this.terms === null ? null : scene.beats;
    }
    const isLast = (/** @type {Beat} */ beat) => beat.id === last.id && JSON.stringify(beat) === JSON.stringify(last);
    const place = scene.beats.findIndex(isLast);
    return place < 0 ? null : scene.beats.slice(place + 1);
  }

  /**
   * Resolves once the screen shows the latest scene that it was given.
   * @param {Scene} scene
   */
  catchUp(scene) {
    this.goal = scene;
    if (this.unseenIn(scene) === null) {
      this.skip();
    }
    if (!this.isPlaying) {
      this.finished = this.playAll();
    }
    return this.finished;
  }

  skip() {
    this.isSkipping = true;
    this.wake();
  }

  /**
   * Makes the next scene replace all that is shown, since the log may hold what only the last viewer may know.
   * @param {PlayersView} players
   */
  changeViewer(players) {
    this.players = players;
    this.lastBeat = null;
    this.terms = null;
  }

  /** Ends its work, before another playback takes its place. */
  stop() {
    this.goal = null;
    this.skip();
  }

  async playAll() {
    this.isPlaying = true;
    for (let scene = this.goal; scene !== null; scene = this.goal) {
      const unseen = this.unseenIn(scene);
      if (unseen === null || unseen.length === 0 || this.isSkipping || slowness() === 0) {
        this.goal = null;
        this.showAtOnce(scene, unseen);
      } else {
        await this.play(unseen[0], scene, unseen.length - 1);
      }
    }
    this.isPlaying = false;
    this.isSkipping = false;
  }

  /**
   * @param {Scene} scene
   * @param {Beat[] | null} unseen
   */
  showAtOnce(scene, unseen) {
    const { board, log } = this;
    if (unseen === null) {
      log.replace(scene.beats);
    } else {
      log.add(unseen);
    }
    this.lastBeat = scene.beats.at(-1) ?? null;
    if (unseen?.length !== 0) {
      board.dice.show(scene.beats.findLast((beat) => beat.dice)?.dice ?? null);
      this.tell(this.lastBeat);
    }
    this.terms = scene.terms;
    const movers = scene.awaited.length > 0 || scene.mover === null ? scene.awaited : [scene.mover];
    board.show(scene.placement, scene.terms);
    board.spotlight(scene.stake);
    this.players.show(scene.placement, scene.terms, { movers, showsChange: unseen !== null });
    this.showHeader(scene.placement);
  }

  /**
   * @param {Beat} beat
   * @param {Scene} scene
   * @param {number} backlog How many beats wait behind it.
   */
  async play(beat, scene, backlog) {
    const { board, players } = this;
    const scale = slowness() / (1 + backlog / BACKLOG_FOR_DOUBLE_SPEED);
    const terms = backlog === 0 ? scene.terms : (this.terms ?? scene.terms);
    const movers = actorsIn(beat);
    this.lastBeat = beat;
    board.spotlight(null);

    if (beat.dice) {
      players.show(board.shown?.placement ?? beat.placement, terms, { movers });
      this.tell(null);
      board.dice.tumble(beat.dice, scale * TUMBLE);
      await this.pause(scale * TUMBLE);
    }
    for (const [index, [seat, square]] of beat.walks.entries()) {
      const reach = index === 0 && beat.dice ? beat.dice.big + beat.dice.small + LONGEST_DETOUR : 0;
      await this.walk(seat, square, reach, scale);
    }
    if (this.goal === null) {
      return;
    }
    this.tell(beat);
    this.log.add([beat]);
    board.show(beat.placement, terms, scale * HOP);
    players.show(beat.placement, terms, { movers, showsChange: true });
    // The last beat stays on the screen, so the next question need not wait for it to be read.
    if (backlog > 0) {
      await this.pause(scale * readingTime(beat));
      this.showHeader(beat.placement);
    }
  }

  /**
   * @param {number} seat
   * @param {number} target
   * @param {number} reach The most squares that it goes one by one.
   * @param {number} scale
   */
  async walk(seat, target, reach, scale) {
    const { pawns, squares } = this.board;
    const from = pawns.places[seat] ?? target;
    const distance = (target - from + squares.length) % squares.length;
    if (distance > reach) {
      pawns.hop(seat, target, scale * GLIDE);
      return this.pause(scale * GLIDE);
    }
    for (let step = 1; step <= distance && !this.isSkipping; step++) {
      pawns.hop(seat, (from + step) % squares.length, scale * HOP);
      await this.pause(scale * HOP);
    }
  }

  /** @param {Beat | null} beat */
  tell(beat) {
    const sentences = beat?.lines.filter((line) => line.kind !== "heading") ?? [];
    this.board.tell(
      sentences.map((line) => line.text),
      beat?.card,
    );
  }

  /**
   * @param {number} duration In milliseconds.
   * @returns {Promise<void>}
   */
  pause(duration) {
    return new Promise((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, this.isSkipping ? 0 : duration);
    });
  }
}

/**
 * Whoever throws in a beat, or else the first player that it names.
 * @param {Beat} beat
 */
function actorsIn(beat) {
  const named = beat.lines
    .flatMap((line) => line.text)
    .map((span) => (typeof span === "string" ? undefined : span.seat));
  const actor = beat.dice?.seat ?? named.find((seat) => seat !== undefined);
  return actor === undefined ? [] : [actor];
}

/** @param {Beat} beat */
function readingTime(beat) {
  const texts = beat.lines.flatMap((line) => line.text).map((span) => (typeof span === "string" ? span : span.text));
  return Math.min(READING_AT_LEAST + READING_A_CHARACTER * texts.join("").length, READING_AT_MOST);
}
