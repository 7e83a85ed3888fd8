package portfolio

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/performance"
)

// Returns gives the return up to each of the days after the first, free of the
// effect of deposits. Money moves at the day's prices: in before its trades, and out after them.
func (r *Report) Returns() ([]float64, error) {
	returns := make([]float64, len(r.Days)-1)
	for i, day := range r.Days[1:] {
		market, ok := growth(r.Days[i].Value, day.before)
		trading, alsoOK := growth(day.before.Add(day.PaidIn), day.Value.Add(day.PaidOut))
		if !ok || !alsoOK {
			return nil, fmt.Errorf("on %s the portfolio had no capital to earn on", day.Date)
		}
		returns[i] = market*trading - 1
	}
	return returns, nil
}

func growth(from, to decimal.Decimal) (factor float64, defined bool) {
	if from.Equal(to) {
		return 1, true
	}
	return to.InexactFloat64() / from.InexactFloat64(), from.IsPositive() && !to.IsNegative()
}

// MoneyWeighted returns every annual rate at which the start value and the flows grow to the end value.
func (r *Report) MoneyWeighted(ctx context.Context) ([]float64, error) {
	flows := []performance.Flow{{Date: r.From, Amount: -r.Start.InexactFloat64()}, {Date: r.To, Amount: r.End.InexactFloat64()}}
	for _, day := range r.Days {
		if net := day.PaidOut.Sub(day.PaidIn); !net.IsZero() {
			flows = append(flows, performance.Flow{Date: day.Date, Amount: net.InexactFloat64()})
		}
	}
	return performance.XIRR(ctx, flows)
}
