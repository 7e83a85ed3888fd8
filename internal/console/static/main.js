import { activityPage } from "./activity.js";
import { find, nodes, problem } from "./dom.js";
import { refresh } from "./forms.js";
import { grantsPage } from "./grants.js";
import { claimSession, signedIn } from "./service.js";
import { logOut, sessionsPage, signInPage } from "./sessions.js";

/** @type {Map<string, (argument?: string) => Promise<import("./dom.js").Child[]>>} */
const pages = new Map([
  ["grants", grantsPage],
  ["sessions", sessionsPage],
  ["activity", activityPage],
]);

let latest = 0;

async function show() {
  const turn = ++latest;
  const [, requested, argument] = location.hash.split("/");
  const name = pages.has(requested) ? requested : "grants";
  const content = signedIn() && (await pages.get(name)?.(argument).catch((error) => [problem(error)]));
  if (turn !== latest) return; // the person has moved on

  // Asked again, since loading may have found that the session has ended.
  const open = signedIn();
  const main = find("main");
  main.replaceChildren(...nodes(open && content ? content : signInPage()));
  find("nav").hidden = find("#tools").hidden = !open;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  document.title = `${main.querySelector("h1")?.textContent ?? "Console"} · pfin`;
  (open ? main : find("input")).focus({ preventScroll: true });
}

find("#log-out").onclick = () => logOut().catch(refresh);
addEventListener("hashchange", show);
await claimSession();
await show();
