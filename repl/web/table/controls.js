// A person's question with its controls. They are made from what the rule declares, so a new rule needs no code here.

/** @import { Api } from "../common/api.js" */
/** @import { Board } from "../common/board.js" */
/** @import { Action, Choice, Controls, NumberQuestion } from "../common/types.js" */

import { button, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { money, signOf } from "../common/pieces.js";
import { styled } from "../common/text.js";
import { capitalised, format, words } from "../common/words.js";
import { ActionForm } from "./form.js";
import { NumberPicker } from "./number.js";

/**
 * What controls work with.
 * @typedef {object} Desk
 * @property {Api} api
 * @property {Board} board
 * @property {(move: string) => void} send
 * @property {string | null} openAction The action whose list stays open from one use to the next.
 */

export class ControlsView {
  /**
   * @param {Desk} desk
   * @param {Controls} controls
   */
  constructor(desk, controls) {
    this.desk = desk;
    this.controls = controls;
    this.element = make("div", { class: "controls" });
    const open = controls.actions.find((action) => action.name === desk.openAction);
    if (controls.form !== null) {
      this.showForm(controls.form, { label: words.cancel, act: () => desk.send("cancel") });
    } else if (open) {
      this.showUses(open);
    } else {
      this.showQuestion();
    }
  }

  showQuestion() {
    const { question, buttons, number, actions, throw: throwing } = this.controls;
    this.desk.openAction = null;
    const isRoll = throwing === "roll";
    const goOn =
      throwing !== null &&
      button({ class: "primary roll" }, this.sending(throwing), icon("die"), isRoll ? words.roll : words.goOn);
    // The engine lists the way to decline first, but people look for it last.
    const ordered = buttons[0]?.value === "pass" ? [...buttons.slice(1), buttons[0]] : buttons;
    this.fill(
      make("p", { class: "question" }, ...styled(question, this.desk.board.plan)),
      goOn,
      number && this.numberForm(number),
      ordered.length > 0 && this.choices(ordered),
      actions.length > 0 && make("div", { class: "buttons actions" }, ...actions.map((it) => this.actionButton(it))),
    );
    this.offerOnTheBoard(buttons);
  }

  /** @param {Action} action */
  actionButton(action) {
    const back = { label: words.back, act: () => this.showQuestion() };
    if (action.buttons.length === 1) {
      return this.choiceButton(action.buttons[0]);
    }
    const open = () => (action.buttons.length === 0 ? this.showForm(action.name, back) : this.showUses(action));
    return button({ class: "opens" }, open, `${capitalised(action.label)}…`);
  }

  /** @param {Action} action */
  showUses({ name, label, buttons }) {
    this.desk.openAction = name;
    const back = button({ class: "back" }, () => this.showQuestion(), icon("back"), words.back);
    const hasObjects = buttons.some((choice) => choice.object !== null);
    this.fill(
      make("div", { class: "list-head" }, back, make("h2", {}, capitalised(label))),
      this.choices(buttons),
      hasObjects && make("p", { class: "faint" }, words.orTouchBoard),
    );
    this.offerOnTheBoard(buttons);
  }

  /**
   * @param {string} action
   * @param {{label: string, act: () => void}} exit
   */
  showForm(action, exit) {
    this.fill(new ActionForm(this.desk, action, exit).element);
  }

  /**
   * Replaces the controls, and keeps the keyboard's focus among them.
   * @param {...import("../common/dom.js").Child} children
   */
  fill(...children) {
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, ...children);
    if (hadFocus) {
      this.element.closest("section")?.focus();
    }
  }

  /** @param {Choice[]} choices */
  choices(choices) {
    return make("div", { class: "buttons choices" }, ...choices.map((choice) => this.choiceButton(choice)));
  }

  /** @param {Choice} choice */
  choiceButton(choice) {
    const { value, label, cash } = choice;
    const sign = signOf(this.desk.board.plan, choice);
    const isPurchase = value === "buy" || value === "invest";
    return button(
      { class: isPurchase && "primary", "data-move": value },
      this.sending(value),
      sign,
      capitalised(label.replaceAll("_", " ")),
      cash ? make("small", {}, cash > 0 ? `+${money(cash)}` : money(cash)) : null,
    );
  }

  /**
   * The second click of a double one is ignored, since another question may by then be under the finger.
   * @param {string} move
   */
  sending(move) {
    return (/** @type {MouseEvent} */ event) => {
      if (event.detail < 2) {
        this.desk.send(move);
      }
    };
  }

  /** @param {NumberQuestion} question */
  numberForm({ verb, range, label, own_labels }) {
    const submit = make("button", { class: "primary", type: "submit" });
    const relabel = (/** @type {number} */ answer) => {
      submit.textContent = capitalised(format(own_labels[answer] ?? label, { answer }));
    };
    const picker = new NumberPicker(range, 0, words.number, relabel);
    relabel(picker.value);
    const form = make("form", { class: "number-form", novalidate: true }, picker.element, submit);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (picker.confirm()) {
        this.desk.send(`${verb} ${picker.value}`);
      }
    });
    return form;
  }

  /**
   * Marks the squares of `marked`. Any object's deed has a button for each move that names it.
   * @param {Choice[]} marked
   */
  offerOnTheBoard(marked) {
    const { buttons, actions } = this.controls;
    const all = [...buttons, ...actions.flatMap((action) => action.buttons)];
    this.desk.board.offer({
      offered: new Set(marked.flatMap((choice) => choice.object ?? [])),
      chosen: new Set(),
      touch: () => false,
      buttonsFor: (object) => all.filter((choice) => choice.object === object).map((it) => this.choiceButton(it)),
    });
  }
}
