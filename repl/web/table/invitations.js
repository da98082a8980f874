// The table's cards for the seats that nobody has taken, each with its QR code.

/** @import { Invitation, Plan } from "../common/types.js" */

import { button, draw, make } from "../common/dom.js";
import { pawn } from "../common/pieces.js";
import { format, words } from "../common/words.js";

/** The light border that a scanner needs, in modules. */
const QUIET_ZONE = 4;

/**
 * @param {string[]} rows With `#` for a dark module.
 * @param {string} label
 */
function qrCode(rows, label) {
  const modules = rows.flatMap((row, y) => [...row].map((module, x) => (module === "#" ? `M${x} ${y}h1v1h-1z` : "")));
  const side = rows.length + 2 * QUIET_ZONE;
  const viewBox = `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`;
  return draw("svg", { class: "qr", viewBox, role: "img", "aria-label": label }, draw("path", { d: modules.join("") }));
}

/**
 * @param {Invitation[]} invitations
 * @param {Plan} plan
 * @param {(invitation: Invitation) => void} sitDown
 */
export function invitationCards(invitations, plan, sitDown) {
  const cards = invitations.map((invitation) => {
    const { seat, code, link } = invitation;
    const { name, ink } = plan.players[seat];
    return make(
      "li",
      { class: "card", "data-ink": ink, "data-theme": "light" },
      make("p", { class: "who" }, pawn(plan, seat), make("b", {}, name)),
      qrCode(code, format(words.code, { player: name })),
      button(
        { class: invitation.isLocal && "primary", "aria-label": `${words.playHere}: ${name}` },
        () => sitDown(invitation),
        words.playHere,
      ),
      make("a", { href: link, target: "_blank", "aria-label": `${words.ownTab}: ${name}` }, words.ownTab),
    );
  });
  const isLocal = invitations.some((invitation) => invitation.isLocal);
  return [
    make("h2", {}, isLocal ? words.inviteLocal : words.invite),
    make("ul", {}, ...cards),
    isLocal && make("p", { class: "faint" }, words.localOnly),
  ];
}
