package portfolio

import (
	"cmp"
	"slices"
)

// pairMergers gives each arrival of an account the departure that it replaces. The same security on both sides is a split.
func (b *book) pairMergers(mergers []*event) {
	fits := []func(arrival, departure *event) bool{
		func(arrival, departure *event) bool { return arrival.position == departure.position },
		func(arrival, departure *event) bool { return arrival.Parent == departure.Symbol },
		sameContracts,
		func(arrival, departure *event) bool { // a change of name
			return arrival.date == departure.date && arrival.quantity.Equal(departure.quantity.Neg())
		},
		func(arrival, departure *event) bool { return arrival.date == departure.date },
		func(arrival, _ *event) bool { return arrival.Swap },
	}
	for _, e := range mergers {
		isShortDeparture := func(other *event) bool { return other.short && other.quantity.IsPos() }
		if e.unheld && b.ctx.Err() == nil && slices.ContainsFunc(between(mergers, e.date, e.date), isShortDeparture) {
			e.short = true
		}
	}
	// Rows of one security, day and direction are parts of one side.
	for i, e := range mergers {
		for _, earlier := range between(mergers[:i], e.date, e.date) {
			if earlier.kind == Merger && earlier.position == e.position && earlier.quantity.Sign() == e.quantity.Sign() {
				earlier.absorb(e)
				break
			}
		}
		if b.ctx.Err() != nil {
			return
		}
	}
	for rank, fit := range fits {
		for _, arrival := range mergers {
			if arrival.kind != Merger || arrival.departs() || arrival.departure != nil || b.ctx.Err() != nil {
				continue
			}
			var found []*event
			for _, e := range between(mergers, arrival.date-postingDays, arrival.date+postingDays) {
				isFree := e.kind == Merger && e.departs() && e.counterpart == nil
				isAlike := e.short == arrival.short && e.isOfOption() == arrival.isOfOption()
				if isFree && isAlike && e.cashBalance == arrival.cashBalance && fit(arrival, e) {
					found = append(found, e)
				}
			}
			if found == nil {
				continue
			}
			departure := slices.MinFunc(found, func(x, y *event) int {
				return cmp.Compare(daysApart(x.date, arrival.date), daysApart(y.date, arrival.date))
			})
			arrival.link().departure, departure.link().counterpart = departure, arrival.position
			arrival.implied = len(found) > 1 && rank > 1
		}
	}
	for _, e := range mergers {
		settleMerger(e, mergers)
	}
	for _, e := range mergers {
		if e.departure != nil {
			e.departure.date = e.date
		}
	}
}

func (e *event) isOfOption() bool { return e.position != nil && e.position.security.Kind == KindOption }

// sameContracts reports whether two sides are options that differ only in the ticker of their shares.
func sameContracts(arrival, departure *event) bool {
	now, before := arrival.position.security.Option, departure.position.security.Option
	sameTerms := now.Expiry == before.Expiry && now.Put == before.Put && now.Strike.Equal(before.Strike)
	return arrival.isOfOption() && sameTerms && arrival.quantity.Equal(departure.quantity.Neg())
}

// departs reports whether a side of a merger or a transfer is the one that is given up.
func (e *event) departs() bool { return e.quantity.IsNeg() != e.short }

// absorb takes over the shares and the cash of another row of the same action.
func (e *event) absorb(other *event) {
	e.quantity, e.amount = e.quantity.Add(other.quantity), e.amount.Add(other.amount)
	other.kind, other.quantity, other.price = spent, zero, zero
}

// settleMerger gives one side of a merger the kind that it turns out to have.
func settleMerger(e *event, mergers []*event) {
	switch {
	case e.kind != Merger || e.counterpart != nil:
	case e.departure != nil && e.departure.position == e.position && e.amount.Add(e.departure.amount).IsZero():
		e.absorb(e.departure)
		e.kind, e.price = Split, zero
	case e.departure != nil:
	case e.quantity.IsNeg() || e.short:
		e.kind = Redemption
	case !e.amount.IsZero():
		// It stays a merger whose old shares the ledger lacks.
	case !e.Swap && e.Value.IsZero():
		e.kind = SpinOff
	default:
		// A second security for the same old shares shares their cost with the first.
		for _, other := range between(mergers, e.date, e.date) {
			if other.departure != nil && (e.Parent == "" || e.Parent == other.departure.Symbol) && other.kind == Merger {
				e.kind, e.link().counterpart = SpinOff, other.position
			}
		}
	}
}

// joinCashToMergers gives a merger's departure the cash that a row of its own pays for the same shares.
func (b *book) joinCashToMergers(redemptions []*event) {
	for _, paid := range redemptions {
		if !paid.quantity.IsZero() || b.ctx.Err() != nil {
			continue
		}
		for _, e := range between(paid.position.events, paid.date-postingDays, paid.date+postingDays) {
			if e.kind == Merger && e.quantity.IsNeg() && e.cashBalance == paid.cashBalance {
				e.absorb(paid)
				break
			}
		}
	}
}
