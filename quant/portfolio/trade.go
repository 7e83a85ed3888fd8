package portfolio

import "fmt"

// unbacked returns the part of an event's quantity that would close shares which the position lacks.
func (e *event) unbacked() num {
	held := e.position.held.quantity
	mayOpen := e.effect != Closes
	if e.quantity.IsNeg() {
		isShort := e.effect == Opens || e.short || e.position.security.Kind == KindOption || held.IsNeg()
		mayOpen = mayOpen && isShort && e.kind != Redemption && !e.cancels
	}
	switch {
	case e.mayBeShort && e.kind == Buy:
		return e.mayCover
	case mayOpen:
		return zero
	case held.Sign() == e.quantity.Sign():
		return e.quantity
	case held.Abs().GreaterThanOrEqual(e.quantity.Abs()):
		return zero
	}
	return e.quantity.Add(held)
}

// deal returns shares that change hands for an amount of cash, in the terms of the event's position.
func (b *book) deal(e *event, quantity, amount num) stake {
	p, paid := e.position, amount.Neg()
	from, listing := e.cashBalance.currency, p.instrument.currency
	if from == p.currency && p.currency == listing {
		return stake{quantity, paid, paid}
	}
	if !amount.IsZero() && (b.rateOn(from, p.currency, b.day).rate == 0 || b.rateOn(from, listing, b.day).rate == 0) {
		b.fail(fmt.Errorf("%s is traded in both %s and %s: give the rate %[2]s%[3]s among the prices", p.security.symbol, from.code, p.currency.code))
	}
	deal := stake{quantity: quantity, cost: b.convert(paid, from, p.currency)}
	if own, _ := b.listingOf(e); e.rate > 0 && own == listing && from != listing {
		deal.listed = cents(paid.Mul(fromFloat(e.rate)))
	} else {
		deal.listed = b.convert(paid, from, listing)
	}
	return deal
}

func (b *book) trade(e *event) {
	p, amount := e.position, e.amount
	if e.cancels {
		b.hole(p.account, "a trade of %s was cancelled that the ledger lacks. Its shares and cash count as paid in or out.", p.security.symbol)
		b.flow(p.account, amount, e.cashBalance.currency)
		b.crossEdge(p, lot{stake: stake{quantity: e.quantity}, unknown: true})
		return
	}
	if e.hasCharges && !isZero(e.Accrued) {
		amount = amount.Sub(e.accrued())
		b.receive(e, interest, e.accrued())
	}
	deal := lot{stake: b.deal(e, e.quantity, amount), acquired: b.day}
	if e.quantity.IsPos() {
		deal.period = b.newPurchase(p)
	}
	alreadyMatched := zero
	if e.options != nil {
		b.refresh(p.instrument)
		if p.instrument.source == "" {
			b.mark(p.instrument, divide(deal.listed, deal.quantity).RoundHAZ(places), b.day, FromTrade)
		}
		premium, known, matched := b.takePremiums(e)
		deal.add(&premium)
		deal.unknown, alreadyMatched = !known, matched
	}
	b.exchange(e, deal)
	if deal.period != nil {
		b.washEarlierLosses(p, deal.period, alreadyMatched)
	}
}

// exchange closes what a deal can of its position, and opens a lot with the rest.
func (b *book) exchange(e *event, deal lot) {
	p := e.position
	if lacking := e.unbacked(); !lacking.IsZero() {
		part := deal.part(lacking)
		deal.remove(&part)
		b.closeUnbacked(e, part)
	}
	if held := p.held.quantity; held.Sign()*deal.quantity.Sign() < 0 {
		if deal.quantity.Abs().LessThanOrEqual(held.Abs()) {
			b.close(p, deal.stake)
			return
		}
		closing := deal.part(held.Neg())
		deal.remove(&closing)
		b.close(p, closing)
	}
	if deal.quantity.Abs().GreaterThan(p.held.quantity.Abs()) {
		p.soldOn = 0
	}
	p.add(deal)
	b.changed(p.instrument)
}

