// How the value is divided, against the owner's targets.
import { link, withParams } from "./address.js";
import { caveats, method, moneyFormat, rate, signedMoney, withDetail, withoutCommand } from "./amounts.js";
import { allocationChart } from "./chart.js";
import { button, card, h, segments, sentence } from "./dom.js";
import { money } from "./format.js";
import { section } from "./section.js";
import { pagedTable } from "./table.js";

/**
 * @typedef {import("./portfolio-scope.js").Scope} Scope
 * @typedef {{name: string, value: string, weight?: number, target?: number, drift?: number, to_target?: string, symbols?: string[]}} Group
 * @typedef {import("./amounts.js").Disclosure & {currency: string, by: string, groups: Group[]}} Allocation
 */

const divisions = ["class", "sector", "tag", "currency", "account"];

/** @param {Allocation} allocation @param {Group} group */
const groupName = ({ by }, { name }) => (by === "account" ? name : sentence(name));

/** @param {Allocation} allocation */
function ring(allocation, { amounts = true } = {}) {
  const parts = allocation.groups.map((group) => ({ name: groupName(allocation, group), value: Number(group.value) }));
  return allocationChart({ parts, format: amounts ? moneyFormat(allocation.currency) : undefined });
}

/** @param {number} drift */
const points = (drift) => `${Math.abs(100 * drift).toFixed(1)} points ${drift > 0 ? "over" : "under"}`;

/** The overview's part. @param {Scope} scope @param {Allocation} allocation By class. */
export function allocationCard(scope, allocation) {
  const [furthest] = allocation.groups.filter((group) => group.drift).sort((a, b) => Math.abs(b.drift ?? 0) - Math.abs(a.drift ?? 0));
  const isUnfinished = allocation.groups.some((group) => group.name === "unclassified");
  const classify = async () => (await import("./portfolio-classes.js")).classifyAll(scope);
  return card("Allocation", [h("a", { href: link("portfolios", scope.name, { view: "allocation" }) }, "Details")],
    ring(allocation, { amounts: false }),
    isUnfinished && h("p", {}, button("Give your holdings a class", classify, "link"), h("span", { className: "quiet" }, ", such as stocks or bonds.")),
    !isUnfinished && !scope.name && furthest?.drift && h("p", { className: "quiet" }, `Furthest from its target: ${furthest.name}, ${points(furthest.drift)}.`));
}

/** @param {Allocation} allocation */
function groupsTable(allocation) {
  const { currency, by, groups } = allocation;
  /** @type {import("./table.js").Column<Group>[]} */
  const targetColumns = [
    ["Target", (g) => g.target !== undefined && withDetail(rate(g.target), !!g.drift && points(g.drift)), "end"],
    ["To reach it", (g) => g.to_target && signedMoney(g.to_target, currency), "end"],
  ];
  return pagedTable([
    [sentence(by), (g) => withDetail(h("strong", {}, groupName(allocation, g)), g.symbols?.join(", "))],
    ["Value", (g) => money(g.value, currency), "end"],
    ["Weight", (g) => rate(g.weight), "end"],
    ...(groups.some((group) => group.target !== undefined) ? targetColumns : []),
  ], groups, "Nothing is held.");
}

/** @param {Scope} scope */
export function allocationView(scope) {
  const by = divisions.find((division) => division === scope.params.get("by")) ?? "class";
  const dialogs = () => import("./portfolio-classes.js");
  return [
    h("div", { className: "toolbar" },
      segments("Divide by", divisions.map((division) => ({ text: sentence(division), href: withParams({ by: division }), chosen: division === by }))),
      h("div", { className: "controls" },
        button("Classify holdings", async () => (await dialogs()).classifyAll(scope)),
        button("Set targets", async () => (await dialogs()).setTargets()),
        button("Make a plan", async () => (await dialogs()).makePlan(scope)))),
    section(null, async () => {
      /** @type {Allocation} */
      const allocation = await scope.ask("portfolio_allocation", { by, limit: 1000 });
      // A holding counts under each of its tags, so they are no parts of a whole.
      const chart = by !== "tag" && h("div", { className: "card" }, ring(allocation));
      const notes = { ...allocation, warnings: allocation.warnings?.map(withoutCommand), assumptions: allocation.assumptions?.filter((text) => !/, open Portfolios/.test(text)) };
      return [chart, await groupsTable(allocation), caveats(notes, scope.name), method(notes)];
    }),
  ];
}
