package portfolio_test

import (
	"slices"
	"testing"

	"github.com/pfin/pfin/api"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestAChartKeepsThePeakAndTroughOfValueAndReturn(t *testing.T) {
	h := newHousehold(t)
	// The second purchase parts the value's extremes from the return's.
	const second = 150
	for _, symbol := range []string{"SPY", "AAA", "BBB"} {
		h.ledger("1").invest(0, symbol, "10").invest(second, symbol, "300").saveAs("main")
		closes := h.closes[symbol]
		points := st.Call(t, h.Client, api.PortfolioAnalyze, api.ReturnsQuery{Chart: true}).Values
		var values, returns []float64
		for _, point := range points[1:] {
			values = append(values, point.Equity.InexactFloat64())
			returns = append(returns, *point.Return)
		}
		if len(points) > 120 || !points[0].Equity.IsZero() {
			t.Errorf("%d points, from %v", len(points), points[0])
		}
		wantNear(t, "the lowest value", slices.Min(values), 10*slices.Min(closes[:second]), 0.006)
		wantNear(t, "the highest value", slices.Max(values), 310*slices.Max(closes[second:]), 0.006)
		wantNear(t, "the lowest return", slices.Min(returns), slices.Min(closes)/closes[0]-1, 1e-6)
		wantNear(t, "the highest return", slices.Max(returns), slices.Max(closes)/closes[0]-1, 1e-6)
		wantNear(t, "what was paid in", points[len(points)-1].PaidIn.InexactFloat64(), 10*closes[0]+300*closes[second], 0.006)
		remove(t, h.Client, "main")
	}
}
