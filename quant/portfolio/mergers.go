package portfolio

import "slices"

// merge applies a merger's arrival, together with the departure that it replaces.
func (b *book) merge(e *event) {
	if e.departs() {
		return
	}
	p := e.position
	if e.departure == nil {
		b.markFromEntry(e)
		b.hole(p.account, "%s %s replaced shares that the ledger never acquired. They count as paid in, and no gain is given for them.", e.quantity, p.security.symbol)
		b.flow(p.account, e.amount, e.cashBalance.currency)
		b.addFromOutside(p, lot{stake: stake{quantity: e.quantity}, unknown: true})
		return
	}
	from := e.departure.position
	if e.implied {
		b.hole(p.account, "several holdings were swapped, and %s is taken to replace %s.", p.security.symbol, from.security.symbol)
	}
	if from.security == p.security { // a split that is written as two rows
		b.splitLosses(from.instrument, e.quantity.Abs(), e.departure.quantity.Abs())
	}
	if e.Entry == blank {
		p.unroundedOn = b.day
	}
	lots, value := b.surrender(e.departure, p)
	cash := b.deal(e, zero, e.amount.Add(e.departure.amount))
	b.priceSuccessor(e, value.Add(cash.listed))
	lots = rescale(lots, e.quantity)
	if from.unvalued {
		b.flow(p.account, cash.listed.Neg(), p.instrument.currency)
	} else if !cash.listed.IsZero() {
		b.takeCashOfMerger(p, lots, cash)
	}
	counted := p.value().Add(total(lots).listed)
	for _, l := range lots {
		b.addOrOffset(p, l)
	}
	b.changed(p.instrument)
	p.unvalued = p.unvalued || from.unvalued
	if p.instrument.source != "" {
		b.discover(p, counted)
	}
}

// surrender takes a merger's old shares, and returns their lots and value in the terms of the new position.
// The old symbol keeps the gain that it made until then.
func (b *book) surrender(departure *event, to *position) (lots []lot, value num) {
	from, quantity := departure.position, departure.quantity.Neg()
	b.refresh(from.instrument)
	b.markFromEntry(departure)
	b.supply(from, quantity)
	value = from.value()
	lots = slices.Clone(b.take(from, quantity))
	value = value.Sub(from.value())
	gain := value.Sub(total(lots).listed)
	from.carried = from.carried.Add(gain)
	to.carried = to.carried.Sub(b.convert(gain, from.instrument.currency, to.instrument.currency))
	for i := range lots {
		lots[i] = b.inTermsOf(to, from, lots[i])
	}
	return lots, b.convert(value, from.instrument.currency, to.instrument.currency)
}

// priceSuccessor gives a merger's new shares the value of the old, unless they have a price of their own that is as recent.
func (b *book) priceSuccessor(arrival *event, value num) {
	in, old := arrival.position.instrument, arrival.departure.position.instrument
	b.refresh(in)
	b.markFromEntry(arrival)
	if old.source != "" && (in.source == "" || in == old && in.pricedOn < b.day) {
		b.mark(in, divide(value, arrival.quantity), old.pricedOn, old.source)
		in.derived = true
	}
}

// takeCashOfMerger realizes the whole gain, but no more than the cash. The rest of the cash lowers the cost.
func (b *book) takeCashOfMerger(p *position, lots []lot, cash stake) {
	received, held := cash.listed.Neg(), total(lots)
	gain := zero
	if p.instrument.source != "" && received.IsPos() {
		gain = cents(held.quantity.Mul(p.instrument.price)).Add(received).Sub(held.listed)
	}
	switch {
	case gain.IsNeg():
		gain = zero
	case gain.IsPos() && gain.GreaterThan(received):
		gain = received
	}
	returned := stake{listed: received.Sub(gain)}
	returned.cost = portion(cash.cost.Neg(), returned.listed, received)
	costs, proceeds := spread(returned, lots), spread(cash, lots)
	for i := range lots {
		costs[i].quantity, proceeds[i].quantity = zero, zero
		lots[i].remove(&costs[i])
		b.realize(p, &lot{stake: costs[i], acquired: lots[i].acquired, period: lots[i].period, unknown: lots[i].unknown}, &proceeds[i])
	}
}

// returnCapital lowers the cost of each lot by its share of a payment. What exceeds a lot's cost is a gain.
func (b *book) returnCapital(e *event) {
	p := e.position
	if p.held.quantity.IsZero() {
		b.receiveWithoutShares(e)
		return
	}
	lots := p.list()
	for i, paid := range spread(b.deal(e, zero, e.amount), lots) {
		l := &lots[i]
		paid.quantity = zero
		l.add(&paid)
		if l.quantity.IsPos() && l.cost.IsNeg() && !l.unknown {
			excess := stake{cost: l.cost, listed: l.listed}
			l.remove(&excess)
			b.realize(p, &lot{acquired: l.acquired, period: l.period}, &excess)
		}
	}
	p.replace(lots)
	b.changed(p.instrument)
}
