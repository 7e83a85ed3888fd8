package portfolio

import (
	"container/heap"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// position is what one account holds of one security.
type position struct {
	account  *account
	security *security
	// instrument and currency are nil if the ledger has only income of the security.
	instrument *instrument
	currency   *currency

	lots lotQueue
	// held is all the lots, and unknown those of unknown cost.
	held, unknown stake
	// unvalued is true while shares that came from outside have had no price.
	unvalued bool
	// carried is the gain that shares took with them when they left, less what they brought, in the instrument's currency.
	carried num
	// realized is the gain on all that was closed, in the same currency.
	realized num
	// soldOn is the day on which most of it was sold, unless it has been bought again.
	soldOn calendar.Date
	// lastSplit is the quantity before the latest split, and the fraction of a share that it cut off, if that is known.
	lastSplit struct{ before, fraction num }
	// unroundedOn is the day on which a ratio last set the quantity, so that it may hold a fraction which is paid in cash.
	unroundedOn calendar.Date

	// The rest serves the preparation.
	events    []*event
	described *Instrument
	running   num
	opening   num
}

func (p *position) add(l lot) {
	if l.quantity.IsZero() && l.cost.IsZero() && l.listed.IsZero() {
		return
	}
	p.held.add(&l.stake)
	if l.unknown {
		p.unknown.add(&l.stake)
	}
	p.lots.added++
	l.serial = p.lots.added
	if p.lots.method == HIFO {
		l.unitCost = toFloat(divide(l.cost, l.quantity).RoundHAZ(places))
	}
	heap.Push(&p.lots, &l)
	p.offer(&l)
}

// take removes shares by the account's method, and appends them to taken. The position must hold that many.
func (p *position) take(quantity num, taken []lot) []lot {
	for len(p.lots.items) > 0 && !quantity.IsZero() {
		first := p.lots.items[0]
		part := *first
		whole := first.quantity.Abs().LessThanOrEqual(quantity.Abs())
		if whole {
			heap.Pop(&p.lots)
			first.quantity = zero // so that it washes no loss
		} else {
			part.stake = first.part(quantity)
			first.remove(&part.stake)
		}
		if part.unknown {
			p.unknown.remove(&part.stake)
		} else if p.lots.method == Average {
			known := p.known()
			part.stake = known.part(part.quantity)
		}
		p.held.remove(&part.stake)
		taken, quantity = append(taken, part), quantity.Sub(part.quantity)
	}
	return taken
}

func (p *position) known() stake {
	known := p.held
	known.remove(&p.unknown)
	return known
}

// list returns copies of the lots, the oldest first. Under the average method it gives each its share of the cost.
func (p *position) list() []lot {
	sorted := slices.SortedFunc(slices.Values(p.lots.items), byAge)
	lots, known := make([]lot, len(sorted)), p.known()
	for i, l := range sorted {
		lots[i] = *l
		if p.lots.method == Average && !l.unknown {
			lots[i].stake = known.part(l.quantity)
			known.remove(&lots[i].stake)
		}
	}
	return lots
}

// replace makes these the position's lots.
func (p *position) replace(lots []lot) {
	for _, old := range p.lots.items {
		old.quantity = zero // so that it washes no loss
	}
	p.lots.items, p.held, p.unknown = nil, stake{}, stake{}
	for _, l := range lots {
		p.add(l)
	}
}
