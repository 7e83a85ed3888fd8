// #/prices: what is behind and why, the sources, and the library.
import { counted, day, withDetail, withoutCommand } from "./amounts.js";
import { confirm } from "./dialog.js";
import { badge, button, exactTime, h, heading, sentence } from "./dom.js";
import { field, selectField } from "./forms.js";
import { addSource, choosePriceFiles, fetchPrices, sourceTitle } from "./price-dialogs.js";
import { section } from "./section.js";
import { call } from "./service.js";
import { pagedTable } from "./table.js";

/**
 * @typedef {{id: string, name?: string, isin?: string, currency: string}} Listing
 * @typedef {{symbol: string, last?: string, reason: string, message: string, expected_at?: string, choices?: Listing[]}} Stale
 * @typedef {{symbol: string, kind: string, date: string, message: string}} Anomaly
 * @typedef {import("./price-dialogs.js").Source} Source
 * @typedef {{symbol: string, interval: string, bars: number, first: string, last: string, source: string, currency?: string}} Series
 */

/** @param {string} title @param {string} text @param {string} label @param {() => Promise<unknown>} act */
const ask = (title, text, label, act) => confirm({ title, label, content: [h("p", {}, text)] }, act);

/** @param {Stale} stale */
function chooseListing({ symbol, choices = [] }) {
  /** @type {[string, string][]} */
  const listings = choices.map(({ id, name, currency, isin }) => [id, [id, name, currency, isin].filter(Boolean).join(", ")]);
  const content = listings.length > 0
    ? [selectField("Listing", "listing", [...listings, ["none", "None of these: fetch nothing"]])]
    : [field("Listing", { name: "listing", required: true }, "As in eodhd:VOD.LSE, or none to fetch nothing."), field("Its currency", { name: "currency", maxLength: 3 }, "GBX is pence.")];
  confirm({ title: `Which listing is ${symbol}?`, content, label: "Use this listing", tone: "primary" }, async (data) => {
    await call("choose_listing", { symbol, listing: String(data.get("listing")).trim(), currency: data.get("currency") || undefined });
    await call("sync_prices");
  });
}

/** The step that brings a symbol up to date. @param {Stale} stale */
function remedy(stale) {
  const { symbol } = stale;
  switch (stale.reason) {
    case "unsure_listing": case "unknown_symbol": return button("Choose a listing", () => chooseListing(stale));
    case "no_source": case "key_refused": return button("Add a source", () => addSource());
    case "from_file": return button("Import a file", choosePriceFiles);
    case "can_move": return button("Use the source", () => ask(`Fetch ${symbol} from now on?`, "The source’s prices replace those that you imported.", "Replace",
      () => call("sync_prices", { symbols: [symbol], replace: true })));
    default: return null;
  }
}

/** @type {import("./table.js").Column<Stale>[]} */
const staleColumns = [
  ["Symbol", (s) => h("strong", {}, s.symbol)],
  ["Last close", (s) => (s.last ? day(s.last) : "None"), "unbroken"],
  ["Why", (s) => withDetail(sentence(withoutCommand(s.message)), s.expected_at && h("span", {}, "Next try: ", exactTime(s.expected_at)))],
  ["", remedy, "end"],
];

/** @param {Anomaly} anomaly */
const confirmMove = ({ symbol, date }) =>
  ask(`Did ${symbol} really move so on ${day(date)}?`, "Figures and trading will then use that day’s price.", "It was real", () => call("confirm_price_move", { symbol, date }));

/** @type {import("./table.js").Column<Anomaly>[]} */
const anomalyColumns = [
  ["Symbol", (a) => h("strong", {}, a.symbol)],
  ["Day", (a) => day(a.date), "unbroken"],
  ["What is wrong", (a) => sentence(withoutCommand(a.message))],
  ["", (a) => a.kind !== "hole" && button("Confirm the move", () => confirmMove(a)), "end"],
];

/** @param {Source} source */
function sourceControls({ name, on, key }) {
  const turnOff = () => ask(`Turn ${name} off?`, "Its prices stay, and are no longer kept current. Any key of its own is destroyed.", "Turn it off", () => call("remove_price_source", { name }));
  return h("div", { className: "controls" }, (!on || key === "own") && button(on ? "New key" : "Add", () => addSource(name)), on && button("Turn off", turnOff));
}

/** @type {import("./table.js").Column<Source>[]} */
const sourceColumns = [
  ["Source", (s) => withDetail(sourceTitle(s), `It learns ${s.learns}`, s.on && s.limits && `pfin keeps to ${s.limits.join(", ")}`)],
  ["State", (s) => withDetail(s.on ? badge("On", s.problem ? "caution" : "good") : badge("Off"), s.problem && withoutCommand(s.problem))],
  ["", sourceControls, "end"],
];

/** @param {string} symbol */
const removePrices = (symbol) => ask(`Delete the prices of ${symbol}?`, "Its dividends and splits go too.", "Delete them", () => call("remove_prices", { symbol }));

/** @type {import("./table.js").Column<Series>[]} */
const seriesColumns = [
  ["Symbol", (s) => withDetail(h("strong", {}, s.symbol), s.currency)],
  ["Bars", (s) => (s.interval === "1d" ? counted(s.bars, "day") : `${s.bars} of ${s.interval}`)],
  ["First", (s) => day(s.first)],
  ["Last", (s) => day(s.last)],
  ["Source", (s) => s.source],
  ["", (s) => button("Delete", () => removePrices(s.symbol)), "end"],
];

/** @type {import("./routes.js").Page} */
export function pricesPage() {
  return [
    heading("Prices", "What your portfolios, benchmarks and research are valued with.",
      button("Import a price file", choosePriceFiles), button("Fetch now", () => fetchPrices())),
    section("Behind", async () => {
      const { stale = [], anomalies } = await call("list_prices");
      return [
        await pagedTable(staleColumns, stale, "Nothing is behind."),
        anomalies && h("h2", {}, "Not trusted"), anomalies && (await pagedTable(anomalyColumns, anomalies, "")),
      ];
    }),
    section("Sources", async () => pagedTable(sourceColumns, (await call("list_price_sources")).sources, "")),
    section("Library", async () => pagedTable(seriesColumns, (await call("list_prices")).series, "The library is empty. Add a source, or import a price file.")),
  ];
}
