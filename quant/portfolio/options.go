package portfolio

import (
	"math"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// linkOptionEnds ties each exercise or assignment of a position to the trade of its shares.
// If the ledger says nothing, and has that trade or goes on past the expiry, the contracts ended then.
func (b *book) linkOptionEnds(p *position) {
	terms, last := p.security.Option, p.events[len(p.events)-1]
	if terms.IsZero() {
		return
	}
	for _, e := range p.events {
		// Some exports write the end as a trade at no price.
		isFree := (e.kind == Buy || e.kind == Sell) && !e.cancels && e.amount.IsZero()
		if isFree && p.deliversOn(e.date, e.quantity.Neg()) {
			e.kind = endOf(e.quantity.Neg())
		}
		if e.kind == Exercise || e.kind == Assignment {
			b.linkDelivery(e)
		}
	}
	if p.running.IsZero() || last.date > terms.Expiry {
		return
	}
	if p.account.last > terms.Expiry+postingDays || p.deliversOn(terms.Expiry, p.running) {
		end := b.schedule(terms.Expiry, endOf(p.running))
		end.position, end.cashBalance, end.link().implied = p, last.cashBalance, true
		p.events = append(p.events, end)
		b.linkDelivery(end)
		if end.counterpart == nil {
			end.kind = Expiry
		}
	}
}

// endOf returns the kind of end in which contracts deliver their shares.
func endOf(contracts num) Kind {
	if contracts.IsNeg() {
		return Assignment
	}
	return Exercise
}

// deliversOn reports whether a day has a trade at the strike, of exactly the shares that some contracts would deliver.
func (p *position) deliversOn(day calendar.Date, contracts num) bool {
	terms := p.security.Option
	shares := p.account.bySymbol[terms.Underlying]
	if shares == nil {
		return false
	}
	delivered := contracts.Mul(p.instrument.multiplier)
	if terms.Put {
		delivered = delivered.Neg()
	}
	return slices.ContainsFunc(between(shares.events, day, day), func(e *event) bool {
		return e.isTrade() && e.quantity.Equal(delivered) && e.isAtStrike(terms)
	})
}

func (e *event) isAtStrike(terms Option) bool {
	price, strike := toFloat(e.worth())/toFloat(e.quantity.Abs()), toFloat(toNum(terms.Strike))
	return math.Abs(price-strike) <= strike/1000+0.005
}

// linkDelivery finds the trade at the strike that is nearest to an option's end.
func (b *book) linkDelivery(end *event) {
	option := end.position.instrument
	shares := end.position.account.bySymbol[option.Option.Underlying]
	if shares == nil || shares.instrument == nil {
		return
	}
	kind := Sell
	if option.Option.Put == (end.kind == Assignment) {
		kind = Buy
	}
	wanted := end.quantity.Abs().Mul(option.multiplier)
	trades := slices.DeleteFunc(slices.Clone(between(shares.events, end.date-postingDays, end.date+postingDays)), func(e *event) bool {
		return e.kind != kind || !e.isAtStrike(option.Option) || end.implied && e.date < end.date
	})
	if len(trades) == 0 {
		return
	}
	misfit := func(e *event) int {
		score := int(daysApart(e.date, end.date)) + 10*len(e.options)
		if !e.quantity.Abs().Equal(wanted) {
			score += 100
		}
		return score
	}
	trade := slices.MinFunc(trades, func(x, y *event) int { return misfit(x) - misfit(y) })
	// The strike is not what the shares were worth, so it gives them no price.
	trade.price = zero
	linked := trade.link()
	linked.options = append(linked.options, end)
	end.link().counterpart = shares
}

// contracts returns how many of a position's contracts an end takes, with the position's sign.
func (b *book) contracts(end *event) num {
	held := end.position.held.quantity
	if end.quantity.Abs().GreaterThan(held.Abs()) {
		b.hole(end.position.account, "%s contracts of %s ended that the ledger never opened.", end.quantity.Abs().Sub(held.Abs()), end.position.security.symbol)
	}
	if end.quantity.IsZero() || end.quantity.Abs().GreaterThan(held.Abs()) {
		return held
	}
	return withSign(end.quantity, held)
}

// endOption realizes the premium of contracts that expired or were settled in cash.
func (b *book) endOption(e *event) {
	p := e.position
	if e.counterpart != nil { // the trade of the shares takes the premium
		b.earn(p.account, p.security, realized, e.amount, e.cashBalance.currency)
		return
	}
	quantity := b.contracts(e)
	switch {
	case quantity.IsZero():
		b.flow(p.account, e.amount, e.cashBalance.currency)
		return
	case e.implied:
		b.note(p.account, "%s is taken to have expired on %s, since the ledger goes on and has no other end for it.", p.security.symbol, e.date)
	case e.kind != Expiry && e.amount.IsZero():
		b.hole(p.account, "%s was exercised, and the ledger lacks the trade of its shares. Its premium counts as realized.", p.security.symbol)
	}
	b.close(p, b.deal(e, quantity.Neg(), e.amount))
}

// takePremiums ends the options that led to a trade, and returns what they add to its cost.
// matched is the shares for which they have washed a loss.
func (b *book) takePremiums(trade *event) (premium stake, known bool, matched num) {
	known = true
	for _, end := range trade.options {
		p := end.position
		known = known && !p.held.quantity.IsZero() && end.quantity.Abs().LessThanOrEqual(p.held.quantity.Abs())
		for _, lot := range b.take(p, b.contracts(end)) {
			premium.cost = premium.cost.Add(b.convert(lot.cost, p.currency, trade.position.currency))
			premium.listed = premium.listed.Add(b.convert(lot.listed, p.instrument.currency, trade.position.instrument.currency))
			known = known && !lot.unknown
			if lot.holdingPeriod().matched {
				matched = matched.Add(lot.quantity.Mul(p.instrument.multiplier))
			}
		}
	}
	return premium, known, matched
}
