package portfolio_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	st "github.com/pfin/pfin/service/servicetest"
)

// everyReport has calls that share replays, and that sort and filter them in their own ways.
var everyReport = [][2]string{
	{"portfolio_gains", `{"symbol": "TOP"}`}, {"portfolio_gains", `{}`}, {"portfolio_gains", `{"wash_sales": false}`},
	{"portfolio_harvest", `{}`}, {"portfolio_covered_calls", `{}`}, {"portfolio_rebalance_plan", `{"weights": {"TOP": 0.5}}`},
	{"portfolio_inspect", `{"show": "holes"}`}, {"portfolio_snapshot", `{}`}, {"portfolio_explain_pnl", `{}`}, {"portfolio_allocation", `{}`},
	{"portfolio_inspect", `{"show": "lots"}`}, {"portfolio_income", `{}`}, {"portfolio_analyze", `{}`},
	{"portfolio_snapshot", `{"name": "main"}`}, {"portfolio_snapshot", `{"currency": "EUR"}`}, {"portfolio_snapshot", `{"as_of": "2026-04-01"}`},
}

func answerAll(t *testing.T, c *client.Client, backwards bool) []string {
	answers := make([]string, len(everyReport))
	for i := range everyReport {
		if backwards {
			i = len(everyReport) - 1 - i
		}
		answers[i] = answer(t, c, everyReport[i][0], everyReport[i][1])
	}
	return answers
}

func wantSameAnswers(t *testing.T, after string, got, want []string) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("after %s, %s answers\n%s\nwant\n%s", after, everyReport[i], got[i], want[i])
		}
	}
}

func TestAnotherNodesChangesShowInTheNextReport(t *testing.T) {
	writer, reader := st.TwoNodes(t, st.At(lastClose))
	h := taxpayerOn(t, writer)
	prices := func(file api.PriceFile) func() {
		return func() { st.Call(t, h.Client, api.ImportPrices, file) }
	}
	quiet := "date,close\n"
	for day := 15; day <= 19; day++ {
		quiet += fmt.Sprintf("2026-06-%d,100\n", day)
	}
	changes := []struct {
		name string
		make func()
	}{
		{"an import", func() {
			add(t, h.Client, "main", plainHeader+"2026-06-15,buy,NEW,10,100,\n2026-06-16,sell,GHOST,1,5,\n")
		}},
		{"a first series", prices(api.PriceFile{Symbol: "NEW", Adjustment: "raw", Text: quiet + "2026-06-22,101\n"})},
		{"a corrected close", prices(api.PriceFile{Symbol: "NEW", Adjustment: "raw", Text: quiet + "2026-06-22,102\n", Replace: true})},
		{"a jump", prices(api.PriceFile{Symbol: "NEW", Adjustment: "raw", Text: "date,close\n2026-06-22,102\n2026-06-23,51\n2026-06-24,51\n2026-06-25,51\n"})},
		{"its confirmation", func() {
			st.Call(t, h.Client, api.ConfirmPriceMove, api.PriceMove{Symbol: "NEW", Date: lastClose.AddDays(-7)})
		}},
		{"a split", prices(api.PriceFile{Symbol: "NEW", Text: "date,stock splits\n2026-06-23,2:1\n"})},
		{"a rate", prices(api.PriceFile{Symbol: "EURUSD", Adjustment: "raw", Text: "date,close\n2026-06-30,1.25\n"})},
		{"removing prices", func() { st.Call(t, h.Client, api.RemovePrices, api.SymbolChoice{Symbol: "NEW"}) }},
		{"a setting", func() { st.Call(t, h.Client, api.SetPortfolio, api.PortfolioSettings{Name: "ira", Tax: "taxable"}) }},
		{"an undo", func() { undo(t, h.Client, "main", 0) }},
		{"a removal", func() { remove(t, h.Client, "ira") }},
		{"a day", func() { h.MoveTo(h.Clock.Now().Add(24 * time.Hour)) }},
	}
	before := answerAll(t, h.On(reader).Session(), false)
	for _, change := range changes {
		change.make()
		got := answerAll(t, h.On(reader).Session(), false)
		if fmt.Sprint(got) == fmt.Sprint(before) {
			t.Errorf("%s changed no answer", change.name)
		}
		fresh := writer.AddNode()
		wantSameAnswers(t, change.name, got, answerAll(t, h.On(fresh).Session(), true))
		fresh.Stop()
		before = got
	}
}

func TestCallersThatShareAReplayDoNotDisturbEachOther(t *testing.T) {
	h := newTaxpayer(t)
	add(t, h.Client, "main", plainHeader+"2026-06-16,sell,GHOST,7,5,\n")
	inAmounts, inPercent := h.grant("", api.ScopePortfolio), h.grant("", api.ScopePercent)
	wantPercent := answerAll(t, inPercent, false)
	h.Restart()
	wantAmounts := answerAll(t, inAmounts, false)
	var callers sync.WaitGroup
	for _, backwards := range []bool{false, true} {
		callers.Go(func() { wantSameAnswers(t, "other calls", answerAll(t, inAmounts, backwards), wantAmounts) })
		callers.Go(func() { wantSameAnswers(t, "other calls", answerAll(t, inPercent, backwards), wantPercent) })
	}
	callers.Wait()
}
