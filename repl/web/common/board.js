// The board, for the table and for the review: a ring of squares around the dice and the Eurobank.

/** @import { Child } from "./dom.js" */
/** @import { Placement, Plan, Span, Terms } from "./types.js" */

import { deedOf } from "./deed.js";
import { DiceView } from "./dice.js";
import { animate, button, fill, make } from "./dom.js";
import { EurobankView } from "./eurobank.js";
import { icon } from "./icons.js";
import { PawnLayer } from "./pawns.js";
import { cellsOf, chooseRing, hasRoomForPawns, widest } from "./ring.js";
import { factsOf, SquareView } from "./square.js";
import { styled } from "./text.js";
import { words } from "./words.js";

/** On such a screen the board has a height to fill. The style sheets have the same query. */
export const wideScreen = matchMedia("(min-width: 56em) and (min-height: 34em)");
/** Elsewhere it would like to be this many times as high as it is wide, but to leave room for the question. */
const UPRIGHT_SHAPE = 1.25;
const MOST_OF_THE_SCREEN = 0.62;
/** The felt around the squares, in pixels. */
const RIM = 4;
/** What a square needs beside its text, in pixels. */
const TEXT_MARGIN = 8;
/** A lower middle than this, in rems, has smaller dice and no wordmark. */
const SPACIOUS_MIDDLE = 28;
/** The lines of the log that the middle of the board repeats. */
const TICKER_LINES = 3;

/**
 * What the player can do with objects by touching their squares.
 * @typedef {object} Picker
 * @property {Set<number>} offered The objects that are marked.
 * @property {Set<number>} chosen
 * @property {(object: number) => boolean} touch Returns whether it has dealt with the touch.
 * @property {(object: number) => Child[]} buttonsFor They go on the object's deed.
 */

