// The panels beside the chart. Each form only calls a control.
import { link } from "./address.js";
import { confirm } from "./dialog.js";
import { button, h } from "./dom.js";
import { orderText, percent } from "./format.js";
import { field, form, numberField } from "./forms.js";
import { number, title } from "./workspace-candles.js";

/** @typedef {import("./workspace-host.js").Host} Host */
/** @typedef {import("./workspace-view.js").Part} Part */
/** @typedef {import("./dom.js").Child} Child */

/**
 * A card with a list. It is rebuilt only when its items change, and then keeps the keyboard's place.
 * @template Item
 * @param {{name: string, empty: string, items: () => Item[], row: (item: Item, i: number) => Child[]}} list
 * @param {...Child} footer
 * @returns {Part}
 */
export function listPanel({ name, empty, items, row }, ...footer) {
  const list = h("ul", { className: "plain rows" });
  const element = h("section", { className: "card", ariaLabel: name }, h("h2", {}, name), list, ...footer);
  const controls = () => [...element.querySelectorAll("button")];
  let shown = "";
  return {
    element,
    update() {
      const now = JSON.stringify(items());
      if (now === shown) return;
      shown = now;
      const focused = controls().findIndex((control) => control === document.activeElement && list.contains(control));
      list.replaceChildren(...items().map((item, i) => h("li", {}, ...row(item, i))));
      if (items().length === 0) list.append(h("li", { className: "quiet" }, empty));
      if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus();
    },
  };
}

/** @type {(what: string, remove: () => unknown) => HTMLElement} */
const removeButton = (what, remove) => Object.assign(button("×", remove, "remove"), { ariaLabel: `Remove ${what}`, title: "Remove" });

/** @type {(label: string, inputs: HTMLElement[], send: (data: FormData) => Promise<unknown>) => HTMLElement} */
function inlineForm(label, inputs, send) {
  const element = form(inputs, [h("button", { className: "small" }, label)], async (data) => {
    await send(data);
    element.reset();
  });
  return Object.assign(element, { className: "inline" });
}

/** @type {(host: Host, act: import("./workspace-view.js").Act) => Part} */
export function indicatorsPanel(host, act) {
  const usual = h("datalist", { id: "usual-indicators" }, ...["sma", "ema", "bb", "rsi", "macd", "atr", "stoch", "adx"].map((value) => h("option", { value })));
  const name = h("input", { name: "indicator", ariaLabel: "Indicator and its parameters", placeholder: "sma 50, rsi, bb 20 2…", required: true, autocapitalize: "none" });
  name.setAttribute("list", usual.id);
  return listPanel({
    name: "Indicators", empty: "None yet.", items: () => host.kept.indicators,
    row: (indicator, i) => [h("span", { className: `swatch plot-${i}` }), h("span", { className: "grow" }, title(indicator)),
      removeButton(title(indicator), () => act("remove_indicator", { id: indicator.id }))],
  }, usual, inlineForm("Add", [name], (data) => {
    const [name, ...params] = String(data.get("indicator")).split(/[\s,()]+/).filter(Boolean);
    return host.use("chart", "add_indicator", { name, params });
  }));
}

/** The keyboard's way to draw and move a line. @type {(host: Host, line?: import("./workspace-chart.js").Line) => void} */
function editLine(host, line) {
  const { candles, span } = host.chart;
  const ends = /** @type {const} */ ([["from", "From", span.first], ["to", "To", span.last]]);
  const content = [...ends.map(([end, name, bar]) => h("div", { className: "pair" },
    field(name, { name: `${end}_date`, type: "date", required: true, value: line?.[end].date ?? candles?.dates[bar] ?? "" }),
    numberField("at the price", "number", { name: `${end}_price`, required: true, value: String(line?.[end].price ?? candles?.close[bar] ?? "") }))),
  field("Label", { name: "label", maxLength: 60, value: line?.label ?? "" })];
  confirm({ title: line ? "Move the line" : "Draw a line", content, label: "Save", tone: "primary" }, (data) => host.saveLine({
    id: line?.id, symbol: candles?.symbol, label: data.get("label"), ...Object.fromEntries(ends.map(([end]) => [end, { date: data.get(`${end}_date`), price: data.get(`${end}_price`) }])),
  }));
}

