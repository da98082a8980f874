// The panel that comes first on a screen: the person's question, or what the game waits for, or how it ended.

/** @import { Child } from "../common/dom.js" */
/** @import { Message, Scene, View } from "../common/types.js" */
/** @import { Desk } from "./controls.js" */

import { button, byId, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { pawn } from "../common/pieces.js";
import { progress, showMessage, styled } from "../common/text.js";
import { format, listed, words } from "../common/words.js";
import { ControlsView } from "./controls.js";
import { openDialog } from "./dialogs.js";

/**
 * What the panel's buttons do, beside moves.
 * @typedef {object} Requests
 * @property {(route: string) => void} ask Posts to a route that concerns the whole table.
 * @property {(seat: number) => void} reveal Shows the view of one of those who share the screen.
 * @property {() => void} skip
 */

export class Panel {
  /**
   * @param {Desk} desk
   * @param {Requests} requests
   */
  constructor(desk, requests) {
    this.desk = desk;
    this.requests = requests;
    this.element = byId("panel");
    /** What is shown, as JSON. While it stays the same, a half-made answer is left alone. */
    this.shown = "";
  }

  /** Makes the next view be shown afresh, though it asks the same. */
  forget() {
    this.shown = "";
  }

  /**
   * Whether the panel already asks the question of `view`.
   * @param {View} view
   */
  asks(view) {
    return view.screen.controls !== null && this.shown === JSON.stringify(["question", questionOf(view)]);
  }

  showPlaying() {
    this.replace("playing", null, () => [
      make("p", { class: "question faint" }, words.playing),
      button({ class: "skip" }, this.requests.skip, icon("skip"), words.skip),
    ]);
  }

  /**
   * @param {View} view
   * @param {number[]} sharers Those at this screen who may move, but whose view is not shown.
   */
  show(view, sharers) {
    const { screen: scene, error, training } = view;
    const { ending, controls } = scene;
    const errorBox = () =>
      error !== null &&
      make("div", { class: "failure", role: "alert" }, make("h2", {}, words.failed), make("pre", {}, error));

    if (training !== null) {
      this.replace("training", training, () => [make("p", {}, words.training), progress(training, words.training)]);
    } else if (scene.isHeld) {
      this.replace("held", error, () => [errorBox(), make("p", { class: "question" }, words.held)]);
    } else if (ending) {
      this.replace("ending", [view.at, error], () => [errorBox(), ...this.ending(scene, ending)]);
    } else if (controls) {
      this.replace("question", questionOf(view), () => [
        errorBox(),
        controls.form !== null && this.context(scene),
        new ControlsView(this.desk, controls).element,
        scene.isSealed && make("p", { class: "aside faint" }, icon("lock"), ` ${words.sealed}`),
        scene.allowsHints && this.hintButton(scene),
      ]);
    } else if (sharers.length > 0) {
      this.replace("curtain", sharers, () => this.curtain(scene, sharers));
    } else {
      const { awaited, mover, question, waitsForDice } = scene;
      const isOnlyBots = hasOnlyBots(scene);
      const facts = isOnlyBots ? [waitsForDice, error] : [awaited, mover, question, waitsForDice, error];
      this.replace("waiting", facts, () => [errorBox(), ...this.waiting(scene, isOnlyBots)]);
    }
  }

  /**
   * @param {string} state
   * @param {unknown} facts All that the content depends on.
   * @param {() => Child[]} content
   */
  replace(state, facts, content) {
    const { element } = this;
    const shown = JSON.stringify([state, facts]);
    if (shown === this.shown) {
      return;
    }
    this.shown = shown;
    const focused = document.activeElement;
    const mayTakeFocus = focused === document.body || element.contains(focused);

    this.desk.board.offer(null);
    element.dataset.state = state;
    element.setAttribute("aria-label", state === "question" ? words.yourMove : words.state);
    fill(element, ...content());
    // A key that is pressed once too often may throw the dice, but must decide nothing.
    if (mayTakeFocus) {
      /** @type {HTMLElement} */ (element.querySelector(".roll") ?? element).focus({ preventScroll: true });
    }
  }

  /**
   * What has led to a form that a rule asks for, such as the offer that is being countered.
   * @param {Scene} scene
   */
  context({ beats, plan }) {
    const lines = beats.flatMap((beat) => beat.lines).filter((line) => line.kind !== "heading");
    return make("div", { class: "aside context" }, ...lines.slice(-2).map((line) => showMessage(line, plan)));
  }

  /** @param {Scene} scene */
  hintButton({ plan }) {
    const hint = async () => {
      /** @type {Message[]} */
      const messages = await this.desk.api.get("/page/hint");
      return messages.map((message) => showMessage(message, plan));
    };
    const attributes = { class: "quiet hint", "aria-label": words.hint, title: words.hint };
    return button(attributes, () => openDialog(words.hint, hint()), icon("bulb"));
  }

  /**
   * @param {Scene} scene
   * @param {boolean} isOnlyBots
   */
  waiting({ plan, seat, mover, awaited, question, isSealed, stake, waitsForDice, placement }, isOnlyBots) {
    if (waitsForDice) {
      return [make("p", { class: "question" }, words.hostsDice)];
    }
    if (isOnlyBots) {
      const finish = button({}, () => this.requests.ask("/page/finish"), icon("skip"), words.finish);
      return [make("p", { class: "question" }, words.botsAlone), finish];
    }
    const movers = awaited.length > 0 || mover === null ? awaited : [mover];
    const headline = format(words.waiting, { players: listed(movers.map((other) => plan.players[other].name)) });
    const hasSealed = isSealed && seat !== null && placement.squares[seat] !== null;
    const object = stake === null ? "" : `${plan.squares[plan.objects[stake].square].name} · `;
    const sealed = [icon("lock"), ` ${object}${hasSealed ? words.sealedGiven : words.sealedByAll}`];
    return [
      make("p", { class: "question awaited" }, ...movers.map((other) => pawn(plan, other)), make("span", {}, headline)),
      question && make("p", { class: "faint" }, ...(isSealed ? sealed : styled(question, plan))),
    ];
  }

  /**
   * @param {Scene} scene
   * @param {number[]} sharers
   */
  curtain({ plan }, sharers) {
    const nameOf = (/** @type {number} */ seat) => plan.players[seat].name;
    const reveal = (/** @type {number} */ seat) =>
      button({}, () => this.requests.reveal(seat), pawn(plan, seat), format(words.itIsMe, { player: nameOf(seat) }));
    return [
      make("p", { class: "question" }, format(words.passScreen, { players: nameOf(sharers[0]) })),
      make("div", { class: "buttons" }, ...sharers.map(reveal)),
    ];
  }

  /**
   * @param {Scene} scene
   * @param {NonNullable<Scene["ending"]>} ending
   */
  ending({ plan, seat, question, language }, { winners, standings }) {
    const hasWon = seat !== null && winners.includes(seat);
    const href = `/review?lang=${language}#${this.desk.api.token}`;
    return [
      make("h2", { class: "verdict" }, winners.length > 0 && icon("cup"), hasWon ? words.youWin : words.gameOver),
      make("p", { class: "question" }, ...styled(question ?? [], plan)),
      showMessage(standings, plan),
      make(
        "div",
        { class: "buttons" },
        make("a", { class: "button", href, target: "_blank" }, words.review),
        button({ class: "primary" }, () => this.requests.ask("/page/new"), words.newGame),
      ),
    ];
  }
}

/** @param {Scene} scene */
export function hasOnlyBots({ plan, placement }) {
  return plan.players.every(({ isBot }, seat) => isBot || placement.squares[seat] === null);
}

/** @param {View} view */
function questionOf({ screen: scene, error }) {
  return [scene.seat, scene.controls, error];
}
