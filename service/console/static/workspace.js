import { currentAccount } from "./account.js";
import { here } from "./address.js";
import { h, heading, problem } from "./dom.js";
import { signedIn } from "./service.js";
import { Host } from "./workspace-host.js";
import { attachBar, pagesPanel } from "./workspace-pairing.js";
import { indicatorsPanel, linesPanel, ticketPanel, watchlistPanel } from "./workspace-panels.js";
import { chartView } from "./workspace-view.js";

/** @param {import("./workspace-host.js").Account} account */
function build(account) {
  const host = new Host(account);
  const refusal = h("div", {});
  /** @type {(call: Promise<unknown>) => Promise<void>} */
  const showOutcome = (call) => call.then(() => refusal.replaceChildren(), (error) => refusal.replaceChildren(problem(error))).then(update);
  /** @type {import("./workspace-view.js").Act} */
  const act = (control, args) => showOutcome(host.use("chart", control, args));
  const [attach, pages, chart] = [attachBar(host), pagesPanel(host), chartView(host, act, (line) => showOutcome(host.saveLine(line)))];
  const [indicators, lines, watchlist, ticket] = [indicatorsPanel(host, act), linesPanel(host, act), watchlistPanel(host, act), ticketPanel(host)];
  const update = () => [attach, chart, indicators, lines, watchlist, ticket].forEach((part) => part.update());
  let frame = 0;
  host.addEventListener("change", () => { // an agent's call does not wait for the screen
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  });
  const offered = h("span", { hidden: true }, " This browser’s own agent can use it too, but cannot propose.");
  const element = h("div", { className: "workspace" },
    heading("Workspace", h("span", {}, "A chart that you and your agents work on together, through the same controls.", offered)), attach.element,
    h("div", {}, refusal, chart.element, h("div", { className: "columns" }, indicators.element, lines.element)),
    h("div", {}, watchlist.element, ticket.element, pages.element));
  return { host, element, update, attach, pages, offered };
}

/** It outlives a visit to the console's other pages, so that approving a proposal detaches nothing. @type {ReturnType<typeof build> | undefined} */
let workspace;
/** @type {AbortController | undefined} */
let offer;

const onScreen = () => signedIn() && here().page === "workspace";

for (const change of ["hashchange", "refresh"]) addEventListener(change, () => onScreen() || offer?.abort());

export async function workspacePage() {
  const account = await currentAccount();
  if (!workspace || workspace.host.account.id !== account.id) {
    workspace?.attach.close();
    workspace = build(account);
  }
  const { host, element, update, pages, offered } = workspace;
  await Promise.all([host.load(account), pages.load()]);
  update();
  offer?.abort();
  offer = new AbortController();
  // The browser's own agent has no grant to answer for a proposal. A browser that refuses the offer loses only the tools.
  offered.hidden = !(onScreen() && await host.adapter.offerToBrowser({ policy: { deny: { classes: ["trade"] } }, signal: offer.signal }).catch(() => false));
  return [element];
}
