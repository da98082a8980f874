// A slider and a field for one number.

/** @import { NumberRange } from "../common/types.js" */

import { button, make } from "../common/dom.js";
import { format, words } from "../common/words.js";

export class NumberPicker {
  /**
   * @param {NumberRange} range
   * @param {number} start
   * @param {string} label
   * @param {(number: number, isSettled: boolean) => void} onChange A number that is being dragged or typed is
   *   not settled.
   */
  constructor(range, start, label, onChange) {
    this.range = range;
    this.value = this.nearest(start);
    this.onChange = onChange;
    /** Whether a typed number had to be changed, and the player has not been stopped to see that. */
    this.isCorrected = false;
    this.remark = make("p", { class: "faint", role: "status" });
    const limits = { ...range, value: this.value };
    this.slider = make("input", { type: "range", ...limits, "aria-label": format(words.slider, { label }) });
    // A phone's keypad for digits has no minus sign.
    const inputmode = range.min >= 0 && "numeric";
    this.field = make("input", { type: "number", ...limits, inputmode, "aria-label": label });
    for (const input of [this.slider, this.field]) {
      input.addEventListener("input", () => this.set(Number(input.value), false, true));
      input.addEventListener("change", () => this.set(Number(input.value), true, true));
    }
    this.field.addEventListener("focus", () => this.field.select());
    this.element = make(
      "div",
      { class: "number" },
      button({ "aria-label": words.less }, () => this.set(this.value - range.step, true), "−"),
      this.field,
      button({ "aria-label": words.more }, () => this.set(this.value + range.step, true), "+"),
      this.slider,
      this.remark,
    );
  }

  /**
   * The number of the range that is nearest to `wanted`.
   * @param {number} wanted
   */
  nearest(wanted) {
    const { min, max, step } = this.range;
    return min + step * Math.round((Math.min(Math.max(wanted, min), max) - min) / step);
  }

  /** Whether the number may be sent. A corrected one is refused once, so that the player sees it first. */
  confirm() {
    const wasCorrected = this.isCorrected;
    this.isCorrected = false;
    return !wasCorrected;
  }

  /** @param {number} number */
  show(number) {
    this.value = number;
    this.slider.value = this.field.value = String(number);
  }

  /**
   * @param {number} wanted
   * @param {boolean} isSettled
   * @param {boolean} isTyped
   */
  set(wanted, isSettled, isTyped = false) {
    this.value = this.nearest(wanted);
    this.slider.value = String(this.value);
    this.isCorrected = isTyped && wanted !== this.value;
    this.remark.textContent = this.isCorrected && isSettled ? format(words.corrected, { number: this.value }) : "";
    // Half a number is left as it is typed.
    if (isSettled || document.activeElement !== this.field) {
      this.field.value = String(this.value);
    }
    this.onChange(this.value, isSettled);
  }
}
