// The graph of each player's chances, with an axis of rounds, a key, and a lane for each player's mistakes.

/** @import { Reel, Review } from "./reel.js" */

import { button, draw, fill, make } from "../common/dom.js";
import { pawn } from "../common/pieces.js";
import { words } from "../common/words.js";

/** By seat: the dashes of its curve, so that curves differ in more than colour. */
const DASHES = ["none", "7 3", "2 3", "9 3 2 3"];
// These are in ems of the graph's text.
const MARK_SPACING = 2.15;
const TICK_SPACING = 3.6;

/**
 * @param {Review} review
 * @param {number} seat
 */
function stroke({ plan }, seat) {
  return { class: "curve", "data-ink": plan.players[seat].ink, "stroke-dasharray": DASHES[seat] };
}

export class Graph {
  /**
   * @param {HTMLElement} element
   * @param {Review} review
   * @param {Reel} reel
   * @param {(frame: number) => void} go
   */
  constructor(element, review, reel, go) {
    const { plan, verdicts } = review;
    this.review = review;
    this.reel = reel;
    this.go = go;
    this.frame = 0;
    this.cursor = make("div", { id: "cursor" });
    this.axis = make("div", { id: "axis", "aria-hidden": "true" });
    this.lanes = verdicts.map((_, seat) => make("div", { class: "lane", "data-ink": plan.players[seat].ink }));

    const curves = plan.players.map((_, seat) => {
      const points = reel.frames.map((_, frame) => `${this.across(frame)},${100 - reel.chances(frame)[seat]}`);
      return draw("polyline", { ...stroke(review, seat), points: points.join(" ") });
    });
    const picture = { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": words.chances };
    const half = draw("line", { class: "half", x2: 100, y1: 50, y2: 50 });
    this.plot = make("div", { id: "plot" }, draw("svg", picture, half, ...curves), this.cursor);
    this.plot.addEventListener("click", (event) => {
      const { left, width } = this.plot.getBoundingClientRect();
      go(Math.round((reel.last * (event.clientX - left)) / width));
    });

    const scale = make("div", { id: "scale" }, ...["100%", "50%", "0%"].map((text) => make("span", {}, text)));
    const lanes = this.lanes.flatMap((lane, seat) =>
      verdicts[seat].mistakes.length > 0 ? [pawn(plan, seat), lane] : [],
    );
    const chart = make(
      "div",
      { class: "chart" },
      scale,
      this.plot,
      make("span", {}, words.roundAxis),
      this.axis,
      ...lanes,
    );
    fill(element, make("h2", {}, words.chances), this.key(), chart);
    new ResizeObserver(() => this.layOut()).observe(this.plot);
  }

  key() {
    const { plan, verdicts } = this.review;
    const entries = plan.players.map(({ name }, seat) => {
      const sample = draw("line", { ...stroke(this.review, seat), x2: 24, y1: 2, y2: 2 });
      return make("li", {}, draw("svg", { class: "sample", viewBox: "0 0 24 4" }, sample), make("span", {}, name));
    });
    const hasMistakes = verdicts.some(({ mistakes }) => mistakes.length > 0);
    const mistake = make("li", {}, make("b", { class: "sample-mark" }, "!"), make("span", {}, words.keyMistake));
    return make("ul", { class: "key", "aria-label": words.key }, ...entries, hasMistakes && mistake);
  }

  /**
   * Where a frame lies, in percent of the width.
   * @param {number} frame
   */
  across(frame) {
    return (100 * frame) / Math.max(this.reel.last, 1);
  }

  /** @param {number} frame */
  show(frame) {
    this.frame = frame;
    this.cursor.style.left = `${this.across(frame)}%`;
  }

  /** The ticks and the marks are spaced in pixels, so they are made again for each width. */
  layOut() {
    const em = Number.parseFloat(getComputedStyle(this.plot).fontSize);
    const framesAnEm = (em * Math.max(this.reel.last, 1)) / Math.max(this.plot.clientWidth, 1);
    fill(this.axis, ...this.ticks(TICK_SPACING * framesAnEm));
    this.lanes.forEach((lane, seat) => {
      fill(lane, ...this.marks(seat, MARK_SPACING * framesAnEm));
    });
  }

  /** @param {number} gap The fewest frames between two ticks. */
  ticks(gap) {
    const { reel } = this;
    const roundsAGap = (reel.round(reel.last) * gap) / Math.max(reel.last, 1);
    const decade = 10 ** Math.floor(Math.log10(Math.max(roundsAGap, 1)));
    const step = decade * ([1, 2, 5].find((times) => times * decade >= 1.3 * roundsAGap) ?? 10);
    const ticks = [];
    let lastTick = Number.NEGATIVE_INFINITY;
    for (let frame = 0; frame <= reel.last; frame++) {
      const round = reel.round(frame);
      const begins = frame === 0 || round !== reel.round(frame - 1);
      if (begins && round > 0 && (round === 1 || round % step === 0) && frame - lastTick >= gap / 1.5) {
        const tick = make("span", {}, String(round));
        tick.style.left = `${this.across(frame)}%`;
        ticks.push(tick);
        lastTick = frame;
      }
    }
    return ticks;
  }

  /**
   * Mistakes that are too close for a mark each share one, which goes to each of them in turn.
   * @param {number} seat
   * @param {number} gap The fewest frames between two marks.
   */
  marks(seat, gap) {
    const { plan, verdicts } = this.review;
    /** @type {[number, string][][]} */
    const clusters = [];
    for (const mistake of [...verdicts[seat].mistakes].sort(([one], [other]) => one - other)) {
      const cluster = clusters.at(-1);
      if (cluster && mistake[0] - cluster[0][0] < gap) {
        cluster.push(mistake);
      } else {
        clusters.push([mistake]);
      }
    }
    return clusters.map((cluster) => {
      const frames = cluster.map(([frame]) => frame);
      const next = () => this.go(frames[(frames.indexOf(this.frame) + 1) % frames.length]);
      const label = `${plan.players[seat].name}. ${cluster[0][1]}`;
      const mark = button(
        { class: "mark", title: label, "aria-label": label },
        next,
        String(frames.length > 1 ? frames.length : "!"),
      );
      mark.style.left = `${this.across(frames[0])}%`;
      return mark;
    });
  }
}
