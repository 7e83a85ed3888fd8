import { surveyAccounts } from "./account.js";
import { accountName, here, link, setAccount } from "./address.js";
import { closeDialogs, emptyState, find, h, heading, nodes } from "./dom.js";
import { drawFrame } from "./frame.js";
import { showRecoveryNotice } from "./recovery.js";
import { routes } from "./routes.js";
import { failure, sectionsLoaded } from "./section.js";
import { claimSession, signedIn } from "./service.js";

/** @typedef {import("./dom.js").Child} Child */

const main = find("main");
let visit = new AbortController();
/** The page, record and account on show. A change of parameters alone keeps the reader's place. */
let shown = "";

/** @param {string} what */
const notFound = (what) => [heading("Not found", null), emptyState(what, h("a", { href: link("home", undefined, { account: "default" }) }, "Go home"))];

/**
 * @param {import("./routes.js").Visit} context
 * @returns {Promise<Child[]>}
 */
async function loadPage(context) {
  const { page, argument } = here();
  const route = routes.find(({ name }) => name === page);
  if (!route) return notFound("The console has no such page.");
  try {
    const draw = await route.load();
    return context.signal.aborted ? [] : await draw(argument, context);
  } catch (error) {
    return [heading(route.title ?? "Console", null), failure(error, show)];
  }
}

/** @param {AbortSignal} signal */
async function load(signal) {
  let name = accountName();
  /** @type {import("./routes.js").Visit} */
  const context = { params: here().params, signal, belongsTo: (account) => (name = account.name) };
  const [survey, content] = await Promise.all([surveyAccounts({ fresh: true }).catch(() => []), loadPage(context)]);
  const accounts = survey.map(({ account }) => account);
  const current = accounts.find((account) => account.name === name || account.id === name);
  if (!current && accounts.length > 0) return { accounts, content: notFound(`You have no account called “${name}”.`) };
  const halted = survey.find(({ account }) => account === current)?.halted;
  await sectionsLoaded(shown === place() ? 2000 : 100); // a page that is drawn again should not blink
  return { accounts, current, halted, content };
}

function place() {
  const { page, argument } = here();
  return JSON.stringify([page, argument, accountName()]);
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  main.ariaBusy = "true";
  main.inert = shown !== place(); // the old page's buttons would act on the new account
  const loaded = signedIn() ? await load(signal) : undefined;
  const state = signedIn() ? loaded : undefined; // loading may have found that the session has ended
  const content = state ? state.content : (await import("./proof.js")).signInPage();
  if (signal.aborted) return;

  if (state?.current) setAccount(state.current.name);
  drawFrame(state);
  drawPage(nodes(content), state ? place() : "");
}

/**
 * @param {(Node | string)[]} page
 * @param {string} at
 */
function drawPage(page, at) {
  const focusedId = main.contains(document.activeElement) && document.activeElement?.id;
  const kept = page[0] === main.firstChild; // the workspace keeps its element
  if (!kept) main.replaceChildren(...page);
  main.ariaBusy = null;
  main.inert = false;
  document.title = `${main.querySelector("h1")?.textContent ?? "Console"} · pfin`;
  if (at !== shown) scrollTo(0, 0);
  shown = at;
  if (kept || document.activeElement?.matches("#account select, dialog *")) return;
  const target = at ? focusedId && document.getElementById(focusedId) : /** @type {HTMLElement | null} */ (main.querySelector(".passkey button, input"));
  (target || main).focus({ preventScroll: true });
}

addEventListener("hashchange", () => {
  closeDialogs(); // each is about the page that opened it
  show();
});
addEventListener("refresh", show);
showRecoveryNotice(await claimSession());
await show();