/** @type {(host: Host, act: import("./workspace-view.js").Act) => Part} */
export function linesPanel(host, act) {
  return listPanel({
    name: "Lines", empty: "None on this symbol. Press Draw and drag on the chart.", items: () => host.chart.lines,
    row: (line) => [
      h("span", { className: "grow" }, h("bdi", {}, line.label || line.id),
        ...[line.from, line.to].map(({ date, price }, i) => h("span", { className: "detail" }, `${i ? "to" : "From"} ${number(price)} on ${date}`))),
      Object.assign(button("Edit", () => editLine(host, line)), { ariaLabel: `Edit ${line.label || line.id}` }),
      removeButton(line.label || line.id, () => act("remove_line", { id: line.id })),
    ],
  }, button("Add by numbers", () => editLine(host)));
}

/** @type {(host: Host, act: import("./workspace-view.js").Act) => Part} */
export function watchlistPanel(host, act) {
  return listPanel({
    name: "Watchlist", empty: "Empty.", items: () => host.quotes,
    row: ({ symbol, date, close, change }) => [
      button(symbol, () => act("set_symbol", { symbol }), "link grow"), h("span", { title: date }, number(close)),
      change !== undefined && h("span", { className: `change ${change < 0 ? "down" : "up"}` }, (change > 0 ? "+" : "") + percent(change)),
      removeButton(symbol, () => host.use("watchlist", "unwatch", { symbol })),
    ],
  }, inlineForm("Watch", [h("input", { name: "watch", ariaLabel: "Symbol to watch", placeholder: "Symbol", required: true })],
    (data) => host.watch(String(data.get("watch")).trim().toUpperCase())));
}

/** @type {(host: Host) => Part} */
export function ticketPanel(host) {
  const side = h("label", { className: "field" }, "Side", h("select", { name: "side" }, h("option", { value: "buy" }, "Buy"), h("option", { value: "sell" }, "Sell")));
  const symbol = h("input", { name: "symbol", required: true, autocapitalize: "characters" });
  const last = h("p", { className: "assurance", role: "status" });
  const content = [
    h("div", { className: "terms" }, h("label", { className: "field" }, "Symbol", symbol), side,
      numberField("Shares", "number", { name: "quantity", required: true }), numberField("Limit", "number", { name: "limit", placeholder: "Auto" })),
    field("Why", { name: "rationale", maxLength: 500, required: true }),
  ];
  const ticket = form(content, [h("button", { className: "small primary" }, "Propose")], async (data) => {
    const text = (/** @type {string} */ name) => String(data.get(name)).trim() || undefined;
    await host.use("ticket", "propose", {
      symbol: text("symbol"), side: text("side"), quantity: text("quantity"), limit_price: text("limit"), rationale: text("rationale"), request_id: crypto.randomUUID(),
    });
    ticket.reset();
  });
  // Once the person has begun, the symbol no longer follows a chart that an agent can change.
  ticket.oninput = (event) => event.target === symbol || (symbol.value = symbol.value.trim());
  let shown = "";
  return {
    element: h("section", { className: "card ticket", ariaLabel: "Paper ticket" }, h("h2", {}, "Paper ticket"),
      h("p", { className: "quiet" }, "It makes a proposal from the latest close. Nothing is placed until you approve that."), ticket, last),
    update() {
      const { proposal, chart } = host;
      symbol.defaultValue = chart.candles?.symbol ?? "";
      last.hidden = !proposal;
      if (proposal && proposal.id !== shown) last.replaceChildren("Proposed: ", orderText(proposal.planned_orders[0]), ". ", h("a", { href: link("approvals", proposal.id) }, "Review"));
      shown = proposal?.id ?? "";
    },
  };
}
