package portfolio

func (b *book) split(in *instrument, s *split) {
	if !s.stated {
		s.after, s.before = zero, zero
		for _, p := range in.positions {
			s.measure(p, p.held.quantity)
		}
	}
	s.applied = true
	if in.pricedOn < b.day && !s.after.IsZero() {
		in.price, in.derived = divide(in.price.Mul(s.before), s.after), true
	}
	b.splitLosses(in, s.after, s.before)
	for _, p := range in.positions {
		if p.isSplitBy(s) {
			b.splitPosition(p, s)
		}
	}
	b.changed(in)
}

func (b *book) splitPosition(p *position, s *split) {
	held := p.held.quantity
	added, posted := s.added[p]
	expected, after := s.scale(held), s.sharesAfter(p, held)
	// Brokers drop the fraction of a share. More than that is shares which the ledger lacks.
	rounded := toFloat(expected.Sub(after).Abs()) < 2+toFloat(expected.Abs())/1000
	switch {
	case expected.IsZero() && !posted:
	case held.IsZero() || after.Sign() != held.Sign() || s.before.IsZero():
		b.crossEdge(p, lot{stake: stake{quantity: added}, unknown: true})
	case rounded || expected.IsZero():
		p.replace(rescale(p.list(), after))
		p.lastSplit.before, p.lastSplit.fraction = held, expected.Sub(after)
	default:
		p.replace(rescale(p.list(), expected))
		b.crossEdge(p, lot{stake: stake{quantity: after.Sub(expected)}, unknown: true})
	}
	if !posted {
		p.unroundedOn = b.day
	}
	if !posted && !held.IsZero() && s.onRecord {
		b.note(p.account, "The %s-for-%s split of %s on %s is not in the ledger, and comes from the price library.", s.after, s.before, p.security.symbol, s.date)
	}
}

// cashInLieuDays is how long after a split or a merger the cash for a fraction may come.
const cashInLieuDays = 30

// sellFraction takes cash in lieu as the sale of part of a share.
func (b *book) sellFraction(e *event) {
	p := e.position
	held := p.held.quantity
	switch {
	case !e.quantity.IsZero():
		b.exchange(e, lot{stake: b.deal(e, e.quantity, e.amount)})
		return
	case !held.IsPos():
		b.receiveWithoutShares(e)
		return
	}
	in, deal := p.instrument, b.deal(e, zero, e.amount)
	b.refresh(in)
	fraction := held.Sub(held.Floor())
	fitsPrice := in.price.IsPos() && apart(toFloat(fraction.Mul(in.price)), toFloat(deal.listed.Abs())) < unlike
	stillHeld := fraction.IsPos() && p.lastSplit.fraction.IsZero() && (fitsPrice || b.day-p.unroundedOn <= cashInLieuDays)
	if !stillHeld {
		fraction = b.droppedFraction(p, deal.listed.Neg())
		if in.derived && p.lastSplit.fraction.IsZero() { // the price was worked out as if there had been no fraction
			in.price = divide(in.price.Mul(held), held.Add(fraction))
		}
		p.replace(rescale(p.list(), held.Add(fraction)))
	}
	p.lastSplit.before, p.lastSplit.fraction = zero, zero
	deal.quantity = fraction.Neg()
	if fraction.IsZero() {
		b.realize(p, &lot{unknown: !p.unknown.quantity.IsZero()}, &deal)
		return
	}
	b.close(p, deal)
}

// droppedFraction returns the part of a share that some cash paid for.
func (b *book) droppedFraction(p *position, cash num) num {
	held, last := p.held.quantity, p.lastSplit
	if last.fraction.IsPos() {
		return last.fraction
	}
	// A reverse split is of 1 for a whole number, and mostly just one such number leaves the shares that are held.
	if n := divide(last.before, held).Floor(); n.GreaterThan(one) {
		fraction := divide(last.before, n).Sub(held).RoundHAZ(places)
		nextFits := divide(last.before, n.Sub(one)).Sub(held).LessThan(one)
		if fraction.IsPos() && fraction.LessThan(one) && !nextFits {
			return fraction
		}
	}
	if b.day-p.instrument.pricedOn > splitDays {
		b.note(p.account, "The fraction of %s that was paid in cash on %s is estimated from an old price, and so is the gain on it.", p.security.symbol, b.day)
	}
	fraction := divide(cash, divide(p.value(), held)).RoundHAZ(places)
	switch {
	case fraction.IsNeg():
		return zero
	case fraction.GreaterThan(one):
		return one
	}
	return fraction
}
