// What the console says about recovery codes that are running out.
import { link } from "./address.js";
import { button, find, h } from "./dom.js";

/** @typedef {{token: string, recovery_codes_left: number, spare_recovery_code?: string}} SignedIn */

export const fewRecoveryCodes = 3;

export const hideRecoveryNotice = () => document.getElementById("recovery-notice")?.remove();

/**
 * The notice stays from page to page, since a spare code is shown only once.
 * @param {Omit<SignedIn, "token"> | null | undefined} session
 */
export function showRecoveryNotice(session) {
  if (!session) return;
  hideRecoveryNotice();
  const { recovery_codes_left: left, spare_recovery_code: spare } = session;
  if (left > fewRecoveryCodes) return;
  const news = spare
    ? ["You have used your last recovery code. Save this spare, which is not shown again: ", h("code", {}, spare)]
    : [`Recovery codes left: ${left}`];
  find(".bar").after(h("div", { id: "recovery-notice", className: "warning", role: "status" },
    h("p", {}, ...news, ". Get new ones, or replace a lost authenticator, under ", h("a", { href: link("security") }, "Security"), "."),
    button("Dismiss", hideRecoveryNotice)));
}

addEventListener("spare-code", (event) => {
  showRecoveryNotice({ recovery_codes_left: 1, spare_recovery_code: /** @type {CustomEvent} */ (event).detail });
  scrollTo(0, 0);
});
