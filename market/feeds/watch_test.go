package feeds_test

import (
	"math"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestANamedSymbolStaysCurrentThoughItIsSold(t *testing.T) {
	const bought, sold = "2025-12-10,buy,AAA,5,100,USD,", "2025-12-17,sell,AAA,5,100,USD,"
	for name, whenNamed := range map[string][]string{"sold before": {bought, sold}, "sold after": {bought}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.vendors.SetPrice("AAA.US", monday.AddDays(-63), future, 100)
			w.hold(whenNamed...)
			w.add("tiingo")
			w.work()
			w.sync("AAA")
			w.hold(bought, sold)
			w.workAt(night(monday.AddDays(1)))
			w.wantLibrary("AAA tiingo USD 2025-11-03 2026-01-06")
		})
	}
}

func TestAWatchedSymbolIsKeptCurrentAndNoAgentCanWatchOne(t *testing.T) {
	w := newWorld(t)
	for _, code := range []string{"AAA.US", "BBB.US", "CCC.US"} {
		w.vendors.SetPrice(code, monday.AddDays(-63), future, 100)
	}
	watch := func(symbol api.Symbol) { st.Call(t, w.Client, api.WatchPrices, api.SymbolChoice{Symbol: symbol}) }
	w.hold("2025-12-10,buy,AAA,5,100,USD,", "2025-12-17,sell,AAA,5,100,USD,")
	watch("BBB")
	st.Call(t, w.Client, api.ImportPrices, api.PriceFile{Symbol: "BBB", Text: "date,close\n2025-12-01,100"})
	w.work()
	w.wantRequests("")

	w.add("tiingo")
	w.work()
	w.workAt(night(monday.AddDays(1)))
	w.wantLibrary("AAA tiingo USD 2025-12-03 2026-01-05; BBB file  2025-12-01 2025-12-01; BBB is can_move")
	st.Refused(t, ops.Forbidden, w.Grant(api.AllScopes()...).Client(), api.WatchPrices, api.SymbolChoice{Symbol: "CCC"})
	watch("AAA")
	w.work()
	w.wantRequests("/tiingo/daily/AAA/prices 2000-01-01")
	w.workAt(night(monday.AddDays(2)))
	w.wantLibrary("AAA tiingo USD 2025-11-03 2026-01-07; BBB file  2025-12-01 2025-12-01; BBB is can_move")
}

func TestABenchmarkInAnotherCurrencyBringsItsRate(t *testing.T) {
	for name, sources := range map[string][]string{"with rates": {"tiingo", "ecb"}, "without": {"tiingo"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.vendors.SetPrice("SPY.US", longAgo, future, 100)
			w.vendors.SetPrice("EURUSD", longAgo, future, 1.25)
			w.vendors.SetPrice("EURUSD", monday, future, 1)
			st.Call(t, w.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: "date,type,amount,currency\n2025-12-10,deposit,1000,EUR"})
			w.add(sources...)
			w.work()
			w.wantLibrary("")
			w.sync("SPY")
			if name == "without" {
				w.wantLibrary("SPY tiingo USD 2025-06-02 2026-01-05")
				return
			}
			w.wantLibrary("EURUSD ecb USD 2025-12-03 2026-01-05; SPY tiingo USD 2025-06-02 2026-01-05")
			returns := st.Call(t, w.Client, api.PortfolioAnalyze, api.ReturnsQuery{Benchmark: "SPY"})
			if b := returns.Benchmark; b == nil || math.Abs(b.TimeWeighted-0.25) > 1e-9 {
				t.Errorf("the dollar rose by a quarter: %+v", returns)
			}
		})
	}
}
