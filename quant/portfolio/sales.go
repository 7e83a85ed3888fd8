package portfolio

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Replacement is a recent purchase that is still held, and would wash a loss.
type Replacement struct {
	// Symbol is that of the shares, or of an option to buy them.
	Account, Symbol string
	Tax             TaxTreatment
	Bought          calendar.Date
	// Quantity is in the shares whose loss it would wash.
	Quantity decimal.Decimal

	purchase *purchase
}

// recentTrades is a security's wash window at the end of the period.
type recentTrades struct {
	// replacements are in the order of purchase.
	replacements []*Replacement
	byLot        map[*lot]*Replacement
	// lastLoss is the day of the latest loss that a purchase could still wash.
	lastLoss calendar.Date
}

func (b *book) reportRecent(s *security) *recentTrades {
	w := &s.window
	if w.reported != nil {
		return w.reported
	}
	w.sort()
	w.reported = &recentTrades{byLot: map[*lot]*Replacement{}}
	for _, c := range w.candidates {
		if !b.query.WashSales || !c.isOpenOn(b.day) {
			continue
		}
		bought := c.lot.period.purchase
		r := &Replacement{
			Account: bought.account, Symbol: c.position.security.symbol, Tax: bought.tax, Bought: bought.day,
			Quantity: toDecimal(c.lot.quantity.Mul(c.position.sharesEach(s))), purchase: bought,
		}
		w.reported.replacements, w.reported.byLot[c.lot] = append(w.reported.replacements, r), r
	}
	for _, loss := range w.losses {
		if loss.quantity.IsPos() {
			w.reported.lastLoss = loss.disposal.Sold
		}
	}
	return w.reported
}

// replacementsOn returns the purchases that would wash a sale on a day.
func (p *Position) replacementsOn(day calendar.Date) []*Replacement {
	if p.recent == nil {
		return nil
	}
	all := p.recent.replacements
	first, _ := slices.BinarySearchFunc(all, day-WashDays, func(r *Replacement, from calendar.Date) int { return cmp.Compare(r.Bought, from) })
	return all[first:]
}

// WashesUntil returns the last day on which a purchase would wash a loss that was already taken, or zero if none is left by a day.
func (p *Position) WashesUntil(day calendar.Date) calendar.Date {
	if p.recent == nil || p.recent.lastLoss.IsZero() || day > p.recent.lastLoss+WashDays {
		return 0
	}
	return p.recent.lastLoss + WashDays
}

// sale is part of a lot that would be sold at a price, which is that of one unit in the report's currency.
type sale struct {
	position        *Position
	lot             *TaxLot
	quantity, price decimal.Decimal
}

// disposal returns what a sale would realize, before wash sales.
func (s sale) disposal(day calendar.Date) *Disposal {
	p := s.position
	d := &Disposal{Account: p.Account, Symbol: p.Symbol, Tax: p.Tax, TaxLot: *s.lot, Sold: day, Proceeds: s.quantity.Mul(s.price).Round(2)}
	if s.quantity.Equal(s.lot.Quantity) {
		d.Basis = s.lot.Basis.Round(2)
	} else {
		d.Quantity, d.Basis = s.quantity, s.lot.Basis.Mul(s.quantity).DivRound(s.lot.Quantity, 2)
	}
	if s.quantity.IsNegative() {
		d.Basis, d.Proceeds = d.Proceeds.Neg(), d.Basis.Neg()
	}
	return d
}

// sellTogether returns what some sales on one day would realize. The shares that they sell replace nothing.
// alsoBought has the purchases that go with them, by symbol.
func sellTogether(sales []sale, day calendar.Date, alsoBought map[string][]*Replacement) []*Disposal {
	used := map[*Replacement]decimal.Decimal{}
	disposals := make([]*Disposal, len(sales))
	var losses []int
	for i, s := range sales {
		disposals[i] = s.disposal(day)
		if r := s.lot.unmatched; r != nil {
			used[r] = used[r].Add(s.quantity)
		}
		if disposals[i].mayBeWashed() {
			losses = append(losses, i)
		}
	}
	slices.SortStableFunc(losses, func(i, j int) int { return cmp.Compare(disposals[i].Acquired, disposals[j].Acquired) })
	open := map[*recentTrades][]*Replacement{}
	for _, i := range losses {
		p := sales[i].position
		replacements, started := open[p.recent]
		if !started {
			replacements = slices.Concat(p.replacementsOn(day), alsoBought[p.Symbol])
		}
		for len(replacements) > 0 && used[replacements[0]].GreaterThanOrEqual(replacements[0].Quantity) {
			replacements = replacements[1:]
		}
		disposals[i].wash(replacements, used)
		open[p.recent] = replacements
	}
	return disposals
}

// wash matches a loss with what is not yet used of some purchases.
func (d *Disposal) wash(replacements []*Replacement, used map[*Replacement]decimal.Decimal) {
	left := d.Quantity
	for _, r := range replacements {
		if !left.IsPositive() {
			return
		}
		shares := decimal.Min(left, r.Quantity.Sub(used[r]))
		if !shares.IsPositive() || r.purchase != nil && r.purchase == d.purchase {
			continue
		}
		amount := d.Gain().Neg().Mul(shares).DivRound(left, 2)
		d.Disallowed, left, used[r] = d.Disallowed.Add(amount), left.Sub(shares), used[r].Add(shares)
		d.Washes = append(d.Washes, Wash{Account: r.Account, Symbol: r.Symbol, Tax: r.Tax, Bought: r.Bought, Quantity: shares, Disallowed: amount})
	}
}

// sellAlone returns what a sale would realize, if nothing else were sold.
func sellAlone(s sale, day calendar.Date) *Disposal {
	d := s.disposal(day)
	if d.mayBeWashed() {
		d.wash(s.position.replacementsOn(day), map[*Replacement]decimal.Decimal{})
	}
	return d
}

// unitPrice returns what one share or contract is worth in the report's currency, or zero without a price or a rate.
func (r *Report) unitPrice(p *Position) decimal.Decimal {
	return p.Price.Mul(p.Instrument.Multiplier).Mul(r.Rates[p.Currency])
}
