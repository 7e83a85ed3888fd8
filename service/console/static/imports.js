// #/imports[/NAME]: where exports are dropped, and a portfolio's imports, accounts and rows that were not understood.
import { onAccount } from "./account.js";
import { link } from "./address.js";
import { counted, day, withDetail, withoutCommand } from "./amounts.js";
import { badge, button, emptyState, h, heading, relativeTime } from "./dom.js";
import { exportZone } from "./files.js";
import { skippedRow } from "./import-report.js";
import { accountPath, taxWords } from "./portfolio-scope.js";
import { changeAccount, dismissRow, exportPortfolio, linkFeed, lotWords, removePortfolio, syncFeed, undoImport, unlinkFeed } from "./portfolio-settings.js";
import { section } from "./section.js";
import { pagedTable } from "./table.js";

/**
 * @typedef {import("./portfolio-scope.js").PortfolioList} PortfolioList
 * @typedef {import("./portfolio-scope.js").Portfolio} Portfolio
 * @typedef {import("./portfolio-scope.js").BrokerAccount} BrokerAccount
 * @typedef {{import: number, at?: string, file?: string, layout: string, added: number, skipped: number, first?: string, last?: string}} PastImport
 */

/** @param {{first?: string, last?: string}} period */
const span = ({ first, last }) => first && last && `${day(first)} to ${day(last)}`;

/** @param {string} [name] */
const zone = (name) => exportZone(name ? `Drop an export for ${name} here, or choose one` : "Drop an export here, or choose one",
  async (files) => (await import("./import-dialog.js")).importFiles(files, name));

/** @param {PortfolioList} list */
function portfoliosTable({ portfolios, accounts = [], feeds = [] }) {
  /** @param {Portfolio} portfolio */
  const toDo = ({ name, skipped, linked }) => h("div", { className: "controls" },
    skipped > 0 && badge(`${counted(skipped, "row")} not understood`, "caution"),
    !linked && accounts.some((account) => account.portfolio === name && !account.tax) && badge("Tax treatment unknown"),
    feeds.some((feed) => feed.portfolio === name && feed.problem) && badge("The feed is failing", "bad"));
  /** @type {import("./table.js").Column<Portfolio>[]} */
  const columns = [
    ["Portfolio", ({ name, linked }) => (linked ? withDetail(name, "A linked broker") : h("a", { href: link("imports", name) }, name))],
    ["History", (p) => !p.linked && withDetail(counted(p.entries, "entry", "entries"), span(p))],
    ["To do", toDo],
  ];
  return pagedTable(columns, portfolios, "No portfolios yet.");
}

/** @param {BrokerAccount[]} accounts */
function accountsTable(accounts) {
  /** @type {import("./table.js").Column<BrokerAccount>[]} */
  const columns = [
    ["Account", (a) => withDetail(h("a", { href: link("portfolios", accountPath(a)) }, accountPath(a)), a.label)],
    ["Tax treatment", (a) => taxWords[a.tax ?? ""] ?? badge("Unknown", "caution")],
    ["Lots are sold", (a) => lotWords[a.lots]],
    ["", (a) => button("Change", () => changeAccount(a, accounts)), "end"],
  ];
  return pagedTable(columns, accounts, "No accounts yet.");
}

/** @param {string} name */
async function history(name) {
  /** @type {{imports: PastImport[], skipped?: import("./import-report.js").SkippedRow[]}} */
  const { imports, skipped = [] } = await onAccount("list_portfolio_imports", { name });
  /** @type {import("./table.js").Column<import("./import-report.js").SkippedRow>[]} */
  const skippedColumns = [["Row", skippedRow], ["", (row) => button("Dismiss", () => dismissRow(name, row)), "end"]];
  /** @type {import("./table.js").Column<PastImport>[]} */
  const importColumns = [
    ["Import", (past) => withDetail(`${past.import}. ${past.file ?? past.layout}`, past.file && past.layout)],
    ["When", (past) => past.at && relativeTime(past.at)],
    ["Added", (past) => withDetail(counted(past.added, "entry", "entries"), span(past))],
    ["", (past) => button("Undo", () => undoImport(name, past.import)), "end"],
  ];
  return [
    skipped.length > 0 && h("section", {}, h("h2", {}, "Rows not understood"),
      h("p", { className: "quiet" }, "They are in no figure. Drop the file again to say what an action means, or a plain CSV with the right rows. Dismiss a row that changes nothing."),
      await pagedTable(skippedColumns, skipped, "")),
    h("h2", {}, "Imports"),
    await pagedTable(importColumns, imports.toReversed(), "No imports yet."),
  ];
}

/** @param {string} name */
async function holes(name) {
  const { holes = [] } = await onAccount("portfolio_inspect", { name, show: "holes", limit: 1000 });
  return holes.length > 0 && h("section", {}, h("h2", {}, "Holes in the history"),
    h("p", { className: "quiet" }, "An older export, or one of your positions, may fill them."),
    await pagedTable([["What shows", (/** @type {string} */ hole) => hole]], holes, ""));
}

/** @param {import("./portfolio-scope.js").Feed} feed */
function feedCard({ portfolio, synced_at: syncedAt, problem }) {
  return h("section", { className: "card toolbar" },
    withDetail(h("span", {}, "Interactive Brokers sends a statement each day. The last came ", relativeTime(syncedAt), "."), problem && h("span", { className: "loss" }, withoutCommand(problem))),
    h("div", { className: "controls" }, button("Sync now", () => syncFeed(portfolio)),
      button("New token", () => linkFeed(portfolio)), button("Unlink", () => unlinkFeed(portfolio))));
}

/** @type {import("./routes.js").Page} */
export async function importsPage(name) {
  if (!name) {
    return [
      heading("Imports", "A file goes to the portfolio that has its account. Nothing is added twice.", button("Link Interactive Brokers", () => linkFeed())),
      zone(),
      section("Portfolios", async () => portfoliosTable(await onAccount("list_portfolios"))),
    ];
  }
  /** @type {PortfolioList} */
  const { portfolios, accounts = [], feeds = [] } = await onAccount("list_portfolios");
  const portfolio = portfolios.find((one) => one.name === name && !one.linked);
  if (!portfolio) return [heading("Not found", null), emptyState(`You have no imported portfolio called “${name}”.`, h("a", { href: link("imports") }, "All imports"))];
  return [
    heading(`Imports of ${name}`, span(portfolio), h("a", { className: "button", href: link("portfolios", name) }, "See the portfolio"),
      button("Export as CSV", () => exportPortfolio(name)), button("Delete", () => removePortfolio(portfolio), "danger")),
    zone(name),
    ...feeds.filter((feed) => feed.portfolio === name).map(feedCard),
    section(null, () => history(name)),
    section("Accounts", () => accountsTable(accounts.filter((account) => account.portfolio === name))),
    portfolio.entries > 0 && section(null, () => holes(name)),
  ];
}
