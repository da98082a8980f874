// The review's page. As a file it holds its own data. At a served table it asks the server for it.

/** @import { Review } from "./reel.js" */

import { Api, Refusal } from "../common/api.js";
import { button, byId, fill, make } from "../common/dom.js";
import { boardKey } from "../common/key.js";
import { progress, styled } from "../common/text.js";
import { chosenTheme, setTheme } from "../common/theme.js";
import { capitalised, speak, words } from "../common/words.js";
import { Replay } from "./replay.js";

const POLL_MS = 400;

/**
 * Waits for the server's review, and shows how far it has come.
 * @returns {Promise<Review | null>}
 */
async function fetchReview() {
  const language = new URLSearchParams(location.search).get("lang") === "bg" ? "bg" : "en";
  const api = new Api(location.hash.slice(1), language);
  const wait = byId("wait");
  speak(language);
  try {
    for (;;) {
      const response = await api.fetch("/page/review");
      const answer = await response.json();
      wait.hidden = response.status === 200;
      if (wait.hidden) {
        return answer;
      }
      const text = answer.stage === "training" ? words.training : words.reviewing;
      fill(wait, make("p", {}, text), progress(answer.done, text));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (error) {
    fill(wait, error instanceof Refusal ? capitalised(error.message) : words.noAnswer).hidden = false;
    return null;
  }
}

/**
 * What each player owes to luck and to decisions. On a phone each row becomes a card, so each cell names its column.
 * @param {Review} review
 */
function accounts({ accounts: [heads, ...rows], plan }) {
  const row = (/** @type {string[]} */ [name, ...figures], /** @type {number} */ seat) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, ...styled([{ text: name, seat }], plan)),
      ...figures.map((figure, index) => make("td", { class: "numeric", "data-head": heads[index + 1] }, figure)),
    );
  const head = make("tr", {}, make("td"), ...heads.slice(1).map((text) => make("th", { class: "numeric" }, text)));
  return make("table", { id: "accounts" }, make("thead", {}, head), make("tbody", {}, ...rows.map(row)));
}

/**
 * @param {Review} review
 * @param {Replay} replay
 */
function worstMistakes({ verdicts, worst, plan }, replay) {
  const link = (/** @type {[number, string]} */ [frame, text]) => {
    const visit = () => {
      replay.go(frame);
      scrollTo(0, 0);
    };
    return button({}, visit, text);
  };
  return verdicts.map(({ summary, standIn, mistakes }, seat) =>
    make(
      "section",
      { class: "card", "data-ink": plan.players[seat].ink },
      make("h2", {}, summary),
      ...mistakes.slice(0, worst).map(link),
      standIn !== null && make("p", { class: "faint" }, standIn),
    ),
  );
}

/** @param {Review} review */
function show(review) {
  speak(review.language);
  document.title = `${review.plan.title}: ${words.reviewTitle}`;
  byId("title").textContent = document.title;
  byId("ending").textContent = review.ending;
  byId("review").hidden = false;
  const replay = new Replay(review);
  fill(byId("key"), boardKey(review.plan));
  const preface = make("p", { id: "preface", class: "faint" }, review.preface);
  fill(byId("summary"), make("h2", {}, words.accounts), accounts(review), preface);
  fill(byId("worst"), ...worstMistakes(review, replay));
}

setTheme(chosenTheme());
const embedded = document.getElementById("data")?.textContent;
const review = embedded ? JSON.parse(embedded) : await fetchReview();
if (review) {
  show(review);
}