export class Board {
  /**
   * @param {Plan} plan
   * @param {HTMLElement} frame The board fills it.
   */
  constructor(plan, frame) {
    this.plan = plan;
    this.frame = frame;
    this.squares = plan.squares.map((_, index) => new SquareView(plan, index));
    this.pawns = new PawnLayer(plan, this.squares);
    this.dice = new DiceView(plan);
    this.eurobank = new EurobankView(plan);
    this.ticker = make("div", { class: "ticker", "aria-hidden": "true" });
    this.notes = make("p", { class: "notes" });
    this.centre = make(
      "div",
      { class: "centre", "data-theme": "dark" },
      make("p", { class: "wordmark", "aria-hidden": "true" }, words.wordmark),
      this.dice.element,
      this.ticker,
      this.notes,
      this.eurobank.element,
    );
    this.deed = make("section", { class: "deed", hidden: true, tabindex: -1 });
    this.element = make(
      "div",
      { class: "board", role: "group", "aria-label": words.board },
      ...this.squares.map((square) => square.element),
      this.centre,
      this.pawns.element,
      this.deed,
    );
    /** @type {{placement: Placement, terms: Terms} | null} */
    this.shown = null;
    /** @type {number | null} The square whose deed is open. */
    this.opened = null;
    /** @type {Picker | null} */
    this.picker = null;

    fill(frame, this.element);
    const { fontFamily } = getComputedStyle(this.element);
    const wordsOfNames = plan.squares.flatMap((square) => square.name.split(/\s+/));
    const groupNames = plan.objects.map(({ group }) => (group ? `${group.number + 1} ${group.name}` : ""));
    this.longestWord = widest(wordsOfNames, fontFamily);
    this.longestGroup = widest(groupNames, fontFamily);
    this.layOut();
    this.listen();
    // A change of layout inside an observer's own callback would call it again in the same frame.
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.layOut()));
    this.observer.observe(frame);
    this.observer.observe(this.element);
  }

  /** Ends its work, before another board takes its frame. */
  retire() {
    this.observer.disconnect();
  }

  layOut() {
    const width = this.frame.clientWidth - 2 * RIM;
    const upright = Math.min(UPRIGHT_SHAPE * width, MOST_OF_THE_SCREEN * screen.height);
    const height = wideScreen.matches ? this.frame.clientHeight - 2 * RIM : upright;
    const ring = chooseRing(this.squares.length, { width, height }, this.longestWord);
    const cells = cellsOf(ring, this.squares.length);

    const { style, classList } = this.element;
    classList.toggle("compact", ring.isCompact);
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    classList.toggle("small-middle", ring.isCompact || (ring.rows - 2) * ring.rowHeight < SPACIOUS_MIDDLE * rem);
    classList.toggle("low-squares", !hasRoomForPawns(ring));
    const emsForText = (width / ring.columns - TEXT_MARGIN) / ring.fontSize;
    classList.toggle("names-groups", this.longestGroup < emsForText);
    classList.toggle("narrow-squares", this.longestWord > emsForText);
    style.padding = `${RIM}px`;
    style.fontSize = `${ring.fontSize}px`;
    style.gridTemplateColumns = `repeat(${ring.columns}, minmax(0, 1fr))`;
    style.gridTemplateRows = `repeat(${ring.rows}, minmax(${ring.rowHeight}px, auto))`;
    cells.forEach(({ column, row }, index) => {
      this.squares[index].element.style.gridArea = `${row + 1} / ${column + 1}`;
    });
    this.pawns.layout = { ring, cells };
    this.pawns.place(this.pawns.places);
  }

  /**
   * @param {Placement} placement
   * @param {Terms} terms
   * @param {number} glide How long pawns take to their squares, in milliseconds.
   */
  show(placement, terms, glide = 0) {
    this.shown = { placement, terms };
    for (const square of this.squares) {
      square.show(placement, terms);
    }
    this.eurobank.show(placement);
    this.notes.textContent = terms.notes;
    this.pawns.place(placement.squares, glide);
    this.fillDeed();
  }

  /**
   * Says in the middle of the board what has just happened.
   * @param {Span[][]} lines
   * @param {string | null} card The text of a card that was drawn.
   */
  tell(lines, card = null) {
    const told = lines.slice(-TICKER_LINES).map((line) => make("p", {}, ...styled(line, this.plan)));
    const drawn = card !== null && make("p", { class: "drawn-card" }, card);
    fill(this.ticker, make("div", {}, drawn, ...told));
    // The newest line must be in sight.
    while (told.length > 1 && this.ticker.scrollHeight > this.ticker.clientHeight) {
      told.shift()?.remove();
    }
    if (drawn) {
      animate(drawn, [{ transform: "rotateY(90deg)" }, {}], 350);
    }
  }

  /** @param {number | null} object The object that a question is about. */
  spotlight(object) {
    for (const [index, { square }] of this.plan.objects.entries()) {
      this.squares[square].element.classList.toggle("at-stake", index === object);
    }
  }

  /** @param {Picker | null} picker */
  offer(picker) {
    this.picker = picker;
    this.element.classList.toggle("picking", (picker?.offered.size ?? 0) > 0);
    for (const [index, { square }] of this.plan.objects.entries()) {
      const { classList } = this.squares[square].element;
      classList.toggle("offered", picker?.offered.has(index) ?? false);
      classList.toggle("chosen", picker?.chosen.has(index) ?? false);
    }
    this.fillDeed();
  }

  listen() {
    const count = this.squares.length;
    for (const { element, index } of this.squares) {
      element.addEventListener("click", () => this.touch(index));
      // The ring is one stop of the Tab key, and the arrows go round it.
      element.addEventListener("keydown", (event) => {
        const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
        if (step && !event.altKey) {
          event.preventDefault();
          this.focus((index + step + count) % count);
        }
      });
    }
    this.centre.addEventListener("click", () => this.openDeed(null));
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") {
        this.closeDeed();
      }
    });
  }

  /** @param {number} square */
  focus(square) {
    for (const { element, index } of this.squares) {
      element.tabIndex = index === square ? 0 : -1;
    }
    this.squares[square].element.focus();
  }

  /** @param {number} square */
  touch(square) {
    const { object } = this.plan.squares[square];
    if (object !== null && this.picker?.touch(object)) {
      return;
    }
    this.openDeed(square === this.opened ? null : square);
  }

  /** @param {number | null} square */
  openDeed(square) {
    this.opened = square;
    this.fillDeed();
    if (square === null) {
      return;
    }
    // A tall board may not fit the window, so the deed opens beside its square.
    const { offsetTop, offsetHeight } = this.squares[square].element;
    const room = this.element.clientHeight - this.deed.offsetHeight;
    const beside = offsetTop + (offsetHeight - this.deed.offsetHeight) / 2;
    const top = wideScreen.matches ? room / 2 : Math.min(beside, room - offsetHeight);
    this.deed.style.top = `${Math.max(top, Math.min(offsetHeight, room / 2), 0)}px`;
    this.deed.focus();
  }

  closeDeed() {
    const square = this.opened;
    if (square !== null) {
      this.openDeed(null);
      this.focus(square);
    }
  }

  fillDeed() {
    const { opened, shown, plan } = this;
    this.deed.hidden = opened === null;
    if (opened === null || shown === null) {
      return;
    }
    const { name, object } = plan.squares[opened];
    const buttons = object === null ? [] : (this.picker?.buttonsFor(object) ?? []);
    this.deed.setAttribute("aria-label", name);
    fill(
      this.deed,
      ...deedOf(plan, factsOf(plan, opened, shown.placement, shown.terms)),
      buttons.length > 0 && make("div", { class: "buttons" }, ...buttons),
      button({ class: "quiet close", "aria-label": words.close }, () => this.closeDeed(), icon("close")),
    );
  }
}