// closeUnbacked takes the cash for shares that the ledger lacks as paid in. What they gained is unknown.
func (b *book) closeUnbacked(e *event, deal stake) {
	p := e.position
	switch symbol := p.security.symbol; {
	case e.mayBeShort && deal.quantity.IsNeg():
		b.hole(p.account, "%s %s were sold that the ledger never acquired, and the export does not say whether that was a short sale. "+
			"They count as paid in at that price, and any short position is left out. Import the account's positions to settle it.", deal.quantity.Neg(), symbol)
	case e.mayBeShort:
		b.hole(p.account, "%s %s were bought that may have covered a short sale. They are left out, and count as paid out at that price.", deal.quantity, symbol)
	case deal.quantity.IsNeg():
		b.hole(p.account, "%s %s were sold that the ledger never acquired. They count as paid in at that price, with no gain.", deal.quantity.Neg(), symbol)
	default:
		b.hole(p.account, "%s %s were bought back that the ledger never sold. They count as paid out at that price, with no gain.", deal.quantity, symbol)
	}
	b.flow(p.account, deal.listed.Neg(), p.instrument.currency)
	b.realize(p, &lot{stake: stake{deal.quantity.Neg(), deal.cost.Neg(), deal.listed.Neg()}, unknown: true}, &deal)
}

// close realizes the gain on the shares that a deal takes away. The position must hold that many.
func (b *book) close(p *position, deal stake) {
	lots := b.take(p, deal.quantity.Neg())
	if p.held.quantity.Abs().LessThan(deal.quantity.Abs()) {
		p.soldOn = b.day
	}
	for i := range lots {
		part := deal
		if i < len(lots)-1 {
			part = deal.part(lots[i].quantity.Neg())
			deal.remove(&part)
		}
		b.realize(p, &lots[i], &part)
	}
}

// realize books a lot against the deal that closed it.
func (b *book) realize(p *position, l *lot, deal *stake) {
	if b.query.Taxes {
		b.dispose(p, l, deal)
	}
	if !b.inPeriod || !p.account.counted {
		return
	}
	gain := deal.listed.Add(l.listed).Neg()
	p.realized = p.realized.Add(gain)
	if l.unknown {
		b.report.UnknownGains++
		b.earn(p.account, p.security, unknownCost, gain, p.instrument.currency)
	} else {
		b.earn(p.account, p.security, realized, gain, p.instrument.currency)
		p.account.realized = p.account.realized.Sub(b.convert(deal.cost.Add(l.cost), p.currency, b.base))
	}
	if b.query.Records {
		b.recordClosedLot(p, l, deal)
	}
}

// redeem gives up shares for cash.
func (b *book) redeem(e *event) {
	p := e.position
	if e.quantity.IsZero() && p.held.quantity.IsPos() {
		e.quantity = p.held.quantity.Neg()
	}
	if e.quantity.IsZero() {
		b.receiveWithoutShares(e)
		return
	}
	if e.amount.IsZero() && p.held.quantity.IsPos() {
		b.hole(p.account, "%s %s left and no shares replaced them, so their cost counts as lost.", e.quantity.Neg(), p.security.symbol)
	}
	b.exchange(e, lot{stake: b.deal(e, e.quantity, e.amount)})
}

// receiveWithoutShares books a payment for shares that are not held. If they were sold, their cost is already accounted for.
func (b *book) receiveWithoutShares(e *event) {
	p := e.position
	if p.instrument != nil && !p.soldOn.IsZero() {
		deal := b.deal(e, zero, e.amount)
		b.realize(p, &lot{}, &deal)
		return
	}
	b.hole(p.account, "%s %s was paid for %s, which the ledger does not hold. It counts as paid in.", e.amount.StringFixed(2), e.cashBalance.currency.code, p.security.symbol)
	b.flow(p.account, e.amount, e.cashBalance.currency)
}

// income books a dividend, interest, a fee or a tax, each before what was withheld from it.
func (b *book) income(e *event) {
	which := dividends
	switch e.kind {
	case Interest:
		which = interest
	case Fee:
		which = fees
	case Tax:
		which = taxes
	}
	gross := e.amount
	if e.hasCharges {
		fee, tax := e.money(toNum(e.Fee)), e.money(toNum(e.Tax))
		gross = gross.Add(fee).Add(tax)
		b.receive(e, fees, fee.Neg())
		b.receive(e, taxes, tax.Neg())
	}
	b.receive(e, which, gross)
	b.creditEarner(e)
}

// receive books one part of an event's cash as profit.
func (b *book) receive(e *event, which part, amount num) {
	var s *security
	if e.position != nil {
		s = e.position.security
	}
	b.earn(e.cashBalance.account, s, which, amount, e.cashBalance.currency)
	if b.query.Records && b.inPeriod && e.cashBalance.account.counted && !amount.IsZero() {
		b.recordIncome(e, s, which, amount)
	}
}
