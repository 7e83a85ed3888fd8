package portfolio

import (
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// heldBefore returns what a position's own entries come to before a day, leaving splits aside.
func (p *position) heldBefore(day calendar.Date) num {
	held := zero
	for _, e := range between(p.events, 0, day-1) {
		held = e.quantityAfter(held)
		if e.kind == Balance {
			held = e.quantity
		}
	}
	return held
}

// linkOptionSplits completes the splits of options that a broker writes as one row: the contracts added, at the new strike.
func (b *book) linkOptionSplits(mergers []*event) {
	for _, e := range mergers {
		if b.ctx.Err() != nil {
			return
		}
		if e.kind != Merger || e.position.security.Option.IsZero() || !e.position.heldBefore(e.date).IsZero() {
			continue
		}
		old, held := e.contractBeforeSplit()
		if old == nil {
			continue
		}
		departure := b.schedule(e.date, Merger)
		departure.position, departure.cashBalance, departure.quantity = old, e.cashBalance, held.Neg()
		departure.link().counterpart, departure.short = e.position, held.IsNeg()
		e.link().departure, e.short, e.unheld = departure, held.IsNeg(), false
		e.quantity = e.quantity.Add(held)
		old.events = append(old.events, departure)
		arrange(old.events)
		old.running, e.position.running = old.heldBefore(b.lastDay+1), e.position.heldBefore(b.lastDay+1)
	}
}

// contractBeforeSplit returns the holding whose strike falls to the event's by as much as the added contracts multiply it.
func (e *event) contractBeforeSplit() (old *position, held num) {
	terms := e.position.security.Option
	for _, p := range e.position.account.positions {
		other := p.security.Option
		if p == e.position || other.Underlying != terms.Underlying || other.Expiry != terms.Expiry || other.Put != terms.Put {
			continue
		}
		held := p.heldBefore(e.date)
		hasOwnRow := slices.ContainsFunc(between(p.events, e.date, e.date), func(e *event) bool { return e.kind == Merger })
		if hasOwnRow || held.Sign() != e.quantity.Sign() {
			continue
		}
		growth := toFloat(held.Add(e.quantity)) / toFloat(held)
		if apart(other.Strike.InexactFloat64()/growth, terms.Strike.InexactFloat64()) < 1.002 {
			return p, held
		}
	}
	return nil, zero
}

// openAtExpiry reports whether the instrument is an option whose day has passed with no entry to end it.
func (b *book) openAtExpiry(in *instrument) bool {
	isOpen := func(p *position) bool { return !p.running.IsZero() }
	return !in.Option.IsZero() && in.Option.Expiry <= b.lastDay && slices.ContainsFunc(in.positions, isOpen)
}

// markAtExpiry prices an option at what exercising it was worth, which may be nothing. That needs its shares' price of the day.
func (b *book) markAtExpiry(option, shares *instrument) {
	b.refresh(shares)
	b.refresh(option)
	lastPriced := option.pricedOn
	splitSince := func(s *split) bool { return s.date > lastPriced && s.date <= b.day } // the strike has changed too
	if shares.source != FromMarket || b.day-shares.pricedOn > StaleAfterDays || slices.ContainsFunc(shares.splits, splitSince) {
		return
	}
	if option.source == "" || shares.currency != option.currency {
		return
	}
	worth := shares.price.Sub(toNum(option.Option.Strike))
	if option.Option.Put {
		worth = worth.Neg()
	}
	if worth.IsNeg() {
		worth = zero
	}
	option.price, option.pricedOn, option.source = worth.Mul(option.multiplier), b.day, FromMarket
	b.changed(option)
}
