// The tokens that this screen holds. They are kept in the page's address, so that a reload comes back to them.
//
// A link has one token. A table at which people have sat down adds theirs, as in `#TABLE,0.RED,2.GREEN`.

/** @import { Scene } from "../common/types.js" */

export class Seats {
  constructor() {
    const [own, ...added] = location.hash.slice(1).split(",");
    /** The token of the link itself. */
    this.own = own;
    /** @type {Map<number, string>} */
    this.added = new Map(added.map((entry) => entry.split(".")).map(([seat, token]) => [Number(seat), token]));
    /** The token whose view is shown. */
    this.shown = own;
  }

  /**
   * @param {number} seat
   * @param {string} token
   */
  add(seat, token) {
    this.added.set(seat, token);
    this.shown = this.own;
    this.writeAddress();
  }

  /** Gives up the token that is shown. Returns whether the screen has another. */
  dropShown() {
    if (this.shown === this.own) {
      return false;
    }
    this.added = new Map([...this.added].filter(([, token]) => token !== this.shown));
    this.shown = this.own;
    this.writeAddress();
    return true;
  }

  writeAddress() {
    const entries = [...this.added].map(([seat, token]) => `${seat}.${token}`);
    history.replaceState(null, "", `#${[this.own, ...entries].join(",")}`);
  }

  /**
   * The people at this screen who may move.
   * @param {Scene} scene
   */
  awaitedIn(scene) {
    return scene.awaited.filter((seat) => this.added.has(seat));
  }

  /**
   * The token whose view belongs on the screen. Where people share it, that is the mover's. But where people
   * hide something from each other, it is the table's until the mover asks for their own.
   * @param {Scene} scene
   */
  tokenFor(scene) {
    const awaited = this.awaitedIn(scene);
    if (this.added.size === 0 || (scene.seat !== null && awaited.includes(scene.seat))) {
      return this.shown;
    }
    const people = scene.plan.players.filter((player) => !player.isBot);
    if (scene.hides && people.length > 1) {
      return this.own;
    }
    const [firstToSit] = this.added.values();
    return this.added.get(awaited[0]) ?? (this.shown === this.own ? firstToSit : this.shown);
  }
}
