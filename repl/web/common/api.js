// Talking to the server with one token.

/** @import { View } from "./types.js" */

/** The server sends something at least every ten seconds, so a longer silence is a dead connection. */
const LONGEST_SILENCE_MS = 25_000;
const RETRY_MS = 1000;

/** The server's own refusal, with its reason in words. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

export class Api {
  /**
   * @param {string} token
   * @param {string | null} language Without one, the server answers in the host's.
   */
  constructor(token, language) {
    this.token = token;
    this.language = language;
  }

  /**
   * @param {string} route
   * @param {RequestInit} init
   */
  async fetch(route, init = {}) {
    const address = this.language ? `${route}?lang=${this.language}` : route;
    const headers = { Authorization: `Bearer ${encodeURIComponent(this.token)}`, "Content-Type": "application/json" };
    const response = await fetch(address, { ...init, headers });
    if (!response.ok) {
      throw new Refusal(response.status, (await response.json()).error);
    }
    return response;
  }

  /** @param {string} route */
  async get(route) {
    return (await this.fetch(route)).json();
  }

  /**
   * @param {string} route
   * @param {object} body
   */
  async post(route, body) {
    const signal = AbortSignal.timeout(LONGEST_SILENCE_MS);
    return (await this.fetch(route, { method: "POST", body: JSON.stringify(body), signal })).json();
  }

  /**
   * Follows the stream of views, through any loss of the connection, until `stop` is aborted.
   * @param {AbortSignal} stop
   * @param {object} listener
   * @param {(view: View, isFirst: boolean) => void} listener.onView
   * @param {() => void} listener.onLost
   * @param {() => void} listener.onShutOut The token is not, or is no longer, valid.
   */
  async follow(stop, { onView, onLost, onShutOut }) {
    while (!stop.aborted) {
      try {
        let isFirst = true;
        for await (const view of this.views(stop)) {
          if (stop.aborted) {
            return;
          }
          onView(view, isFirst);
          isFirst = false;
        }
      } catch (error) {
        if (stop.aborted) {
          return;
        }
        if (error instanceof Refusal && error.status === 401) {
          return onShutOut();
        }
        onLost();
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * The views of one connection. `EventSource` cannot send a token in a header, so the events are read here.
   * @param {AbortSignal} stop
   * @returns {AsyncGenerator<View>}
   */
  async *views(stop) {
    const connection = new AbortController();
    const hangUp = () => connection.abort();
    stop.addEventListener("abort", hangUp);
    let watchdog = setTimeout(hangUp, LONGEST_SILENCE_MS);
    try {
      const { body } = await this.fetch("/api/stream", { signal: connection.signal });
      const reader = /** @type {NonNullable<typeof body>} */ (body).pipeThrough(new TextDecoderStream()).getReader();
      let unread = "";
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, LONGEST_SILENCE_MS);
        const events = (unread + chunk.value).split("\n\n");
        unread = events.pop() ?? "";
        const latest = events.findLast((event) => event.startsWith("data: "));
        if (latest) {
          yield JSON.parse(latest.slice("data: ".length));
        }
      }
    } finally {
      clearTimeout(watchdog);
      stop.removeEventListener("abort", hangUp);
      hangUp();
    }
  }
}
