package portfolio

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"
)

// Trade is one step of a plan. Quantity is negative for a sale. Price is in the
// position's currency, and Cash, which is what the trade brings in, is in the report's.
type Trade struct {
	Position       *Position
	Quantity, Cash decimal.Decimal
}

// Rebalance plans the trades that reach the weights, sales first. Holdings with
// no weight are sold, and the rest of the value is left in cash. Shares are
// traded to so many decimals, and rounded so that the plan never overspends.
// It also returns the gaps in the prices of symbols that are not held yet.
func (r *Report) Rebalance(weights map[string]decimal.Decimal, decimals int32) (trades []Trade, gaps []Gap, err error) {
	if !r.End.IsPositive() {
		return nil, nil, errors.New("the portfolio is worth nothing, so it has no weights")
	}
	targets := maps.Clone(weights)
	for _, p := range r.Positions {
		targets[p.Symbol] = weights[p.Symbol]
	}
	for _, symbol := range slices.Sorted(maps.Keys(targets)) {
		p := r.known[symbol]
		if p == nil || !p.Price.IsPositive() {
			return nil, nil, fmt.Errorf("%s has no price up to %s: give one", symbol, r.To)
		}
		price := p.Price.Mul(r.Rates[p.Currency])
		if price.IsZero() {
			return nil, nil, fmt.Errorf("%s is in %s: give the rate %[2]s%s among the prices", symbol, p.Currency, r.Currency)
		}
		if p.Quantity.IsZero() {
			gaps = append(gaps, p.gaps(r.To)...)
		}
		wanted := r.End.Mul(targets[symbol]).Div(price)
		quantity := decimal.Max(wanted.Sub(p.Quantity).RoundFloor(decimals), p.Quantity.Neg())
		if cash := cents(quantity.Mul(price)).Neg(); !cash.IsZero() {
			trades = append(trades, Trade{p, quantity, cash})
		}
	}
	slices.SortStableFunc(trades, func(a, b Trade) int { return cmp.Compare(a.Quantity.Sign(), b.Quantity.Sign()) })
	return trades, gaps, nil
}
