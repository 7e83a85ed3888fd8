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
  use_passkey: "use a passkey",
  add_passkey: "add a passkey",
  remove_passkey: "remove a passkey",
  add_notice_destination: "add a place for notices",
  remove_notice_destination: "remove a place for notices",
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
  import_prices: "import prices",
  sync_prices: "fetch prices",
  remove_prices: "remove prices",

  write_rule: "save a rule",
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
const irregular = { become: "became", deny: "denied", give: "gave", read: "read", run: "ran", undo: "undid", withdraw: "withdrew" };

/** @param {string} name */
export const words = (name) => name.replaceAll("_", " ");

/** @param {{action: string, effect: string, detail: Detail}} entry */
function phraseOf({ action, effect, detail }) {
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
