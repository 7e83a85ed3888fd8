import { accountName } from "./address.js";
import { call } from "./service.js";

/** @typedef {{id: string, name: string, mode: string}} AccountRef */
/** @typedef {{symbols?: string[], max_order?: string, daily_turnover?: string}} Limits */

/**
 * @typedef {object} Account What get_account returns.
 * @property {AccountRef} account
 * @property {boolean} running
 * @property {boolean} [halted]
 * @property {"owner" | "agent" | "service"} [halted_by]
 * @property {string} [halt_reason]
 * @property {{cash: string, equity: string}} paper
 * @property {{amount: string, cash: string, equity: string}} managed
 * @property {Limits} limits
 * @property {string[]} [warnings]
 */

/**
 * Calls an operation on the account in the address.
 * @param {string} name
 * @param {object} [input]
 */
export const onAccount = (name, input) => call(name, input, { account: accountName() });

/** @param {{name: string, mode: string}} account */
export const named = ({ name, mode }) => `${name} (${mode})`;

/** @typedef {{account: AccountRef, running?: boolean, halted?: boolean, proposals?: boolean, agent_changes?: boolean, portfolios?: boolean}} Surveyed */

/** @type {Promise<Surveyed[]> | undefined} */
let surveyed;

/** The owner's accounts and what there is in each, which the frame asks for once for each page. */
export function surveyAccounts({ fresh = false } = {}) {
  if (fresh || !surveyed) surveyed = call("survey_accounts").then(({ accounts }) => accounts);
  return surveyed;
}

export const listAccounts = async () => (await surveyAccounts()).map(({ account }) => account);

/** The account in the address, for a page that is on show. */
export async function currentAccount() {
  const name = accountName();
  const account = (await listAccounts()).find((one) => one.name === name || one.id === name);
  if (!account) throw new Error(`you have no account called “${name}”`);
  return account;
}
