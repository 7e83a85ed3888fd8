import { heading } from "./dom.js";
import { needsOwner } from "./needs.js";
import { overview } from "./portfolio-overview.js";
import { loadScope, preference } from "./portfolio-scope.js";
import { section } from "./section.js";

/** All the owner's money, and the steps that a new owner has left. @param {URLSearchParams} params */
async function money(params) {
  const scope = await loadScope(undefined, params);
  const isEmpty = scope.portfolios.length === 0;
  const hasStepsLeft = isEmpty || !(scope.benchmark || preference(params, "benchmark") || preference(params, "steps"));
  const figures = !isEmpty && overview(scope);
  return [hasStepsLeft && (await import("./first-steps.js")).firstSteps(scope), figures];
}

/** @type {import("./routes.js").Page} */
export function homePage(_, { params }) {
  const yourMoney = section("Your money", () => money(params)); // it takes longest, so it starts first
  return [heading("Home", null), needsOwner(), yourMoney];
}
