package portfolio

import (
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// open gives an account its opening balances.
func (b *book) open(a *account) {
	var statedOn calendar.Date
	for _, p := range a.cashBalances {
		if !p.opening.IsZero() {
			b.pay(p, p.opening)
			b.flow(a, p.opening, p.currency)
			statedOn = max(statedOn, p.stated)
		}
	}
	for _, p := range a.positions {
		if !p.opening.IsZero() {
			b.priceAtOpening(p)
			b.openPosition(p)
			statedOn, a.inferred = max(statedOn, a.listed), a.listed > a.opened
		}
	}
	if statedOn > a.opened {
		b.note(a, "The opening balances of %s%s are inferred, by undoing the entries up to the balances of %s.", a.opened, b.within(a), statedOn)
	}
}

// priceAtOpening lets the first known price stand in for a missing one. At cost, all their earlier gain would fall into the period.
func (b *book) priceAtOpening(p *position) {
	in := p.instrument
	b.refresh(in)
	var price num
	var date calendar.Date
	if i := slices.IndexFunc(p.events, func(e *event) bool { return e.price.IsPos() }); i >= 0 {
		price, date = p.events[i].price, p.events[i].date
		if date == b.day {
			b.markFromEntry(p.events[i])
		}
	}
	if in.source != "" {
		return
	}
	if f := in.feed; f != nil && (date.IsZero() || f.from < date) {
		day, first, err := f.closeOn(f.from)
		b.fail(err)
		price, date = fromFloat(first), day
	}
	for _, s := range in.splits {
		if s.date > b.day && s.date <= date && !s.before.IsZero() {
			price = divide(price.Mul(s.after), s.before)
		}
	}
	b.mark(in, price, 0, FromTrade)
	in.lookedAhead = date
}

func (b *book) openPosition(p *position) {
	var lots []lot
	for _, e := range p.stated() {
		lots = append(lots, b.statedLot(e))
	}
	moved := slices.ContainsFunc(between(p.events, 0, p.account.listed), func(e *event) bool { return e.kind.movesShares() })
	mixed := slices.ContainsFunc(lots, func(l lot) bool { return l.quantity.Sign() != p.opening.Sign() })
	if moved || mixed || len(lots) == 0 {
		lots = []lot{b.openingLot(p, lots)}
	}
	for _, l := range rescale(lots, p.opening) {
		if l.unknown {
			b.hole(p.account, "%s %s were already held at an unknown cost, so no gain is given for them.", l.quantity, p.security.symbol)
		}
		b.addFromOutside(p, l)
	}
}

// openingLot finds the cost at which the opening shares lead to the stated cost.
// Two trial runs show how much of the opening cost survives until the statement.
func (b *book) openingLot(p *position, stated []lot) lot {
	opening := lot{stake: stake{quantity: p.opening}, unknown: true}
	if slices.ContainsFunc(stated, func(l lot) bool { return l.unknown }) || p.opening.IsNeg() {
		return opening
	}
	trialCost := fromFloat(1e15)
	least, ok := p.trial(zero)
	most, _ := p.trial(trialCost)
	cost := divide(total(stated).cost.Sub(least).Mul(trialCost), most.Sub(least)).RoundHAZ(2)
	if ok && cost.IsPos() {
		opening.cost, opening.listed, opening.unknown = cost, b.convert(cost, p.currency, p.instrument.currency), false
	}
	return opening
}

// trial returns the position's cost at the first statement, given that of the opening shares.
// It reports false if anything but plain trades and splits comes between.
func (p *position) trial(cost num) (final num, ok bool) {
	trial, ok := &position{lots: lotQueue{method: p.lots.method}}, true
	trial.add(lot{stake: stake{quantity: p.opening, cost: cost}})
	p.walk(p.instrument.splits, p.opening, func(e *event, held num) {
		switch {
		case e.date > p.account.listed || !ok:
		case e.cancels && e.kind != inTransit:
			ok = false
		case e.kind == Buy && e.cashBalance.currency == p.currency && e.options == nil:
			trial.add(lot{stake: stake{quantity: e.quantity, cost: e.accrued().Sub(e.amount)}, acquired: e.date})
		case e.kind == Sell && !held.Add(e.quantity).IsNeg() && p.lots.method != HIFO:
			trial.take(e.quantity.Neg(), nil)
		case e.kind.movesShares() || e.kind == ReturnOfCapital:
			ok = false
		}
	}, func(s *split, held num) {
		if after := s.sharesAfter(p, held); s.date <= p.account.listed && ok {
			ok = after.IsPos()
			trial.replace(rescale(trial.list(), after))
		}
	})
	return trial.held.cost, ok
}
