// One screen's picture of one game, in one language. It is made anew when either changes.

/** @import { Api } from "../common/api.js" */
/** @import { Placement, Scene, View } from "../common/types.js" */
/** @import { Requests } from "./panel.js" */

import { Board, wideScreen } from "../common/board.js";
import { byId, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { money } from "../common/pieces.js";
import { PlayersView } from "../common/players.js";
import { capitalised, format, words } from "../common/words.js";
import { LogView } from "./log.js";
import { hasOnlyBots, Panel } from "./panel.js";
import { Playback } from "./playback.js";

export class Screen {
  /**
   * @param {Scene} scene
   * @param {Api} api
   * @param {Omit<Requests, "skip"> & {send: (move: string) => void}} requests
   */
  constructor({ plan, seat }, api, requests) {
    byId("game").hidden = false;
    byId("title").textContent = plan.title;
    this.plan = plan;
    this.seat = seat;
    /** @type {number | null} */
    this.lastRound = null;
    this.board = new Board(plan, byId("frame"));
    this.log = new LogView(plan);
    const players = new PlayersView(plan, byId("players"), seat);
    this.playback = new Playback(this.board, players, this.log, (placement) => this.showHeader(placement));
    /** @type {import("./controls.js").Desk} */
    this.desk = { api, board: this.board, send: requests.send, openAction: null };
    this.panel = new Panel(this.desk, { ...requests, skip: () => this.playback.skip() });
    this.invitations = byId("invitations");
    this.placeInvitations();
    wideScreen.onchange = () => this.placeInvitations();
  }

  retire() {
    this.playback.stop();
    this.board.retire();
    this.log.retire();
    byId("panel").after(this.invitations);
  }

  /** On a wide screen the invitations lie in the middle of the board, where they can be large. */
  placeInvitations() {
    if (wideScreen.matches) {
      this.board.centre.append(this.invitations);
    } else {
      byId("panel").after(this.invitations);
    }
  }

  /**
   * Plays what is new in `view`. A question that is still open stays, so that nobody's answer is interrupted.
   * @param {View} view
   */
  play(view) {
    const scene = view.screen;
    if (scene.seat !== this.seat) {
      this.seat = scene.seat;
      this.playback.changeViewer(new PlayersView(this.plan, byId("players"), scene.seat));
    }
    this.lastRound = scene.lastRound;
    const hasNews = (this.playback.unseenIn(scene)?.length ?? 0) > 0;
    const isWatching = this.panel.element.dataset.state === "waiting" && hasOnlyBots(scene);
    if (hasNews && !this.panel.asks(view) && !isWatching) {
      this.panel.showPlaying();
    }
    return this.playback.catchUp(scene);
  }

  /**
   * Shows what comes once all has been played.
   * @param {View} view
   * @param {number[]} sharers See {@link Panel.show}.
   */
  settle(view, sharers) {
    const scene = view.screen;
    this.panel.show(view, sharers);
    this.showPrivate(scene.ending ? { cards: [], secrets: [] } : scene);
    if (scene.ending && scene.question) {
      this.board.tell([scene.question]);
    }
    this.panel.element.dataset.ink = scene.seat === null ? "" : this.plan.players[scene.seat].ink;
    document.title = scene.controls ? `${words.yourMove} · ${this.plan.title}` : this.plan.title;
  }

  /** @param {Pick<Scene, "cards" | "secrets">} scene */
  showPrivate({ cards, secrets }) {
    const element = byId("private");
    element.hidden = cards.length + secrets.length === 0;
    const hand = cards.map((card) => make("li", {}, card));
    fill(
      element,
      make("h2", {}, icon("lock"), ` ${words.forYou}`),
      hand.length > 0 && make("ul", { class: "hand", "aria-label": words.yourCards }, ...hand),
      ...secrets.map((secret) => make("p", {}, capitalised(secret))),
    );
  }

  /** @param {Placement} placement */
  showHeader({ round, cash }) {
    const last = this.lastRound;
    const text = last === null ? format(words.round, { round }) : format(words.roundOf, { round, last });
    byId("round").textContent = round > 0 ? text : "";
    const { seat, plan } = this;
    byId("purse").textContent = seat === null ? "" : `${plan.players[seat].name} ${money(cash[seat])}`;
    byId("purse").dataset.ink = seat === null ? "" : plan.players[seat].ink;
  }
}
