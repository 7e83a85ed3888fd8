import { h } from "./dom.js";

const percentage = new Intl.NumberFormat("en-US", { style: "percent", maximumFractionDigits: 2 });
/** By currency, since making one costs far more than using it. @type {Record<string, Intl.NumberFormat>} */
const moneyFormats = Object.create(null);

/**
 * Intl takes the decimal string as it is, so no amount passes through a float.
 * @param {string | undefined} amount
 * @param {string} [currency]
 */
export function money(amount, currency = "USD") {
  if (!amount) return amount;
  moneyFormats[currency] ??= new Intl.NumberFormat("en-US", { style: "currency", currency, maximumFractionDigits: 4 });
  return moneyFormats[currency].format(/** @type {`${number}`} */ (amount));
}

/** @param {number} fraction */
export const percent = (fraction) => percentage.format(fraction);

/**
 * A figure with its sign, in green or red.
 * @param {string | number} value
 * @param {string | undefined} text
 */
export function signed(value, text) {
  const sign = Math.sign(Number(value));
  return h("span", { className: ["loss", "", "gain"][sign + 1] }, sign > 0 && "+", text);
}

/** @param {string} quantity */
export function shares(quantity) {
  return h("span", { title: quantity }, quantity.replace(/(\.\d{4})\d+$/, "$1…"));
}

/** @typedef {{symbol: string, side: string, quantity?: string, amount?: string, limit_price?: string, price: string}} PlannedOrder */

/** @param {PlannedOrder} order */
export function orderText({ side, symbol, quantity, amount, limit_price: limit }) {
  return h("span", {}, side === "buy" ? "Buy " : "Sell ", quantity ? shares(quantity) : `${money(amount)} of`, " ", h("strong", {}, symbol),
    limit && ` at ${money(limit)} or better`);
}

/** @param {string[]} [texts] */
export function warnings(texts = []) {
  return texts.length > 0 && h("div", { className: "warning", role: "status" }, h("ul", { className: "plain" }, ...texts.map((text) => h("li", {}, text))));
}
