package portfolio_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	st "github.com/pfin/pfin/service/servicetest"
)

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	testenv.Must(t, err)
	return string(text)
}

func TestALongPlanComesInShortPages(t *testing.T) {
	const symbols = 300
	h := &household{Trader: st.Start(t, st.At(lastClose)).NewTrader()}
	text := plainHeader + "2026-06-29,deposit,,,,3000000\n"
	for i := range symbols {
		text += fmt.Sprintf("2026-06-29,buy,STOCK%d,100,100,\n", i)
	}
	add(t, h.Client, "main", text)
	st.Call(t, h.Client, api.SetPortfolio, api.PortfolioSettings{Name: "main", Tax: "taxable"})

	for goal, trades := range map[string]int{
		`"weights": {"STOCK1": 1}`:                             symbols,
		`"weights": {"STOCK1": 1}, "cash": 500, "sell": false`: 1,
	} {
		joined := api.RebalancePlan{WeightsAfter: map[string]float64{}}
		for cursor := "0"; cursor != ""; {
			page := ask(t, h.Client, api.PortfolioRebalancePlan, fmt.Sprintf(`{%s, "cursor": %q}`, goal, cursor))
			if max(page.TotalTrades, len(page.Trades)) != trades {
				t.Fatalf("a page has %d trades of %d, want %d in all", len(page.Trades), page.TotalTrades, trades)
			}
			joined.Trades = append(joined.Trades, page.Trades...)
			maps.Copy(joined.WeightsAfter, page.WeightsAfter)
			joined.Lots = append(joined.Lots, page.Lots...)
			cursor = page.NextCursor
		}
		ask(t, h.Client, api.PortfolioRebalancePlan, "{"+goal+"}")
		kept := st.Call(t, h.Client, api.ListRebalancePlans, api.None{}).Plans[0].Plan
		want := api.RebalancePlan{Trades: kept.Trades, WeightsAfter: kept.WeightsAfter, Lots: kept.Lots}
		if len(kept.Trades) != trades || asJSON(t, joined) != asJSON(t, want) {
			t.Errorf("the pages come to %s\nwant %s", asJSON(t, joined), asJSON(t, want))
		}
		h.MoveTo(h.Clock.Now().Add(time.Second))
	}

	long := api.RebalanceQuery{Weights: map[string]float64{"STOCK1": 1}, BriefPage: api.BriefPage{Limit: api.MostOwnerPageRows}}
	if plan := st.Call(t, h.Client, api.PortfolioRebalancePlan, long); len(plan.Trades) != symbols || plan.NextCursor != "" {
		t.Errorf("the owner's long page has %d trades, and the cursor %q", len(plan.Trades), plan.NextCursor)
	}
	long.Limit++
	st.WantText(t, st.Refused(t, ops.InvalidInput, h.Client, api.PortfolioRebalancePlan, long).Message, "from 1 to 50000")
	long.Limit = api.MostPageRows + 1
	st.WantText(t, st.Refused(t, ops.InvalidInput, h.grant("", api.ScopePortfolio), api.PortfolioRebalancePlan, long).Message, "from 1 to 1000")

	inPercent := h.grant("", api.ScopePercent)
	if page := ask(t, inPercent, api.PortfolioRebalancePlan, `{"weights": {"STOCK1": 1}}`); page.TotalTrades != symbols {
		t.Errorf("in percentages, the total is %d", page.TotalTrades)
	}
}
