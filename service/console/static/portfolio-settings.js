// The dialogs that change a stored portfolio.
import { onAccount } from "./account.js";
import { accountName, link, refresh } from "./address.js";
import { counted, withoutCommand } from "./amounts.js";
import { cancelButton, confirm, inSession, openDialog } from "./dialog.js";
import { h, problem } from "./dom.js";
import { download, portfolioName } from "./files.js";
import { warnings } from "./format.js";
import { field, selectField } from "./forms.js";
import { skippedRow } from "./import-report.js";
import { accountPath, taxWords } from "./portfolio-scope.js";
import { callAsPerson, proofFields } from "./proof.js";

export const lotWords = /** @type {Record<string, string>} */ ({
  fifo: "First in, first out", lifo: "Last in, first out", hifo: "Highest cost first", average: "At their average cost",
});

/** @param {string} title @param {...import("./dom.js").Child} content */
function tell(title, ...content) {
  const close = cancelButton(true);
  close.textContent = "Close";
  openDialog(title, ...content, h("div", { className: "actions" }, close));
}

/** Runs what a button does without a form, and says if it fails. @param {string} title @param {() => Promise<unknown>} action */
const attempt = (title, action) => inSession(action).catch((error) => tell(title, problem(error)));

/** The page of a portfolio that is gone would only say so. */
const leavePortfolio = () => history.replaceState(null, "", link("imports"));

/** @param {string} name @param {number} number */
export const undoImport = (name, number) => attempt("It cannot be undone", async () => {
  const { undone, removed, restored, portfolio } = await onAccount("undo_portfolio_import", { name, import: number, dry_run: true });
  const content = [
    h("p", {}, `This removes ${counted(removed, "entry", "entries")} that no other import has${restored > 0 ? `, and brings back ${restored} that it replaced` : ""}.`),
    h("p", {}, portfolio.entries > 0 ? `${name} will have ${counted(portfolio.entries, "entry", "entries")}.` : `Nothing will be left of ${name}.`),
  ];
  confirm({ title: `Undo the import of ${undone.file ?? undone.layout}?`, content, label: "Undo the import" }, async () => {
    const after = await onAccount("undo_portfolio_import", { name, import: number });
    if (after.portfolio.entries === 0) leavePortfolio();
  });
});

/** @param {string} name @param {import("./import-report.js").SkippedRow} row */
export function dismissRow(name, row) {
  const content = [h("p", {}, skippedRow(row)), h("p", {}, "Dismiss it only if it moved no money and no shares. That is listed as an import, and can be undone.")];
  confirm({ title: "Does this row change nothing?", content, label: "Dismiss the row", tone: "primary" },
    () => onAccount("dismiss_portfolio_rows", { name, rows: [`${row.import}:${row.line}`] }));
}

/**
 * @param {import("./portfolio-scope.js").BrokerAccount} account
 * @param {import("./portfolio-scope.js").BrokerAccount[]} all Those of its portfolio.
 */
export function changeAccount(account, all) {
  /** @type {[string, string][]} */
  const unknown = account.tax ? [] : [["", "Unknown"]];
  const content = [
    !account.id && all.length > 1 && warnings([`These entries name no account, so this changes every account of ${account.portfolio}.`]),
    selectField("Tax treatment", "tax", [...unknown, ...Object.entries(taxWords)], account.tax),
    h("p", { className: "quiet" }, "A traditional IRA or a 401(k) is tax-deferred. A Roth IRA, an HSA or an ISA is tax-exempt."),
    selectField("Lots are sold", "lots", Object.entries(lotWords), account.lots),
    h("p", { className: "quiet" }, "Choose what your broker does. It changes the gains of past sales too."),
  ];
  confirm({ title: accountPath(account), content, label: "Save", tone: "primary" },
    (data) => onAccount("set_portfolio", { name: account.portfolio, broker_account: account.id, tax: data.get("tax") || undefined, lots: data.get("lots") }));
}

/** @param {string} name */
export const exportPortfolio = (name) => attempt("It cannot be exported", async () => {
  const exported = await onAccount("export_portfolio", { name });
  download(`${name}.csv`, exported.csv);
  if (exported.warnings) tell(`${name}.csv is saved`, warnings(exported.warnings));
});

/** @param {import("./portfolio-scope.js").Portfolio} portfolio */
export function removePortfolio({ name, entries }) {
  const content = [h("p", {}, `Its ${counted(entries, "entry", "entries")}, its imports and its settings are deleted. This cannot be undone.`)];
  confirm({ title: `Delete ${name}?`, content, label: "Delete the portfolio" }, async () => {
    await onAccount("remove_portfolio", { name });
    leavePortfolio();
  });
}

export function linkFeed(portfolio = "ibkr") {
  const content = [
    h("p", {}, "pfin fetches your statement each day from the Flex Web Service. Its token reads statements, and can do nothing else."),
    field("Portfolio", { name: "name", value: portfolio, required: true }),
    field("Flex token", { name: "token", type: "password", autocomplete: "off", required: true }),
    field("Id of an Activity Flex query", { name: "query", inputMode: "numeric", autocomplete: "off", required: true }),
    proofFields(),
  ];
  confirm({ title: "Link Interactive Brokers", content, label: "Link and import", tone: "primary" }, (data) => {
    const [name, token, query] = ["name", "token", "query"].map((key) => String(data.get(key)).trim());
    return callAsPerson(data, "link_portfolio", { name: portfolioName(name), broker: "ibkr", token, query }, accountName()).catch((error) => {
      throw Object.assign(error, { message: withoutCommand(error.message) });
    });
  });
}

/** @param {string} name */
export const syncFeed = (name) => attempt("It cannot be synced", () => onAccount("sync_portfolios", { name }).then(refresh));

/** @param {string} name */
export function unlinkFeed(name) {
  const content = [h("p", {}, "Its token is destroyed. Its entries stay.")];
  confirm({ title: `Unlink ${name}?`, content, label: "Unlink it" }, () => onAccount("unlink_portfolio", { name }));
}
