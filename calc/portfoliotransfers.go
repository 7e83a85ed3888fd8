package calc

import (
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/quant/portfolio"
)

// The signs of a transfer's quantity.
const arriving, leaving = 1, -1

// transfers reports whether any shares come or go in a direction.
func (l *Ledger) transfers(direction int) bool {
	for i := range l.Entries {
		if e := &l.Entries[i]; e.Kind == portfolio.Transfer && e.Quantity.Sign() == direction {
			return true
		}
	}
	return false
}

// sendersTo returns the other portfolios that the caller may read and that shares have left, since those may bring their lots.
func (c ledgerCall[T]) sendersTo(named api.Name) ([]Ledger, error) {
	others, _, err := c.otherLedgers(named)
	return slices.DeleteFunc(others, func(l Ledger) bool { return !l.transfers(leaving) }), err
}
