// The table's page: it follows the server's views, and sends the person's moves.

/** @import { Invitation, Message, Scene, View } from "../common/types.js" */

import { Api } from "../common/api.js";
import { button, byId, fill, make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { boardKey } from "../common/key.js";
import { showMessage } from "../common/text.js";
import { setTheme } from "../common/theme.js";
import { speak, words } from "../common/words.js";
import { banner, closeDialog, openDialog, reasonFor, toast } from "./dialogs.js";
import { invitationCards } from "./invitations.js";
import { Screen } from "./screen.js";
import { Seats } from "./seats.js";
import { choose, settings, settingsFields } from "./settings.js";

class Page {
  constructor() {
    this.seats = new Seats();
    this.api = new Api(this.seats.shown, settings.language);
    this.following = new AbortController();
    /** @type {View | null} */
    this.view = null;
    /** @type {Screen | null} */
    this.screen = null;
    /** What the screen, and the invitations, were made for. */
    this.screenKey = "";
    this.invitationsKey = "";
    /** Whether the link is the table's. The first view tells, since it is always the link's own. */
    this.isTable = false;
    /** @type {number | null} The `at` of the view that has been answered, unless the answer failed. */
    this.answeredAt = null;
  }

  /** Follows the view that belongs on the screen, in place of any other. */
  connect() {
    this.following.abort();
    this.following = new AbortController();
    this.api.token = this.seats.shown;
    this.api.language = settings.language;
    this.api.follow(this.following.signal, {
      onView: (view, isFirst) => this.receive(view, isFirst),
      onLost: () => banner(words.offline),
      onShutOut: () => this.shutOut(),
    });
  }

  shutOut() {
    if (this.seats.dropShown()) {
      return this.connect();
    }
    this.screen?.retire();
    this.screenKey = "";
    byId("game").hidden = true;
    banner(words.badLink);
  }

  /**
   * @param {View} view
   * @param {boolean} isFirst Whether a connection begins with it. Otherwise an answer may have overtaken it.
   */
  async receive(view, isFirst) {
    const before = this.view;
    if (!isFirst && before !== null && view.at < before.at) {
      return;
    }
    const scene = view.screen;
    this.view = view;
    if (isFirst) {
      this.answeredAt = null;
    }
    this.isTable ||= scene.seat === null;
    const screen = this.screenFor(scene);
    banner(scene.isSaved ? null : words.unsaved);
    if (before !== null && scene.notice && scene.notice.number !== before.screen.notice?.number) {
      toast(scene.notice.text);
    }
    this.invite(scene);

    await screen.play(view);
    if (view !== this.view) {
      return;
    }
    const token = this.seats.tokenFor(scene);
    if (token === this.api.token) {
      screen.settle(view, this.seats.awaitedIn(scene));
      document.body.dataset.at = String(view.at);
    } else {
      this.show(token);
    }
  }

  /**
   * Changes to another of the screen's tokens.
   * @param {string} token
   */
  show(token) {
    this.screen?.showPrivate({ cards: [], secrets: [] });
    this.seats.shown = token;
    this.connect();
  }

  /** @param {Scene} scene */
  screenFor(scene) {
    const key = JSON.stringify([scene.language, scene.plan]);
    if (this.screen === null || key !== this.screenKey) {
      this.screen?.retire();
      this.screenKey = key;
      speak(scene.language);
      this.showTools(scene);
      this.screen = new Screen(scene, this.api, {
        send: (move) => this.post("/api/move", { move }),
        ask: (route) => this.post(route, {}),
        reveal: (seat) => this.show(this.seats.added.get(seat) ?? this.seats.own),
      });
    }
    return this.screen;
  }

  /**
   * @param {string} route
   * @param {object} body
   */
  async post(route, body) {
    const { view, screen } = this;
    if (view === null || screen === null || view.at === this.answeredAt) {
      return;
    }
    const { signal } = this.following;
    this.answeredAt = view.at;
    screen.panel.element.setAttribute("aria-busy", "true");
    screen.panel.forget();
    screen.board.openDeed(null);
    try {
      /** @type {View} */
      const after = await this.api.post(route, { ...body, at: view.at });
      // The stream has usually brought it already.
      if (!signal.aborted && after.at > (this.view?.at ?? 0)) {
        this.receive(after, false);
      }
    } catch (error) {
      this.answeredAt = null;
      // A rule's failure is in the panel already.
      if (!this.view?.screen.isHeld) {
        toast(reasonFor(error));
      }
    }
    screen.panel.element.removeAttribute("aria-busy");
  }

  /** @param {Scene} scene */
  async invite({ vacant, reissued, plan }) {
    const key = JSON.stringify([vacant, reissued, this.screenKey]);
    if (!this.isTable || key === this.invitationsKey) {
      return;
    }
    this.invitationsKey = key;
    const element = byId("invitations");
    try {
      /** @type {Invitation[]} */
      const invitations = await new Api(this.seats.own, settings.language).get("/page/invitations");
      if (key === this.invitationsKey) {
        element.hidden = invitations.length === 0;
        fill(element, ...invitationCards(invitations, plan, (invitation) => this.sitDown(invitation)));
      }
    } catch {
      this.invitationsKey = ""; // The next view tries again.
    }
  }

  /** @param {Invitation} invitation */
  sitDown({ seat, token }) {
    this.seats.add(seat, token);
    byId("panel").focus({ preventScroll: true });
    // Any request with the token takes the seat, even while another's view is shown.
    new Api(token, null).get("/api/view").catch((error) => toast(reasonFor(error)));
    this.show(this.seats.shown);
  }

  /** @param {Scene} scene */
  showTools({ language, plan }) {
    const other = language === "bg" ? "en" : "bg";
    const changeLanguage = () => {
      choose("language", other);
      closeDialog();
      this.connect();
    };
    const rules = async () => {
      /** @type {Message[]} */
      const messages = await this.api.get("/page/rules");
      return [...messages.map((message) => showMessage(message, plan)), make("h2", {}, words.key), boardKey(plan)];
    };
    const quiet = { class: "quiet" };
    const hadFocus = byId("tools").contains(document.activeElement);
    const languageButton = button(
      { ...quiet, id: "language", lang: other, "aria-label": `${words.otherLanguageInShort}, ${words.otherLanguage}` },
      changeLanguage,
      words.otherLanguageInShort,
    );
    fill(
      byId("tools"),
      button(
        { ...quiet, "aria-label": words.rules },
        () => openDialog(words.rules, rules()),
        icon("book"),
        make("span", { class: "if-wide" }, words.rules),
      ),
      languageButton,
      button(
        { ...quiet, "aria-label": words.settings },
        () => openDialog(words.settings, settingsFields()),
        icon("sliders"),
      ),
    );
    if (hadFocus) {
      languageButton.focus();
    }
  }

  showClock() {
    const scene = this.view?.screen;
    let text = "";
    if (scene?.deadline && !scene.ending) {
      const left = Math.round(scene.deadline - Date.now() / 1000);
      text = left > 0 ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : words.lastRound;
    }
    byId("clock").textContent = text;
  }
}

setTheme(settings.theme);
speak(settings.language === "bg" ? "bg" : "en");
const page = new Page();
page.connect();
setInterval(() => page.showClock(), 1000);
addEventListener("hashchange", () => location.reload());
addEventListener("online", () => page.connect());
// A browser gives one site only six connections, so a hidden tab gives its own up. A phone that wakes connects at once.
document.addEventListener("visibilitychange", () => (document.hidden ? page.following.abort() : page.connect()));
