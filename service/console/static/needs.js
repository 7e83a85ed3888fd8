// What waits for the owner, in every account. Each check fails by itself.
import { surveyAccounts } from "./account.js";
import { link } from "./address.js";
import { agentChanges, agentReason, keepOrUndo, subjectOf } from "./agent-changes.js";
import { withoutCommand } from "./amounts.js";
import { differences } from "./differences.js";
import { badge, h, relativeTime, sentence } from "./dom.js";
import { orderText } from "./format.js";
import { section } from "./section.js";
import { call, sessionEnded } from "./service.js";

/** @typedef {import("./account.js").AccountRef} AccountRef */
/** @typedef {import("./dom.js").Child} Child */

const day = 24 * 3600_000;
/** Of one kind of thing, so that the money stays in sight. */
const mostShown = 3;

/**
 * @param {string} kind
 * @param {Child[]} text
 * @param {Child} action
 * @param {string} [tone]
 */
const need = (kind, text, action, tone = "caution") => h("li", {}, h("span", { className: "kind" }, badge(kind, tone)), h("div", {}, ...text), action);

/** @type {(text: string, href: string, className?: string) => HTMLElement} */
const goTo = (text, href, className = "") => h("a", { className: `button ${className}`, href }, text);

/** @type {(names: string[]) => string} */
const firstFew = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");

/** @param {...Child} text */
const detail = (...text) => h("span", { className: "detail" }, ...text);

/** @param {AccountRef} account */
async function proposals({ name }) {
  /** @type {{proposals: import("./approvals.js").Proposal[], next_cursor?: string}} */
  const page = await call("list_proposals", { pending: true, limit: mostShown }, { account: name });
  const items = page.proposals.map((proposal) => {
    const [first, ...more] = proposal.planned_orders;
    return need("Approval", [
      h("strong", {}, h("bdi", {}, proposal.agent)), ` proposes a trade in ${name}: `, orderText(first), more.length > 0 && `, and ${more.length} more`, ".",
      detail("It expires ", relativeTime(proposal.expires_at), "."),
    ], goTo("Review", link("approvals", proposal.id, { account: name }), "primary"));
  });
  if (page.next_cursor) items.push(need("Approval", [`More proposals are waiting in ${name}.`], goTo("See all", link("approvals", undefined, { account: name }))));
  return items;
}

/** @param {AccountRef} account */
async function changes(account) {
  return (await agentChanges(account)).map((change) => {
    const { page, name } = subjectOf(change);
    return need("Change", [
      "An agent in owner mode changed ", h("a", { href: link(page, undefined, { account: account.name }) }, `${name} of ${account.name}`), ", ", relativeTime(change.at), ".",
      agentReason(change.reason), differences(change.diff),
    ], keepOrUndo(account, change));
  });
}

/** A halt of the owner's own is no news. @param {AccountRef} account */
async function trading({ name }) {
  /** @type {import("./account.js").Account} */
  const { halted_by: by, halt_reason: reason, running, warnings = [] } = await call("get_account", {}, { account: name });
  const open = goTo("Open", link("overview", undefined, { account: name }));
  if (by === "agent") return [need("Halted", [`An agent in owner mode halted ${name}.`, agentReason(reason)], open, "bad")];
  if (by === "service") return [need("Halted", [`pfin halted ${name}: ${reason}.`], open, "bad")];
  return running && warnings.length > 0 ? [need("Trading", [`Trading in ${name} is held up.`, detail(warnings[0])], open)] : [];
}

/** @param {AccountRef} account */
async function imports({ name: account }) {
  /** @type {import("./portfolio-scope.js").PortfolioList} */
  const { portfolios, feeds = [] } = await call("list_portfolios", {}, { account });
  const failing = feeds.flatMap(({ portfolio, problem }) => (problem ? need("Feed", [
    "The feed of the portfolio ", h("strong", {}, portfolio), ` in ${account} is failing.`, detail(withoutCommand(problem)),
  ], goTo("Open", link("imports", portfolio, { account })), "bad") : []));
  const unread = portfolios.filter(({ skipped }) => skipped > 0).map(({ name, skipped }) => need("Import", [
    `${skipped === 1 ? "1 row" : `${skipped} rows`} of the portfolio `, h("strong", {}, name), ` in ${account} ${skipped === 1 ? "was" : "were"} not understood.`,
    detail("Until that is settled, its figures are incomplete."),
  ], goTo("See the rows", link("imports", name, { account }))));
  return [...failing, ...unread];
}

/** A grant is about to end on its last day, or a short one in its last quarter. */
async function endingGrants() {
  /** @type {{grants: import("./grants.js").Grant[]}} */
  const { grants } = await call("list_grants", { ends_by: new Date(Date.now() + day), limit: 1000 });
  const ending = grants.filter(({ state, created_at: from, expires_at: until }) => {
    const life = Date.parse(until) - Date.parse(from);
    return state === "active" && Date.parse(until) - Date.now() < (life > day ? day : life / 4);
  });
  const renew = detail("To renew it, run ", h("code", {}, "pfin agent signin"), " or sign in again from its client.");
  if (ending.length > mostShown) return [need("Access", [`${ending.length} grants end within a day.`], goTo("See all", link("grants")))];
  return ending.map((grant) => need("Access", [
    "The access of ", h("strong", {}, h("bdi", {}, grant.agent)), ` to ${grant.account.name} ends `, relativeTime(grant.expires_at), ".", renew,
  ], goTo("Open", link("grants", grant.id, { account: grant.account.name }))));
}

/** What the next sync will bring needs nobody. */
async function stalePrices() {
  /** @type {{stale?: {symbol: string, reason: string, message: string}[]}} */
  const { stale = [] } = await call("list_prices");
  const behind = stale.filter(({ reason }) => reason !== "due");
  if (behind.length === 0) return [];
  const text = [`Prices are behind for ${firstFew(behind.map(({ symbol }) => symbol))}.`, detail(`${behind[0].symbol}: ${withoutCommand(behind[0].message)}`)];
  return [need("Prices", text, goTo("See prices", link("prices")))];
}

/**
 * @param {string} what
 * @param {Promise<HTMLElement[]>} check
 */
function orFailure(what, check) {
  return check.catch((error) => {
    if (sessionEnded(error)) throw error;
    return [need("Unknown", [`pfin could not check ${what}.`, detail(sentence(error.message))], null, "bad")];
  });
}

export function needsOwner() {
  return section("Needs you", async () => {
    const everywhere = Promise.all([orFailure("the grants", endingGrants()), orFailure("the prices", stalePrices())]);
    everywhere.catch(() => {}); // it is awaited below, unless the survey fails first
    const survey = await surveyAccounts();
    /** @type {(has: (one: import("./account.js").Surveyed) => unknown, what: string, check: (account: AccountRef) => Promise<HTMLElement[]>) => Promise<HTMLElement[][]>} */
    const inThose = (has, what, check) => Promise.all(survey.filter(has).map(({ account }) => orFailure(`${what} of ${account.name}`, check(account))));
    const found = await Promise.all([
      inThose((one) => one.proposals, "the proposals", proposals),
      inThose((one) => one.running || one.halted, "the trading", trading),
      inThose((one) => one.agent_changes, "the changes", changes),
      everywhere,
      inThose((one) => one.portfolios, "the portfolios", imports),
    ]);
    const items = found.flat(2);
    if (items.length === 0) items.push(need("All clear", ["Nothing is waiting for you."], null, "good"));
    return h("div", { className: "card list needs" }, h("ul", { className: "plain feed" }, ...items));
  });
}
