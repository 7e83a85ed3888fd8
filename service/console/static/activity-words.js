// What an audit entry's action is called in a sentence.

/** @typedef {Record<string, string | undefined>} Detail */

/** Each phrase follows "tried to". @type {Record<string, string | ((detail: Detail) => string)>} */
const phrases = {
  enrol_owner: "become the owner",
  sign_in: "sign in",
  create_session: "sign in",
  claim_session: "open the console",
  sign_out: "sign out",
  end_session: "end a session",
  change_password: "change the password",
  replace_authenticator: "replace the authenticator",
  use_recovery_code: "use a recovery code",
  get_spare_recovery_code: "get a spare recovery code",
  replace_recovery_codes: "replace the recovery codes",
  unlock_service: "unlock the broker keys",
  use_key_file: "change the use of the key file",
  use_passkey: "use a passkey",
  add_passkey: "add a passkey",
  remove_passkey: "remove a passkey",
  add_notice_destination: "add a place for notices",
  remove_notice_destination: "remove a place for notices",
  send_test_notice: "send a test notice",
  renew_grants: "renew grants",
  approve_grant: ({ agent }) => (agent ? `give access to “${agent}”` : "approve a grant"),
  deny_grant: "deny a request for access",
  collect_grant: "collect its grant",
  rotate_grant: "renew its token",
  revoke_grant: ({ agent }) => (agent ? `revoke the access of “${agent}”` : "revoke a grant"),
  revoke_all_grants: "revoke every grant",
  get_own_grant: "check its grant",
  get_agent_account_snapshot: "read the account’s summary",
  list_audit: "read the activity",
  verify_audit: "verify the audit log",
  survey_accounts: "read what there is in each account",

  update_strategy: "change the strategy",
  tighten_limits: "tighten the limits",
  set_limits: "change the limits",
  review_limits: "change the limits",
  set_mode: "change the mode",
  set_simulator: "change the simulator’s costs",
  undo_change: "undo a change",
  halt_pipeline: "halt trading",
  start_pipeline: "start trading",
  review_start: "start trading",
  run_pipeline: "run the pipeline",
  cancel_order: "cancel an order",
  record_forecast: "record a forecast",
  report_agent_feedback: "give feedback",
  link_broker: "link a broker",
  unlink_broker: "unlink a broker",
  create_account: ({ account }) => (account ? `create the account ${account}` : "create an account"),

  preflight_proposal: "check a trade",
  create_proposal: "propose a trade",
  withdraw_proposal: "withdraw a proposal",
  reconcile_proposal: "check a proposal’s orders",
  review_proposal: "review a proposal",
  open_approval: "open an approval link",
  approve_proposal: "approve a proposal",
  reject_proposal: "reject a proposal",

  import_portfolio: "import an export",
  undo_portfolio_import: "undo an import",
  remove_portfolio: "remove a portfolio",
  export_portfolio: "export a portfolio",
  set_portfolio: "change a portfolio’s settings",
  dismiss_portfolio_rows: "dismiss rows of an export",
  link_portfolio: "link a portfolio to its broker",
  sync_portfolios: "fetch a broker’s statement",
  unlink_portfolio: "unlink a portfolio",
  classify_holdings: "classify holdings",
  set_class_targets: "change the targets by class",
  delete_rebalance_plan: "delete a plan",
  portfolio_snapshot: "read the holdings",
  portfolio_analyze: "read the returns",
  portfolio_explain_pnl: "read where the profit came from",
  portfolio_inspect: "read a portfolio’s records",
  portfolio_allocation: "read the allocation",
  portfolio_income: "read the income",
  portfolio_gains: "read the realized gains",
  portfolio_harvest: "look for losses to harvest",
  portfolio_covered_calls: "read the covered calls",
  portfolio_rebalance_plan: "make a rebalancing plan",

  add_price_source: "add a price source",
  remove_price_source: "turn a price source off",
  choose_listing: "choose a symbol’s listing",
  confirm_price_move: "confirm a price’s move",
  watch_prices: "watch a symbol",
  import_prices: "import prices",
  sync_prices: "fetch prices",
  remove_prices: "remove prices",

  import_dataset: "import a dataset",
  store_result: "store a result",
  prune_artifacts: "delete datasets and results",
  job_submit: "start a job",
  job_cancel: "cancel a job",

  write_rule: "save a rule",
  write_ruleset: "save a set of rules",
  translate_pine: "translate a Pine script",
  prune_findings: "delete old findings",
  run_study: "run a study",
  run_panel: "run a study",
  run_walk_forward: "run a walk-forward",
  backtest_rule: "run a backtest",
  backtest_cross_sectional: "run a backtest",
  backtest_portfolio: "run a backtest",
  open_finding: "open a finding",
  adopt_finding: "adopt a rule",
  review_adoption: "adopt a rule",

  pair_page: "pair a page",
  attach_page: "attach a page",
  detach_page: "detach a page",
  app_call: "use a page’s control",
  app_batch: "use a page’s controls",
  unknown_operation: "call an operation that does not exist",
};

/** @type {Record<string, string>} */
const irregular = {
  become: "became", choose: "chose", classify: "classified", deny: "denied", give: "gave", make: "made", read: "read", run: "ran", send: "sent",
  undo: "undid", verify: "verified", withdraw: "withdrew",
};

const changesWithOrders = ["update_strategy", "tighten_limits", "set_limits", "set_mode", "undo_change", "halt_pipeline", "start_pipeline", "adopt_finding"];

/** @param {string} name */
export const words = (name) => name.replaceAll("_", " ");

/** @param {{action: string, effect: string, detail: Detail}} entry */
function phraseOf({ action, effect, detail }) {
  // A change has a second entry for the orders that it placed or canceled, which would read as a second change.
  if (changesWithOrders.includes(action) && !detail.revision && Object.keys(detail).some((key) => key.startsWith("order_"))) return "update orders";
  if (Object.hasOwn(phrases, action)) {
    const phrase = phrases[action];
    return typeof phrase === "string" ? phrase : phrase(detail);
  }
  if (/^(get|list)_/.test(action)) return `read the ${words(action).replace(/^\w+ /, "")}`;
  return effect === "compute" ? `run the calculation “${words(action)}”` : `call “${words(action)}”`;
}

/** What follows the actor's name. @param {{action: string, effect: string, outcome: string, detail: Detail}} entry */
export function deed(entry) {
  const phrase = phraseOf(entry);
  if (entry.outcome === "ok") return phrase.replace(/^\w+/, (verb) => irregular[verb] ?? `${verb.replace(/e$/, "")}ed`);
  const lead = { dry_run: "did a dry run to", intent: "began to" }[entry.outcome] ?? "tried to";
  return `${lead} ${phrase}`;
}
