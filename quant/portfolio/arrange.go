package portfolio

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

// The steps of a day. Exports rarely give the time, so shares arrive before any leave.
const (
	stepMergeOut = iota
	stepReshape
	stepArrive
	stepLeave
	stepState
)

func (e *Entry) step() int {
	switch leaves := e.Quantity.IsNegative(); {
	case e.Kind == Merger && leaves:
		return stepMergeOut
	case e.Kind == Merger, e.Kind == Split:
		return stepReshape
	case e.Kind == Balance:
		return stepState
	case leaves:
		return stepLeave
	}
	return stepArrive
}

// arrange returns a copy of a ledger in the order in which it is applied.
func arrange(ledger []Entry) []Entry {
	order := make([]int, len(ledger))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &ledger[i], &ledger[j]
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.step(), b.step()), cmp.Compare(i, j))
	})
	entries, held := make([]Entry, len(ledger)), map[string]decimal.Decimal{}
	for at, i := range order {
		e := ledger[i]
		if _, known := held[e.Symbol]; !known && e.step() == stepMergeOut && isCUSIP(e.Symbol) {
			e.Symbol = cmp.Or(onlyHolding(held, e.Quantity.Neg()), e.Symbol)
		}
		if entries[at] = e; e.MovesShares() {
			held[e.Symbol] = held[e.Symbol].Add(e.Quantity)
		} else if e.Kind == Balance && e.Symbol != "" {
			held[e.Symbol] = e.Quantity
		}
	}
	return entries
}

// isCUSIP spots how brokers name shares that have lost their ticker.
func isCUSIP(symbol string) bool { return len(symbol) == 9 && symbol[8]-'0' <= 9 }

// onlyHolding returns the symbol of which exactly so many shares are held, if there is just one.
func onlyHolding(held map[string]decimal.Decimal, quantity decimal.Decimal) (only string) {
	for symbol, shares := range held {
		if shares.Equal(quantity) {
			if only != "" {
				return ""
			}
			only = symbol
		}
	}
	return only
}
