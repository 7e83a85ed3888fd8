import { refresh, withParams } from "./address.js";
import { cancelButton, inSession, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { field, form, suggesting } from "./forms.js";
import { keepCurrent } from "./watch.js";

/** @param {import("./portfolio-scope.js").Scope} scope */
export function chooseBenchmark({ benchmark, symbols }) {
  const input = field("Symbol", { name: "symbol", value: benchmark ?? "SPY", autocapitalize: "characters", autocomplete: "off" },
    "Such as SPY for large US companies, or VT for the world. Leave it empty for none.");
  const content = [
    h("p", {}, "The comparison puts your deposits and withdrawals into this instead, on the same days, with dividends reinvested."),
    suggesting("benchmarks", input),
    h("datalist", { id: "benchmarks" }, ...symbols.map((value) => h("option", { value }))),
  ];
  const dialog = openDialog("Choose a benchmark", form(content, [h("button", { className: "primary" }, "Compare"), cancelButton()], async (data) => {
    const symbol = String(data.get("symbol")).trim().toUpperCase();
    if (symbol) await inSession(() => keepCurrent(symbol, symbols));
    dialog.close();
    history.replaceState(null, "", withParams({ benchmark: symbol || "none" }));
    refresh();
  }));
}
