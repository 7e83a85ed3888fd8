// The workspace as an agent meets it: its targets, and the controls of the watchlist and the ticket.
import { Adapter, object, Refusal } from "/attach/adapter.js";
import { call } from "./service.js";
import { keepCurrent } from "./watch.js";
import { picture } from "./workspace-candles.js";
import { Chart, symbolSchema } from "./workspace-chart.js";

/** @typedef {import("/attach/adapter.js").Control} Control */
/** @typedef {{id: string, name: string, mode: string}} Account */
/** @typedef {{symbol: string, date?: string, close?: number, change?: number}} Quote */
/** @typedef {{by: string, control?: string, result?: any}} Change Without a control, it was made in another tab. */

const maxWatched = 20;
// A large library must not crowd the chart out of the context.
const maxListed = 300;

/** @type {import("/attach/adapter.js").Schema} */
const decimal = { type: "string", pattern: "^\\d{1,15}(\\.\\d{1,9})?$" };

/** @type {(symbol: string, by?: "agent" | "person") => Promise<Quote>} */
async function quote(symbol, by) {
  /** @type {import("./workspace-chart.js").Candles} */
  const { symbol: known, dates, close } = await call("get_candles", { symbol, bars: 2 }, { by });
  return { symbol: known, date: dates.at(-1), close: close.at(-1), change: close.length > 1 ? close[1] / close[0] - 1 : undefined };
}

/** It fires "change", with a {@link Change} as its detail, after each control that changes something. */
export class Host extends EventTarget {
  /** The library's daily series. @type {{symbol: string, hash: string}[]} */
  library = [];
  /** @type {Quote[]} */
  #quotes = [];
  /** @type {{id: string, approval_url?: string, planned_orders: import("./format.js").PlannedOrder[]} | undefined} */
  proposal;
  /** The id under which this page was last attached. */
  session = "";
  #targets;

  /** @param {Account} account */
  constructor(account) {
    super();
    this.account = account;
    /** @type {import("./workspace-chart.js").Kept} */
    this.kept = { indicators: [], lines: [], watchlist: [], made: 0, ...JSON.parse(localStorage.getItem(this.#key) ?? "{}") };
    this.chart = new Chart(this.kept, account.id);
    this.adapter = new Adapter({ access: "trade", environment: () => this.account.mode });
    this.#targets = {
      workspace: this.#register({
        id: "workspace", kind: "session",
        state: () => ({ account: this.account.name, symbol_count: this.library.length, symbols: this.library.slice(0, maxListed).map(({ symbol }) => symbol) }),
      }),
      chart: this.#register({ id: "chart", kind: "chart", state: () => this.chart.state(), snapshot: () => picture(this.chart), controls: this.chart.controls() }),
      watchlist: this.#register({ id: "watchlist", kind: "widget", state: () => this.quotes, controls: this.#watchlistControls() }),
      ticket: this.#register({ id: "ticket", kind: "widget", state: () => ({ last_proposal: this.proposal?.id ?? null }), controls: [this.#proposeControl()] }),
    };
    addEventListener("storage", ({ key, newValue }) => key === this.#key && newValue && this.#follow(JSON.parse(newValue)));
  }

  /** The watchlist, without the prices that a replay has yet to reach. @returns {Quote[]} */
  get quotes() {
    return this.#quotes.map((quote) => (quote.date && this.chart.hides(quote.date) ? { symbol: quote.symbol } : quote));
  }

  /** Takes over all that another tab has kept, but for the symbol that it shows. @param {import("./workspace-chart.js").Kept} theirs */
  async #follow(theirs) {
    const { kept } = this;
    /** @type {(key: "lines" | "indicators" | "watchlist") => boolean} */
    const differs = (key) => JSON.stringify(theirs[key]) !== JSON.stringify(kept[key]);
    const [lines, indicators, watchlist] = [differs("lines"), differs("indicators"), differs("watchlist")];
    kept.made = Math.max(kept.made, theirs.made);
    if (lines) kept.lines = theirs.lines;
    if (indicators) kept.indicators = theirs.indicators;
    if (watchlist) kept.watchlist = theirs.watchlist;

    if (lines) this.#report(this.#targets.chart, "lines", { by: "person" });
    if (watchlist) {
      await this.#quoteWatchlist("agent"); // nobody may be at this tab, so it must not keep the session alive
      this.#report(this.#targets.watchlist, "watchlist", { by: "person" });
    }
    if (indicators) {
      await this.chart.replot();
      this.#report(this.#targets.chart, "indicators", { by: "person" });
    }
  }

