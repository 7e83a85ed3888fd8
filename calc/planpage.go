package calc

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pfin/pfin/api"
)

// pagePlan cuts a whole plan down to a page. Its trades, its weights and its lots are paged as one list,
// in that order, so the first page has every trade if they fit.
func pagePlan(plan *api.RebalancePlan, page api.BriefPage) error {
	trades, weights, lots := plan.Trades, plan.WeightsAfter, plan.Lots
	names := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	weightsStart := len(trades)
	lotsStart := weightsStart + len(names)
	return fitPage(plan, &plan.More, lotsStart+len(lots), page, func(from, to int) {
		plan.Trades = rowsOf(trades, from, to, asIs)
		plan.TotalTrades = 0
		if len(plan.Trades) < len(trades) {
			plan.TotalTrades = len(trades)
		}
		plan.WeightsAfter = map[string]float64{}
		for _, name := range rowsOf(names, from-weightsStart, to-weightsStart, asIs) {
			plan.WeightsAfter[name] = weights[name]
		}
		plan.Lots = rowsOf(lots, from-lotsStart, to-lotsStart, asIs)
	})
}
