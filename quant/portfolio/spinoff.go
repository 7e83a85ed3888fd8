package portfolio

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// spunOff ties new shares to the parent whose last price may still include them.
type spunOff struct {
	parent *instrument
	date   calendar.Date
	// perParent is how many came for each of the parent's shares.
	perParent num
}

// spinOff adds new shares, which take a part of the cost of each of the parent's lots, and their dates.
func (b *book) spinOff(e *event) {
	p := e.position
	setting, isSet := p.account.ledger.spinOffOf(p.security)
	if e.Kind == Merger && e.counterpart == nil && !isSet {
		b.note(p.account, "%s arrived on %s with no shares leaving, and is taken as a spin-off at no cost.", p.security.symbol, b.day)
		b.addOrOffset(p, lot{stake: stake{quantity: e.quantity}, acquired: b.day})
		b.changed(p.instrument)
		return
	}
	parent := e.parent(cmp.Or(setting.Parent, e.Parent))
	if parent == nil {
		b.markFromEntry(e)
		b.hole(p.account, "%s was spun off, and the ledger does not show from what. Its cost is unknown until the owner names the parent.", p.security.symbol)
		b.addFromOutside(p, lot{stake: stake{quantity: e.quantity}, unknown: true})
		return
	}
	b.refresh(parent.instrument)
	b.refresh(p.instrument)
	share, known := toNum(setting.Share), true
	if !isSet {
		share, known = b.spinOffShare(e, parent)
	}
	if !known {
		b.hole(p.account, "%s was spun off from %s, and how that divides the cost is unknown. Import both prices of that day, or set the share.", p.security.symbol, parent.security.symbol)
	}
	b.priceSpinOff(e, parent, share)
	kept := parent.list()
	given := slices.Clone(kept)
	for i := range kept {
		moved := stake{cost: cents(kept[i].cost.Mul(share)), listed: cents(kept[i].listed.Mul(share))}
		kept[i].remove(&moved)
		kept[i].unknown = kept[i].unknown || !known
		given[i].cost, given[i].listed, given[i].unknown = moved.cost, moved.listed, kept[i].unknown
	}
	parent.replace(kept)
	for _, l := range rescale(given, e.quantity) {
		b.addOrOffset(p, b.inTermsOf(p, parent, l))
	}
	b.changed(parent.instrument)
	b.changed(p.instrument)
}

func (l *Ledger) spinOffOf(s *security) (SpinOffCost, bool) {
	for _, setting := range l.SpinOffs {
		if slices.Contains(s.symbols, setting.Symbol) && !setting.Share.IsNegative() && !tooLarge(&setting.Share) && toFloat(toNum(setting.Share)) <= 1 {
			return setting, true
		}
	}
	return SpinOffCost{}, false
}

// parent returns the holding that a spin-off came from: the one that is named, or else the account's only other.
func (e *event) parent(symbol string) *position {
	a := e.position.account
	candidates := a.positions
	if named := cmp.Or(e.counterpart, a.bySymbol[symbol]); named != nil || symbol != "" {
		candidates = []*position{named}
	}
	var only *position
	for _, p := range candidates {
		if p == nil || p == e.position || !p.held.quantity.IsPos() || p.security.Kind == KindOption || p.security.Kind == KindBond {
			continue
		}
		if only != nil {
			return nil
		}
		only = p
	}
	return only
}

// spinOffShare returns the fraction of the parent's cost that moves: as stated, or by the two holdings' values that day.
func (b *book) spinOffShare(e *event, parent *position) (share num, known bool) {
	if stated := b.convert(e.amount.Abs(), e.cashBalance.currency, parent.currency); stated.IsPos() && stated.LessThanOrEqual(parent.held.cost) {
		return divide(stated, parent.held.cost), true
	}
	in := e.position.instrument
	child := b.convert(e.quantity.Mul(b.priceFromToday(in)), in.currency, parent.instrument.currency)
	rest := parent.held.quantity.Mul(b.priceFromToday(parent.instrument))
	if !child.IsPos() || !rest.IsPos() {
		return zero, false
	}
	share = divide(child, child.Add(rest))
	b.note(parent.account, "%s takes %.2f%% of the cost of %s, by their values after the spin-off of %s.", in.symbol, 100*toFloat(share), parent.security.symbol, b.day)
	return share, true
}

// priceFromToday returns an instrument's first price of today or the next few days, or zero.
func (b *book) priceFromToday(in *instrument) num {
	last := b.day + StaleAfterDays
	if in.feed != nil {
		days, prices, err := in.feed.closes(b.day, last)
		b.fail(err)
		if i := slices.IndexFunc(days, func(day calendar.Date) bool { return day >= b.day }); i >= 0 {
			return fromFloat(prices[i])
		}
	}
	for _, e := range between(b.events, b.day, last) {
		if e.price.IsPos() && (e.instrument == in || e.position != nil && e.position.instrument == in) {
			return e.price
		}
	}
	return zero
}

// priceSpinOff sees that a spin-off adds no value while the parent has only its price from before.
func (b *book) priceSpinOff(e *event, parent *position, share num) {
	in, old := e.position.instrument, parent.instrument
	if in.wasSpunOff {
		return // another account's spin-off has done so
	}
	in.wasSpunOff = true
	in.spunOff = &spunOff{parent: old, date: b.day, perParent: divide(e.quantity, parent.held.quantity)}
	b.markFromEntry(e)
	switch {
	case in.spunOff == nil:
	case in.source != "":
		b.takeFromParent(in)
	case share.IsPos() && old.source != "" && old.currency == in.currency && old.pricedOn < b.day:
		b.mark(in, divide(old.price.Mul(share), in.spunOff.perParent), old.pricedOn, old.source)
		in.derived = true
	}
}

// takeFromParent lowers a price from before a spin-off by what the new shares are worth.
func (b *book) takeFromParent(in *instrument) {
	s := in.spunOff
	in.spunOff = nil
	b.refresh(s.parent)
	worth := in.price.Mul(s.perParent).Mul(fromFloat(b.rateOn(in.currency, s.parent.currency, b.day).rate))
	if s.parent.pricedOn < s.date && worth.LessThan(s.parent.price) {
		s.parent.price = s.parent.price.Sub(worth)
		b.changed(s.parent)
	}
}
