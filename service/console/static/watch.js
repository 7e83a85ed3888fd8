import { call } from "./service.js";

/** Has a source fetch a symbol that the library lacks. @param {string} symbol */
async function fetchPrices(symbol) {
  const { sources } = await call("list_price_sources");
  if (!sources.some((/** @type {{on: boolean}} */ source) => source.on)) {
    throw new Error(`There are no prices of ${symbol}. Add a price source, or import a file of them, on the Prices page.`);
  }
  const { stale = [], symbols } = await call("sync_prices", { symbols: [symbol] });
  const isFetched = symbols.some((/** @type {{symbol: string, series?: object}} */ fetched) => fetched.symbol === symbol && fetched.series);
  if (!isFetched && stale.length > 0) throw new Error(`${symbol} could not be fetched: ${stale[0].message}`);
}

/**
 * Has the sources keep a symbol current. It can lead to a fetch, so only the person's own choice may call it.
 * @param {string} symbol
 * @param {string[]} library The symbols that have daily prices.
 */
export async function keepCurrent(symbol, library) {
  if (library.includes(symbol)) await call("watch_prices", { symbol });
  else await fetchPrices(symbol);
}
