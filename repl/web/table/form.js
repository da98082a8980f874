// The form for an action's arguments. The server says what is open in each field, given the fields before it.

/** @import { Choice, Field, Form, NumberRange } from "../common/types.js" */
/** @import { Desk } from "./controls.js" */

import { button, fill, make } from "../common/dom.js";
import { money, readLabel, signOf } from "../common/pieces.js";
import { capitalised, words } from "../common/words.js";
import { reasonFor } from "./dialogs.js";
import { NumberPicker } from "./number.js";

export class ActionForm {
  /**
   * @param {Desk} desk
   * @param {string} action
   * @param {{label: string, act: () => void}} exit The way out without the action.
   */
  constructor(desk, action, exit) {
    this.desk = desk;
    this.action = action;
    /** @type {Record<string, string[]>} By argument. */
    this.wanted = {};
    /** @type {Map<string, {shape: string, element: HTMLElement, picker: NumberPicker | null}>} By argument: the field that is on the page. */
    this.shown = new Map();
    this.requests = 0;
    /** A form that is still as it opened is not told off for being incomplete. */
    this.isTouched = false;

    this.title = make("h2");
    this.fields = make("div", { class: "fields" });
    this.remark = make("p", { class: "faint", role: "status" });
    this.submit = make("button", { class: "primary", type: "submit" }, words.confirm);
    const buttons = make("div", { class: "buttons" }, button({}, exit.act, exit.label), this.submit);
    this.element = make(
      "form",
      { class: "action-form", novalidate: true },
      this.title,
      this.fields,
      this.remark,
      buttons,
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send();
    });
    this.refresh();
  }

  /**
   * @param {string} key
   * @param {string[]} values
   */
  want(key, values) {
    this.wanted[key] = values;
    this.isTouched = true;
    this.refresh();
  }

  /** Returns the form as the server has it, unless the request failed. */
  async refresh() {
    const request = ++this.requests;
    this.element.setAttribute("aria-busy", "true");
    try {
      /** @type {Form} */
      const form = await this.desk.api.post("/page/form", { action: this.action, wanted: this.wanted });
      if (request === this.requests && this.element.isConnected) {
        this.show(form);
      }
      return form;
    } catch (error) {
      this.remark.textContent = reasonFor(error);
      return null;
    } finally {
      if (request === this.requests) {
        this.element.removeAttribute("aria-busy");
      }
    }
  }

  /** It asks once more, since the last change may still be on its way. It sends only what the player has seen. */
  async send() {
    const isConfirmed = [...this.shown.values()].every(({ picker }) => picker?.confirm() ?? true);
    const wanted = { ...this.wanted };
    this.isTouched = true;
    const form = await this.refresh();
    const isAsWanted = (/** @type {Field} */ { key, chosen }) => String(wanted[key] ?? chosen) === String(chosen);
    if (isConfirmed && form?.whole_move && form.fields.every(isAsWanted)) {
      this.desk.send(form.whole_move);
    }
  }

  /** @param {Form} form */
  show(form) {
    this.title.textContent = capitalised(form.title);
    for (const field of form.fields) {
      this.showField(field);
    }
    const lastReached = form.fields.findLast((field) => field.is_reached);
    const isRefused = form.whole_move === null && (lastReached?.is_set || lastReached?.chosen.length);
    this.remark.textContent = this.isTouched && isRefused ? words.notAllowed : "";
    // It is not disabled, since a number that is being typed may complete the form.
    this.submit.setAttribute("aria-disabled", String(form.whole_move === null));
    this.offerOnTheBoard(form.fields);
  }

  /**
   * A field stays on the page for as long as its options do, so that it keeps the focus.
   * @param {Field} field
   */
  showField(field) {
    const shape = JSON.stringify({ ...field, chosen: null });
    let shown = this.shown.get(field.key);
    if (shown?.shape !== shape) {
      const element = shown?.element ?? this.fields.appendChild(make("fieldset"));
      const hadFocus = element.contains(document.activeElement);
      const picker = field.range && this.numberPicker(field, field.range);
      fill(element, make("legend", {}, capitalised(field.label)), picker?.element ?? this.chips(field));
      if (hadFocus) {
        element.querySelector("input")?.focus();
      }
      shown = { shape, element, picker };
      this.shown.set(field.key, shown);
    }
    for (const input of shown.element.querySelectorAll("input")) {
      input.checked = field.chosen.includes(input.value);
    }
    // A number that the server has picked is not the player's wish, and may change with the other fields.
    const isBeingTyped = document.activeElement === shown.picker?.field;
    if (field.is_reached && (field.range === null || (field.key in this.wanted && !isBeingTyped))) {
      this.wanted[field.key] = field.chosen;
    }
    if (!isBeingTyped) {
      shown.picker?.show(Number(field.chosen[0]));
    }
  }

  /**
   * @param {Field} field
   * @param {NumberRange} range
   */
  numberPicker({ key, chosen, label }, range) {
    return new NumberPicker(range, Number(chosen[0]), label, (number, isSettled) => {
      this.wanted[key] = [String(number)];
      this.submit.setAttribute("aria-disabled", "false");
      if (isSettled) {
        this.refresh();
      }
    });
  }

  /** @param {Field} field */
  chips(field) {
    if (field.buttons.length === 0) {
      return make("p", { class: "faint" }, field.is_reached ? words.nothing : words.fillInFirst);
    }
    return make("div", { class: "chips" }, ...field.buttons.map((choice) => this.chip(field, choice)));
  }

  /**
   * @param {Field} field
   * @param {Choice} choice
   */
  chip(field, choice) {
    const { plan } = this.desk.board;
    const input = make("input", { type: field.is_set ? "checkbox" : "radio", name: field.key, value: choice.value });
    input.addEventListener("change", () => this.toggle(field, choice));
    const sign = signOf(plan, choice);
    return make("label", { class: "chip" }, input, sign, capitalised(choice.label), this.termsOf(choice.object));
  }

  /**
   * An object's price, and what the rules say of it.
   * @param {number | null} object
   */
  termsOf(object) {
    const terms = this.desk.board.shown?.terms;
    if (object === null || !terms) {
      return null;
    }
    const parts = [money(terms.prices[object]), readLabel(terms.labels[object]).text];
    return make("small", {}, parts.filter(Boolean).join(", "));
  }

  /**
   * @param {Field} field
   * @param {Choice} choice
   */
  toggle({ key, is_set }, { value }) {
    const before = is_set ? (this.wanted[key] ?? []) : [];
    this.want(key, before.includes(value) ? before.filter((other) => other !== value) : [...before, value]);
  }

  /** @param {Field[]} fields */
  offerOnTheBoard(fields) {
    const entries = fields.flatMap((field) => field.buttons.map((choice) => ({ field, choice })));
    const objectsOf = (/** @type {typeof entries} */ some) =>
      new Set(some.flatMap(({ choice }) => choice.object ?? []));
    this.desk.board.offer({
      offered: objectsOf(entries),
      chosen: objectsOf(entries.filter(({ field, choice }) => field.chosen.includes(choice.value))),
      touch: (object) => {
        const fitting = entries.filter(({ choice }) => choice.object === object);
        const entry = fitting.find(({ field }) => field.chosen.length === 0) ?? fitting[0];
        if (entry) {
          this.toggle(entry.field, entry.choice);
        }
        return entry !== undefined;
      },
      buttonsFor: () => [],
    });
  }
}
