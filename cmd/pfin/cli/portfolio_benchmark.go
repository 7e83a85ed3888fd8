package cli

import (
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

// showReturns has a price source fetch a benchmark that the library lacks, and keep it current.
func (a *app) showReturns(query api.ReturnsQuery) error {
	o, err := a.asOwner()
	if err != nil {
		return err
	}
	returns, err := call(o, api.PortfolioAnalyze, query)
	if ops.CodeOf(err) == ops.NotFound && query.Benchmark != "" && fetchedFromSource(o, query.Benchmark) {
		returns, err = call(o, api.PortfolioAnalyze, query)
	}
	if err == nil && query.Benchmark != "" {
		_, err = call(o, api.WatchPrices, api.SymbolChoice{Symbol: query.Benchmark})
	}
	if err != nil {
		return err
	}
	return a.show(returns, func() { a.printReturns(returns) })
}

// fetchedFromSource reports whether a source was asked. If not, the missing prices are the error to show.
func fetchedFromSource(o *ownerCalls, symbol api.Symbol) bool {
	list, err := call(o, api.ListPriceSources, api.None{})
	if err != nil || !slices.ContainsFunc(list.Sources, func(source api.PriceSource) bool { return source.On }) {
		return false
	}
	_, err = call(o, api.SyncPrices, api.PriceSync{Symbols: []api.Symbol{symbol}})
	return err == nil
}
