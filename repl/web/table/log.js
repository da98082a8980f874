// The log in words. It grows with the beats that this screen has shown.

/** @import { Beat, Plan } from "../common/types.js" */

import { byId, fill, make } from "../common/dom.js";
import { showMessage } from "../common/text.js";
import { words } from "../common/words.js";

const MOST_ENTRIES = 600;
/** A reader who has scrolled further up than this, in pixels, is left there. */
const NEAR_THE_END = 60;

export class LogView {
  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    this.element = fill(byId("log"));
    this.element.setAttribute("aria-label", words.log);
    this.isAtTheEnd = true;
    // A change of the log's own height scrolls it too, and that is not the reader's doing.
    let knownHeight = 0;
    this.element.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.element;
      if (clientHeight === knownHeight) {
        this.isAtTheEnd = scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
      }
    };
    this.observer = new ResizeObserver(() => {
      knownHeight = this.element.clientHeight;
      this.keepToTheEnd();
    });
    this.observer.observe(this.element);
  }

  /** Ends its work, before another log takes its element. */
  retire() {
    this.observer.disconnect();
  }

  /** @param {Beat[]} beats */
  replace(beats) {
    fill(this.element);
    this.isAtTheEnd = true;
    this.add(beats);
  }

  /** @param {Beat[]} beats */
  add(beats) {
    const { element, plan } = this;
    element.append(...beats.map((beat) => make("div", {}, ...beat.lines.map((line) => showMessage(line, plan)))));
    while (element.childElementCount > MOST_ENTRIES) {
      element.firstElementChild?.remove();
    }
    this.keepToTheEnd();
  }

  keepToTheEnd() {
    if (this.isAtTheEnd) {
      this.element.scrollTop = this.element.scrollHeight;
    }
  }
}