  /** @param {"agent" | "person"} by */
  async #quoteWatchlist(by) {
    const { watchlist } = this.kept;
    this.#quotes = watchlist.map((symbol) => ({ symbol }));
    const quotes = await Promise.all(watchlist.map((symbol) => quote(symbol, by).catch(() => ({ symbol }))));
    this.#quotes = this.#quotes.map((listed) => quotes.find(({ symbol }) => symbol === listed.symbol) ?? listed);
  }

  /**
   * Stores only what a control has changed, since another tab's change may not have reached this one yet.
   * @param {Record<string, unknown>} before
   */
  #store(before) {
    const changed = Object.entries(this.kept).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]));
    if (changed.length === 0) return;
    const stored = JSON.parse(localStorage.getItem(this.#key) ?? "{}");
    localStorage.setItem(this.#key, JSON.stringify({ ...this.kept, ...stored, ...Object.fromEntries(changed) }));
  }

  /** @type {(target: ReturnType<Adapter["target"]>, channel: string | undefined, detail: Change) => void} */
  #report = (target, channel, detail) => {
    target.changed(channel, detail);
    this.dispatchEvent(new CustomEvent("change", { detail }));
  };

  get #key() {
    return `pfin.workspace.${this.account.id}`;
  }

  /**
   * Calls a control for the person. Only here does the owner's session propose.
   * @param {"chart" | "watchlist" | "ticket"} target
   * @param {string} control
   * @param {object} [args]
   */
  use(target, control, args) {
    return this.#targets[target].call(control, args, (proposal) => call("create_proposal", proposal, { account: this.account.id }));
  }

  /**
   * Draws or moves the person's line. If an agent has changed the symbol since they began it, the chart goes back first.
   * @param {{id?: string, symbol?: string, [argument: string]: unknown}} line With the arguments of draw_line.
   */
  async saveLine({ id, symbol, ...rest }) {
    if (symbol !== this.chart.candles?.symbol) await this.use("chart", "set_symbol", { symbol });
    return id ? this.use("chart", "move_line", { id, ...rest }) : this.use("chart", "draw_line", { symbol, ...rest });
  }

  /** Watches a symbol for the person, which also keeps its prices current. An agent's watch never does. @param {string} symbol */
  async watch(symbol) {
    const known = () => this.library.map((series) => series.symbol);
    if (!known().includes(symbol)) await this.load(this.account); // it may have been imported since the page was opened
    await keepCurrent(symbol, known());
    if (!known().includes(symbol)) await this.load(this.account);
    return this.use("watchlist", "watch", { symbol });
  }

  /** Catches up with the account and the price library. @param {Account} account */
  async load(account) {
    /** @type {{series: {symbol: string, interval: string, hash: string}[]}} */
    const { series } = await call("list_prices");
    const library = series.filter(({ interval }) => interval === "1d");
    const same = JSON.stringify(library) === JSON.stringify(this.library);
    Object.assign(this, { account, library });
    if ((same && this.chart.candles) || library.length === 0) return;
    await this.#quoteWatchlist("person");
    for (const target of [this.#targets.workspace, this.#targets.watchlist]) target.changed();
    await this.use("chart", "set_symbol", { symbol: (library.find(({ symbol }) => symbol === this.kept.symbol) ?? library[0]).symbol });
  }

  /** Registers a target whose every change is kept, shown and reported. @param {import("/attach/adapter.js").Target} description */
  #register(description) {
    const { controls = [] } = description;
    /** @type {(control: Control) => Control} */
    const reporting = (control) => control.class === "read" ? control : {
      ...control,
      run: async (args, context) => {
        const before = structuredClone(this.kept);
        const result = /** @type {{id?: string}} */ (await control.run(args, context));
        // A proposal's orders are for its author alone, and the page's state for those who may look.
        const trade = control.class === "trade";
        this.#report(target, control.family, { control: control.id, by: context.by, result: trade ? { id: result.id } : result });
        this.#store(before);
        return trade || context.mayLook ? result : { id: result.id };
      },
    };
    const channels = [...new Set(controls.filter((control) => control.class !== "read").map(({ family }) => String(family)))];
    const target = this.adapter.target({ ...description, channels, controls: controls.map(reporting) });
    return target;
  }

  /** @returns {Control[]} */
  #watchlistControls() {
    const shared = { family: "watchlist", class: /** @type {const} */ ("write"), schema: object({ symbol: symbolSchema }, "symbol") };
    const keep = (/** @type {Quote[]} */ quotes) => (this.kept.watchlist = (this.#quotes = quotes).map(({ symbol }) => symbol));
    const without = (/** @type {string} */ symbol) => this.#quotes.filter((quote) => quote.symbol !== symbol.toUpperCase());
    return [{
      ...shared, id: "watch", description: "Add a symbol of the price library to the watchlist.",
      run: async ({ symbol }, { by }) => {
        if (without(symbol).length >= maxWatched) throw new Refusal("conflict", `the watchlist holds ${maxWatched} symbols at most: remove one`);
        const added = await quote(symbol, by);
        return keep([...without(added.symbol), added]);
      },
    }, {
      ...shared, id: "unwatch", description: "Take a symbol off the watchlist.",
      run: ({ symbol }) => keep(without(symbol)),
    }];
  }

  /** @returns {Control} */
  #proposeControl() {
    return {
      id: "propose", family: "proposals", class: "trade",
      description: "Propose one paper order, priced from the latest close even in a replay. Nothing is placed until the owner approves it.",
      schema: object({
        symbol: symbolSchema, side: { enum: ["buy", "sell"] }, quantity: decimal, limit_price: decimal,
        rationale: { type: "string", minLength: 1, maxLength: 500, description: "Your case, which the owner reads." },
        request_id: { type: "string", minLength: 1, maxLength: 100, description: "Repeating it returns the first outcome." },
      }, "symbol", "side", "quantity", "rationale", "request_id"),
      run: async ({ rationale, request_id, ...order }, { propose }) => {
        const { id, approval_url, planned_orders } = await propose({ orders: [order], rationale, request_id });
        return (this.proposal = { id, approval_url, planned_orders });
      },
    };
  }
}
