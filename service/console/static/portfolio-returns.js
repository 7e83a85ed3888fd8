// Value and return over a period, against a benchmark.
import { withParams } from "./address.js";
import { caveats, day, method, moneyFormat, month, rate, signedMoney, signedRate, unconverted, withDetail } from "./amounts.js";
import { barChart, lineChart } from "./chart.js";
import { badge, button, card, figure, figures, h, segments } from "./dom.js";
import { money, percent } from "./format.js";
import { periodPicker, periodWords } from "./portfolio-scope.js";

/**
 * @typedef {import("./portfolio-scope.js").Scope} Scope
 * @typedef {{day: string, equity: string, paid_in: string, return?: number, benchmark_value?: string, benchmark_return?: number}} Point
 * @typedef {{symbol: string, time_weighted_return: number, end_value?: string}} Benchmark
 * @typedef {import("./amounts.js").Disclosure & {from: string, to: string, currency: string, end_value: string, profit: string,
 *   start_value: string, deposits: string, withdrawals: string,
 *   time_weighted_return?: number, time_weighted_annual?: number, money_weighted_annual?: number, max_drawdown?: number, volatility?: number,
 *   benchmark?: Benchmark, by_year?: Record<string, number>, by_month?: Record<string, number>, values?: Point[]}} Returns
 */

/** @param {Returns} returns @param {boolean} asReturn */
function growthChart({ values = [], currency, benchmark }, asReturn) {
  // The empty day before the first deposit would only flatten the lines.
  const points = !asReturn && Number(values[0].equity) === 0 ? values.slice(1) : values;
  const days = points.map((point) => point.day);
  const column = (/** @type {keyof Point} */ field) => points.map((point) => (point[field] === undefined ? null : Number(point[field])));
  const compared = benchmark ? [{ name: benchmark.symbol, benchmark: true, values: column(asReturn ? "benchmark_return" : "benchmark_value") }] : [];
  if (asReturn) return lineChart({ days, format: rate, axisFormat: percent, series: [{ name: "Return", values: column("return") }, ...compared] });
  const series = [{ name: "Value", values: column("equity") }, { name: "Paid in", values: column("paid_in") }, ...compared];
  return lineChart({ days, format: moneyFormat(currency), series });
}

/** @param {Scope} scope @param {Returns} returns */
function benchmarkFigure(scope, { benchmark, currency }) {
  const choose = button(scope.benchmark ? "Change" : "Choose", async () => (await import("./benchmark.js")).chooseBenchmark(scope), "link");
  choose.ariaLabel = `${choose.textContent} the benchmark`;
  const sameFlows = benchmark?.end_value && `Would be ${money(benchmark.end_value, currency)} `;
  return figure(scope.benchmark ?? "Benchmark", signedRate(benchmark?.time_weighted_return), h("span", {}, sameFlows, choose));
}

/** @param {Scope} scope @param {Returns} returns */
function returnFigures(scope, returns) {
  const { time_weighted_annual: yearly, money_weighted_annual: moneyWeighted, volatility } = returns;
  return figures(
    figure("Time-weighted return", signedRate(returns.time_weighted_return), yearly === undefined ? "Without the effect of deposits" : `${rate(yearly)} a year`),
    benchmarkFigure(scope, returns),
    yearly !== undefined && figure("Money-weighted", signedRate(moneyWeighted), "A year, with your timing"),
    figure("Largest drawdown", rate(returns.max_drawdown), volatility !== undefined && `Volatility ${rate(volatility)}`));
}

/**
 * @param {Scope} scope
 * @param {Returns} returns
 * @param {import("./dom.js").Child} [currencyPicker]
 */
export function performanceCard(scope, returns, currencyPicker) {
  const asReturn = scope.params.get("chart") === "return";
  const charts = segments("Chart", [
    { text: "Value", href: withParams({ chart: undefined }), chosen: !asReturn },
    { text: "Return", href: withParams({ chart: "return" }), chosen: asReturn },
  ]);
  const startsLater = returns.from > (scope.from ?? ""); // as a linked broker’s history may
  const leftOut = unconverted(returns);
  // The money-weighted rate of less than a year is not shown, so neither is the warning about it.
  const warnings = returns.warnings?.filter((text) => !text.includes("money-weighted return extrapolates"));
  return h("section", { className: "card performance" },
    h("div", { className: "toolbar total" },
      h("div", {},
        h("h2", {}, `${scope.name ?? "All portfolios"}, from ${day(returns.from)} to ${day(returns.to)}`),
        h("strong", {}, money(returns.end_value, returns.currency)),
        leftOut.length > 0 && badge(`Leaves out what is in ${leftOut.join(", ")}`, "caution"),
        h("p", {}, signedMoney(returns.profit, returns.currency), h("span", { className: "quiet" }, ` ${periodWords(startsLater ? { ...scope, from: undefined } : scope)}, deposits aside`))),
      h("div", { className: "controls" }, currencyPicker, charts, periodPicker(scope))),
    (returns.values?.length ?? 0) > 2 && growthChart(returns, asReturn),
    returnFigures(scope, returns),
    caveats({ ...returns, warnings }, scope.name),
    method(returns));
}

/** Monthly returns for up to two years, and yearly ones beyond. @param {Returns} returns */
export function periodReturnsCard({ by_year: byYear = {}, by_month: byMonth = {} }) {
  const yearly = Object.keys(byMonth).length > 25;
  const returns = Object.entries(yearly ? byYear : byMonth).sort(([a], [b]) => a.localeCompare(b));
  if (returns.length < 2) return null;
  const labels = returns.map(([period]) => (yearly ? period : month(period)));
  const series = [{ name: "Return", values: returns.map(([, value]) => value) }];
  return card(yearly ? "Return by year" : "Return by month", [], barChart({ labels, series, format: rate, axisFormat: percent }),
    withDetail("", "The first and the last may be incomplete."));
}
