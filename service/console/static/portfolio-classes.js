// The dialogs that give holdings a class, classes a target, and targets a plan.
import { onAccount } from "./account.js";
import { link, refresh } from "./address.js";
import { cancelButton, confirm, inSession, openDialog } from "./dialog.js";
import { closeDialogs, h, sentence } from "./dom.js";
import { field, form, numberField, selectField, suggesting } from "./forms.js";
import { fractionOf } from "./numbers.js";
import { accountPath } from "./portfolio-scope.js";
import { section } from "./section.js";

/**
 * @typedef {import("./portfolio-scope.js").Scope} Scope
 * @typedef {import("./portfolio-holdings.js").Holding} Holding
 * @typedef {{symbol: string, class?: string, sector?: string, tags?: string[]}} Classified
 * @typedef {{symbols: Classified[], targets: {class: string, weight: number, buy?: string}[]}} Classes
 */

const usualClasses = ["stocks", "international stocks", "bonds", "real estate", "commodities"];

/** @returns {Promise<Classes>} */
export const loadClasses = () => onAccount("get_classes");

/** What is known of a holding, by its ISIN or else its ticker. @param {Classes} classes @param {Holding} holding @returns {Classified} */
export const classOf = ({ symbols }, { symbol, isin }) =>
  symbols.find((known) => known.symbol === isin) ?? symbols.find((known) => known.symbol === symbol) ?? { symbol };

/** @param {Classes} classes */
const classNames = ({ symbols, targets }) => [...new Set([...targets, ...symbols].flatMap((one) => one.class ?? []))];

/** @param {Classes} classes */
const classList = (classes) => h("datalist", { id: "classes" }, ...[...new Set([...classNames(classes), ...usualClasses])].map((value) => h("option", { value })));

/** @param {string} label @param {string} name @param {string} [value] */
const classField = (label, name, value = "") => suggesting("classes", field(label, { name, value, maxLength: 60, autocomplete: "off" }));

/** @param {FormData} data @param {string} name */
const typed = (data, name) => String(data.get(name) ?? "").trim() || undefined;

/**
 * A dialog whose fields must first be loaded.
 * @param {string} title
 * @param {() => Promise<{content: import("./dom.js").Child[], save: (data: FormData) => Promise<unknown>}>} load
 */
function editDialog(title, load) {
  openDialog(title, section(null, async () => {
    const { content, save } = await inSession(load);
    return form(content, [h("button", { className: "primary" }, "Save"), cancelButton()], async (data) => {
      await inSession(() => save(data));
      closeDialogs();
      refresh();
    });
  }));
}

/** @param {Holding} holding */
export const classifyOne = (holding) => editDialog(`Classify ${holding.symbol}`, async () => {
  const classes = await loadClasses();
  const known = classOf(classes, holding);
  const content = [
    classField("Class", "class", known.class), classList(classes),
    field("Sector", { name: "sector", value: known.sector ?? "", maxLength: 60 }),
    field("Tags", { name: "tags", value: known.tags?.join(", ") ?? "" }, "Separated by commas."),
  ];
  /** @param {FormData} data */
  function save(data) {
    const tags = typed(data, "tags")?.split(",").map((tag) => tag.trim()).filter(Boolean);
    return onAccount("classify_holdings", { clear: true, symbols: [{ symbol: known.symbol, class: typed(data, "class"), sector: typed(data, "sector"), tags }] });
  }
  return { content, save };
});

/** @param {Scope} scope */
export const classifyAll = (scope) => editDialog("Classify your holdings", async () => {
  /** @type {[Classes, import("./portfolio-holdings.js").Snapshot]} */
  const [classes, { holdings }] = await Promise.all([loadClasses(), scope.ask("portfolio_snapshot", { limit: 1000 })]);
  const held = [...new Map(holdings.filter((holding) => !holding.option).map((holding) => [holding.symbol, classOf(classes, holding)]))];
  const content = [
    h("p", {}, "The names are yours, such as stocks and bonds. They hold in every portfolio."), classList(classes),
    h("div", { className: "pair" }, ...held.map(([symbol, known], i) => classField(symbol, `class${i}`, known.class))),
  ];
  /** @param {FormData} data */
  async function save(data) {
    const symbols = held.flatMap(([, known], i) => (typed(data, `class${i}`) === known.class ? [] : { ...known, class: typed(data, `class${i}`) }));
    if (symbols.length > 0) await onAccount("classify_holdings", { clear: true, symbols });
  }
  return { content, save };
});

export const setTargets = () => editDialog("Targets by class", async () => {
  const classes = await loadClasses();
  const names = classNames(classes).filter((name) => name !== "cash");
  if (names.length === 0) throw new Error("First give your holdings a class.");
  const earlier = new Map(classes.targets.map((target) => [target.class, target]));
  const fields = names.map((name, i) => {
    const weight = earlier.get(name)?.weight;
    return numberField(`${sentence(name)}, %`, "percent", { name: `target${i}`, value: weight === undefined ? "" : String(Number((100 * weight).toPrecision(12))) });
  });
  /** @param {FormData} data */
  function save(data) {
    const targets = names.flatMap((name, i) => {
      const percent = typed(data, `target${i}`);
      return percent ? { class: name, weight: fractionOf(percent), buy: earlier.get(name)?.buy } : [];
    });
    return onAccount("set_class_targets", { targets });
  }
  return { content: [h("p", {}, "For all portfolios together. What they leave of 100% is for cash."), h("div", { className: "pair" }, ...fields)], save };
});

/** @param {Scope} scope */
export function makePlan(scope) {
  const accounts = scope.accounts.map(accountPath).filter((path) => !scope.name || `${path}/`.startsWith(`${scope.name}/`));
  const content = [
    h("p", {}, `The trades that bring ${scope.name ?? "all your portfolios"} nearest to your targets, for the least tax. pfin places none of them.`),
    numberField("New money to invest", "money", { name: "cash" }),
    accounts.length > 1 && selectField("It goes to", "cash_account", [["", "Let the plan choose"], ...accounts.map((path) => /** @type {[string, string]} */ ([path, path]))]),
    h("label", { className: "choice" }, h("input", { type: "checkbox", name: "only_buy" }), "Sell nothing"),
    h("label", { className: "choice" }, h("input", { type: "checkbox", name: "whole_shares", checked: true }), "Whole shares only"),
  ];
  confirm({ title: "Make a plan", content, label: "Make the plan", tone: "primary" }, async (data) => {
    const cash = typed(data, "cash");
    const input = { cash, cash_account: cash && typed(data, "cash_account"), sell: !data.has("only_buy"), whole_shares: data.has("whole_shares") };
    await scope.ask("portfolio_rebalance_plan", input);
    const { plans } = await onAccount("list_rebalance_plans");
    history.pushState(null, "", link("plans", plans.find((/** @type {{author: string}} */ kept) => kept.author === "owner")?.id));
  });
}
