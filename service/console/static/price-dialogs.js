// Filling the price library: from a source, or from files.
import { refresh } from "./address.js";
import { amountList, counted, day, withDetail, withoutCommand } from "./amounts.js";
import { cancelButton, inSession, openDialog } from "./dialog.js";
import { h, nodes, problem } from "./dom.js";
import { contentOf, dropZone, inFormTerms, settingsOf, spellingFields } from "./files.js";
import { warnings } from "./format.js";
import { field, form, selectField } from "./forms.js";
import { callAsPerson, proofFields } from "./proof.js";
import { section } from "./section.js";
import { call } from "./service.js";

/**
 * @typedef {{name: string, on: boolean, key: string, key_page?: string, learns: string, capabilities: string[], limits?: string[], problem?: string}} Source
 * @typedef {{symbol: string, bars_added: number, actions_added: number, series?: {last: string}, warnings?: string[], others?: Imported[]}} Imported
 */

/** @param {HTMLDialogElement} dialog */
const doneButton = (dialog) => h("div", { className: "actions" }, h("button", { className: "primary", onclick: () => dialog.close() }, "Done"));

/** @type {(symbol: string, message: string) => string} */
const aboutSymbol = (symbol, message) => withoutCommand(message.startsWith(`${symbol} `) ? message : `${symbol}: ${message}`);

/** @param {Imported[]} imported */
function importedList(imported) {
  return [
    amountList(imported.map(({ symbol, series, bars_added: bars, actions_added: actions }) => [
      withDetail(symbol, series && `To ${day(series.last)}`),
      withDetail(counted(bars, "new price"), actions > 0 && counted(actions, "dividend or split", "dividends and splits")),
    ])),
    warnings(imported.flatMap(({ symbol, warnings = [] }) => warnings.map((text) => aboutSymbol(symbol, text)))),
  ];
}

/** Fetches from the sources that are on, and says what came. @param {{symbols?: string[], replace?: boolean}} [input] */
export function fetchPrices(input = {}) {
  const dialog = openDialog("Fetching prices", section(null, async () => {
    /** @type {{symbols: Imported[], stale?: {symbol: string, message: string}[]}} */
    const { symbols, stale = [] } = await inSession(() => call("sync_prices", input));
    const fetched = symbols.filter(({ series }) => series);
    return [
      h("p", { role: "status" }, fetched.length > 0 ? `Fetched ${counted(fetched.length, "symbol")}.` : "Nothing new was fetched."),
      ...importedList(fetched),
      stale.length > 0 && h("p", {}, `${counted(stale.length, "symbol")} could not be fetched. The Prices page has the next step for each.`),
      warnings(stale.map(({ symbol, message }) => aboutSymbol(symbol, message))),
    ];
  }));
  dialog.append(doneButton(dialog));
  dialog.addEventListener("close", refresh);
}

/** @param {Source} source */
function sourceFields({ name, key, key_page: page, learns, limits }) {
  const where = page?.startsWith("https://") && h("span", {}, "Get a free one at ", h("a", { href: page, target: "_blank", rel: "noreferrer" }, page));
  return nodes([
    h("p", { className: "quiet" }, `Once it is on, ${name} learns ${learns}.`),
    key === "own" && field("Key", { name: "key", type: "password", autocomplete: "off", required: true }, where),
    key === "own" && h("label", { className: "choice" }, h("input", { type: "checkbox", name: "paid" }),
      withDetail("The key is of a paid plan", limits && `Otherwise pfin keeps to ${limits.join(", ")}`)),
  ]);
}

const coverage = /** @type {Record<string, string>} */ ({
  tiingo: "US shares and funds", eodhd: "exchanges worldwide", ecb: "exchange rates", alpaca: "US shares, with a linked Alpaca account",
});

/** @param {Source} source */
export const sourceTitle = ({ name }) => (coverage[name] ? `${name}: ${coverage[name]}` : name);

/** @param {string} [name] The one to offer first. */
export function addSource(name) {
  const dialog = openDialog("Add a price source", section(null, async () => {
    /** @type {Source[]} */
    const sources = (await call("list_price_sources")).sources;
    const first = sources.find((source) => (name ? source.name === name : source.key === "own")) ?? sources[0];
    const details = h("div", {}, ...sourceFields(first));
    const choice = selectField("Source", "name", sources.map((source) => [source.name, sourceTitle(source)]), first.name);
    choice.onchange = (event) => details.replaceChildren(...sourceFields(sources[/** @type {HTMLSelectElement} */ (event.target).selectedIndex]));
    return form([choice, details, proofFields()], [h("button", { className: "primary" }, "Add and fetch prices"), cancelButton()], async (data) => {
      await callAsPerson(data, "add_price_source", { name: data.get("name"), key: data.get("key") ?? undefined, paid: data.has("paid") });
      dialog.close();
      fetchPrices();
    });
  }));
}

/** @param {import("./files.js").Settings} settings */
function priceFileFields(settings) {
  return [
    h("div", { className: "pair" },
      field("Symbol", { name: "symbol", autocapitalize: "characters", autocomplete: "off" }),
      field("Currency", { name: "currency", maxLength: 3, autocapitalize: "characters" }),
      selectField("The prices are", "adjustment", [
        ["", "As the file shows"], ["raw", "As they traded"], ["split", "Adjusted for splits"], ["total", "Adjusted for splits and dividends"],
      ]),
      ...spellingFields(settings)),
    h("label", { className: "choice" }, h("input", { type: "checkbox", name: "replace" }), "Replace what is stored for the symbol"),
  ];
}

/** Imports one file. If it is refused, a form for what it leaves open stands in place of the result. @param {File} file */
async function importPriceFile(file) {
  const result = h("div", {});
  /** @param {object} settings */
  async function send(settings) {
    const content = await contentOf(file);
    /** @type {Imported} */
    const imported = await inSession(() => call("import_prices", { ...settings, file_name: file.name }, { file: content })).catch((error) => {
      throw inFormTerms(error);
    });
    result.replaceChildren(...nodes(importedList([imported, ...(imported.others ?? [])])));
  }
  await send({}).catch((error) => {
    const refusal = problem(error);
    result.append(h("h3", {}, file.name), refusal, form(priceFileFields({}), [h("button", {}, "Import again")], (data) => {
      refusal.remove();
      return send({ ...settingsOf(data), replace: data.has("replace") });
    }));
  });
  return result;
}

export function choosePriceFiles() {
  const results = h("div", { ariaLive: "polite" });
  const help = "Prices, dividends or splits from Yahoo, Stooq, Nasdaq or any table with dates and closes. A name such as SPY.csv gives the symbol.";
  const dialog = openDialog("Import price files", dropZone("Drop files here, or choose them", help, async (files) => {
    results.ariaBusy = "true";
    for (const file of files) results.append(await importPriceFile(file));
    results.ariaBusy = null;
  }), results);
  dialog.append(doneButton(dialog));
  dialog.addEventListener("close", refresh);
}
