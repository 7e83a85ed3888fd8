package portfolio_test

import (
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestTheOverviewAgreesWithTheReportsThatItJoins(t *testing.T) {
	tr := st.Start(t, st.At(calendar.NewDate(2026, 1, 9))).NewTrader()
	const head = "date,type,symbol,quantity,price,amount\n"
	add(t, tr.Client, "one", head+"2026-01-05,deposit,,,,5000\n2026-01-05,buy,AAA,30,100,\n2026-01-06,sell,AAA,5,102,\n2026-01-08,sell,AAA,5,104,\n2026-01-08,dividend,AAA,,,9")
	add(t, tr.Client, "two", head+"2026-01-06,deposit,,,,900\n2026-01-06,buy,BBB,10,50,\n2026-01-09,balance,BBB,10,51,")
	closes := "date,close\n2026-01-05,100\n2026-01-06,102\n2026-01-07,101\n2026-01-08,104\n2026-01-09,105"
	st.Call(t, tr.Client, api.ImportPrices, api.PriceFile{Symbol: "AAA", Adjustment: "raw", Text: closes})
	st.Call(t, tr.Client, api.ClassifyHoldings, api.Classification{Symbols: []api.Classified{{Symbol: "AAA", Class: "stocks"}}})

	period := api.LedgerPeriod{From: calendar.NewDate(2026, 1, 7)}
	got := st.Call(t, tr.Client, api.GetPortfolioOverview, api.OverviewQuery{From: period.From, Benchmark: "AAA", Limit: 1})
	held := st.Call(t, tr.Client, api.PortfolioSnapshot, api.HoldingsQuery{BriefPage: api.BriefPage{Limit: 1}})
	profit := st.Call(t, tr.Client, api.PortfolioExplainPnL, api.ProfitQuery{LedgerPeriod: period})
	held.Accounts[0].Realized = profit.Realized // the overview's is that of the period
	want := api.PortfolioOverview{
		Returns: st.Call(t, tr.Client, api.PortfolioAnalyze, api.ReturnsQuery{LedgerPeriod: period, Benchmark: "AAA", Chart: true}),
		Profit:  profit.ProfitParts, CurrencyEffect: profit.CurrencyEffect,
		Classes: st.Call(t, tr.Client, api.PortfolioAllocation, api.AllocationQuery{}).Groups,
		Cash:    held.Cash, Accounts: held.Accounts, Reconciliations: held.Reconciliations, Holdings: held.Holdings, More: held.More,
	}
	if asJSON(t, got) != asJSON(t, want) {
		t.Errorf("got  %s\nwant %s", asJSON(t, got), asJSON(t, want))
	}

	alone := st.Call(t, tr.Client, api.GetPortfolioOverview, api.OverviewQuery{Benchmark: "NONESUCH"})
	st.WantText(t, alone.Returns, "There is no comparison with NONESUCH", "EndValue:6049.00")
	st.Refused(t, ops.Forbidden, tr.GrantOn(api.DefaultAccount, api.ScopePortfolio).Client(), api.GetPortfolioOverview, api.OverviewQuery{})
}
