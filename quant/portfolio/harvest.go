package portfolio

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Loss is a lot that is worth less than its basis.
type Loss struct {
	// Disposal is what selling this lot alone would realize.
	*Disposal
	Position *Position
	// ClearFrom is the first day on which no purchase so far would wash it, or zero if none would now.
	ClearFrom calendar.Date
	// CoversCall is true if selling it would leave a written call without its shares.
	CoversCall bool

	sale sale
	// change is the proceeds less the basis, and unitBasis the basis of one share.
	change, unitBasis num
}

// Harvest lists the lots of taxable accounts that a sale on a day would close at a loss, the largest first.
// It also returns what selling them all would realize, apart from those that cover a call. The report needs [Query.Taxes].
func (r *Report) Harvest(day calendar.Date) (losses []Loss, together Gains) {
	kept := r.keptForCalls()
	var sales []sale
	for _, p := range r.Positions {
		price := r.unitPrice(p)
		if p.Tax != Taxable || !price.IsPositive() {
			continue
		}
		free := p.Quantity.Sub(kept[p])
		for _, loss := range p.lossesAt(price, day) {
			s := loss.sale
			loss.CoversCall = s.quantity.GreaterThan(free)
			losses = append(losses, loss)
			if loss.CoversCall {
				s.quantity = free
			}
			if s.quantity.IsPositive() {
				sales, free = append(sales, s), free.Sub(s.quantity)
			}
		}
	}
	for _, d := range sellTogether(sales, day, nil) {
		together.Add(d)
	}
	slices.SortStableFunc(losses, func(a, b Loss) int { return a.change.compare(b.change) })
	return losses, together
}

// lossesAt returns the lots that are at a loss, those that cost most a share first.
func (p *Position) lossesAt(price decimal.Decimal, day calendar.Date) (losses []Loss) {
	for i := range p.TaxLots {
		s := sale{p, &p.TaxLots[i], p.TaxLots[i].Quantity, price}
		d := sellAlone(s, day)
		if d.mayBeWashed() {
			losses = append(losses, Loss{
				Disposal: d, Position: p, ClearFrom: s.clearFrom(day),
				sale: s, change: toNum(d.Proceeds).Sub(toNum(d.Basis)), unitBasis: divide(toNum(s.lot.Basis), toNum(s.quantity)),
			})
		}
	}
	if p.method != Average { // which sells the oldest first
		slices.SortStableFunc(losses, func(a, b Loss) int { return b.unitBasis.compare(a.unitBasis) })
	}
	return losses
}

func (s sale) clearFrom(day calendar.Date) calendar.Date {
	for _, r := range slices.Backward(s.position.replacementsOn(day)) {
		if r.purchase != s.lot.purchase {
			return r.Bought + WashDays + 1
		}
	}
	return 0
}
