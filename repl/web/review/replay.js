// Stepping through a reviewed game.

/** @import { Review } from "./reel.js" */

import { Board } from "../common/board.js";
import { button, byId, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { PlayersView } from "../common/players.js";
import { styled } from "../common/text.js";
import { format, words } from "../common/words.js";
import { Graph } from "./graph.js";
import { isHeading, Reel } from "./reel.js";

const PACE_MS = 900;
const GLIDE_MS = 350;

export class Replay {
  /** @param {Review} review */
  constructor(review) {
    const { plan, verdicts } = review;
    this.plan = plan;
    this.reel = new Reel(review);
    this.frame = 0;
    /** @type {number | null} */
    this.timer = null;
    /** By frame: the mistake that is made there. */
    this.notes = new Map(
      verdicts.flatMap(({ mistakes }, seat) => mistakes.map(([frame, text]) => [frame, { seat, text }])),
    );

    this.board = new Board(plan, byId("frame"));
    this.players = new PlayersView(plan, byId("players"), null);
    this.graph = new Graph(byId("graph"), review, this.reel, (frame) => this.go(frame));
    this.entries = this.reel.frames.map((_, frame) => this.entry(frame));
    const log = fill(byId("log"));
    log.setAttribute("aria-label", words.log);
    for (const entry of this.entries) {
      log.append(entry);
    }

    this.slider = /** @type {HTMLInputElement} */ (byId("slider"));
    this.slider.max = String(this.reel.last);
    this.slider.setAttribute("aria-label", words.point);
    this.slider.addEventListener("input", () => this.go(Number(this.slider.value)));
    this.playButton = button({ id: "play", class: "primary" }, () => this.toggle());
    this.round = make("b", { id: "round" });
    fill(
      byId("steps"),
      button({ id: "back", "aria-label": words.back }, () => this.go(this.frame - 1), icon("back")),
      this.playButton,
      button({ id: "forward", "aria-label": words.forward }, () => this.go(this.frame + 1), icon("forward")),
      this.round,
    );
    addEventListener("keydown", (event) => this.onKey(event));
    // A button is pressed when the space bar comes up.
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
    this.go(0);
  }

  /** @param {number} frame */
  entry(frame) {
    const paragraph = (/** @type {import("../common/types.js").Span[]} */ line) =>
      make("p", { class: isHeading(line) && "heading" }, ...styled(line, this.plan));
    const entry = make("div", {}, ...this.reel.lines(frame).map(paragraph));
    entry.addEventListener("click", () => this.go(frame));
    return entry;
  }

  /**
   * The space bar always plays and pauses, whatever has the focus. Enter presses a button.
   * @param {KeyboardEvent} event
   */
  onKey(event) {
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const target = { ArrowLeft: this.frame - 1, ArrowRight: this.frame + 1, Home: 0, End: this.reel.last }[event.key];
    if (target !== undefined) {
      event.preventDefault();
      this.go(target);
    } else if (event.key === " ") {
      event.preventDefault();
      this.toggle();
    }
  }

  /** @param {number} frame */
  go(frame) {
    clearInterval(this.timer ?? undefined);
    this.timer = null;
    this.playButton.textContent = words.play;
    this.show(frame);
  }

  toggle() {
    const { last } = this.reel;
    if (this.timer !== null) {
      return this.go(this.frame);
    }
    if (this.frame === last) {
      this.show(0);
    }
    this.playButton.textContent = words.pause;
    this.timer = setInterval(() => (this.frame + 1 < last ? this.show(this.frame + 1) : this.go(last)), PACE_MS);
  }

  /** @param {number} wanted */
  show(wanted) {
    const { reel, board, plan } = this;
    const frame = Math.max(0, Math.min(reel.last, wanted));
    const isNext = frame === this.frame + 1;
    this.entries[this.frame].classList.remove("now");
    this.frame = frame;

    const { placement, terms, dice, mover } = reel.stills[frame];
    board.show(placement, terms, isNext ? GLIDE_MS : 0);
    board.dice.show(dice);
    board.tell(reel.lines(frame).filter((line) => !isHeading(line)));
    const chances = reel.chances(frame).map((chance) => `${chance.toFixed(1)}%`);
    this.players.show(placement, terms, { movers: mover === null ? [] : [mover], showsChange: isNext, chances });
    this.graph.show(frame);
    this.slider.value = String(frame);
    this.round.textContent = placement.round > 0 ? format(words.round, { round: placement.round }) : "";

    const note = this.notes.get(frame);
    const noted = note ? [{ text: plan.players[note.seat].name, seat: note.seat }, `. ${note.text}`] : [];
    fill(byId("note"), ...styled(noted, plan));

    const log = byId("log");
    this.entries[frame].classList.add("now");
    log.scrollTop = this.entries[frame].offsetTop - 0.5 * log.clientHeight;
  }
}
