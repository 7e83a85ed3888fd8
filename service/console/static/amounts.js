// How the money pages write figures, and what limits them.
import { link } from "./address.js";
import { h } from "./dom.js";
import { money, signed } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{warnings?: string[], assumptions?: string[], gaps?: {symbol: string, problem: string}[], incomplete?: boolean}} Disclosure */

const twoPlaces = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "negative" });
const dayFormat = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });
const monthFormat = new Intl.DateTimeFormat("en-US", { month: "short", year: "numeric", timeZone: "UTC" });

/** @param {number | undefined} fraction */
export const rate = (fraction) => (fraction === undefined ? "–" : twoPlaces.format(fraction));

/** @param {number | undefined} fraction */
export const signedRate = (fraction) => (fraction === undefined ? "–" : signed(fraction.toFixed(4), rate(fraction)));

/** @param {string} amount @param {string} currency */
export const signedMoney = (amount, currency) => signed(amount, money(amount, currency));

/** For charts, whose values are floats. @param {string} currency */
export const moneyFormat = (currency) => new Intl.NumberFormat("en-US", { style: "currency", currency }).format;

/** @param {string} iso */
export const day = (iso) => dayFormat.format(new Date(iso));

/** @param {string} iso Such as 2026-03. */
export const month = (iso) => monthFormat.format(new Date(iso));

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;

/** @param {Child} text @param {...Child} details Each on a small line of its own. */
export const withDetail = (text, ...details) => h("span", {}, text, ...details.map((detail) => detail && h("span", { className: "detail" }, detail)));

/** Drops a message's last sentence if that names a command or a page, where a button does the same. @param {string} message */
export const withoutCommand = (message) => message.replace(/(?<=\.) (To [^.]*, (run: pfin|open)|Run: pfin) .*$/, "");

/** @param {[name: Child, amount: Child, className?: string][]} rows */
export const amountList = (rows) =>
  h("ul", { className: "plain amounts" }, ...rows.map(([name, amount, className = ""]) => h("li", { className }, h("div", {}, name), h("div", {}, amount))));

/** The currencies that a total leaves out for want of a rate. @param {Disclosure & {currency: string}} result */
export function unconverted({ gaps = [], currency }) {
  const pairs = gaps.filter((gap) => gap.problem === "missing_rate").map((gap) => gap.symbol);
  return [...new Set(pairs.map((pair) => (pair.startsWith(currency) ? pair.slice(3) : pair.slice(0, 3))))];
}

/**
 * A result's warnings, and the pages that mend them.
 * @param {Disclosure} result
 * @param {string} [name] Of the portfolio or account.
 */
export function caveats({ warnings = [], gaps, incomplete }, name) {
  if (warnings.length === 0) return null;
  return h("div", { className: "warning", role: "status" },
    h("ul", { className: "plain" }, ...warnings.map((text) => h("li", {}, text))),
    (gaps || incomplete) && h("div", { className: "controls screen-only" },
      gaps && h("a", { href: link("prices") }, "Add prices"),
      incomplete && h("a", { href: link("imports", name?.split("/")[0]) }, "Review the imports")));
}

/** @param {Disclosure} result */
export const method = ({ assumptions = [] }) => assumptions.length > 0 && notes(false, assumptions.join(" "));

/** Tax figures show at once which accounts they cover, and what they leave out. @param {Disclosure & {accounts?: Record<string, string>}} result */
export function taxMethod({ assumptions = [], accounts = {} }) {
  const covered = Object.entries(accounts).map(([name, treatment]) => `${name} (${treatment})`);
  return notes(true, covered.length > 0 && `Accounts: ${covered.join(", ")}.`, assumptions.join(" "));
}

/** @param {boolean} open @param {...Child} paragraphs */
const notes = (open, ...paragraphs) =>
  h("details", { className: "method", open }, h("summary", {}, "How these figures are made"), ...paragraphs.map((text) => text && h("p", {}, text)));
