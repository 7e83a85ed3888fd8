package portfolio

import (
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// How long cash and shares may be on their way. The receiver may also post them a little before the sender.
const cashTransitDays, shareTransitDays, earlyDays = 5, 14, 3

// move is one side of a movement: a deposit or a withdrawal, or a position's transfers of one day in one direction.
type move struct {
	events []*event
	size   num
}

func (m *move) date() calendar.Date { return m.events[0].date }
func (m *move) account() *account   { return m.events[0].cashBalance.account }

// add takes in a transfer. Written options leave as a positive quantity, and arrive as a negative one.
func (m *move) add(e *event) {
	size := e.quantity
	if e.position.security.Kind == KindOption {
		held := e.position.heldBefore(e.date)
		if held.IsNeg() || held.IsZero() && size.IsNeg() {
			e.link().short = true
			size = size.Neg()
		}
	}
	m.events = append(m.events, e)
	m.size = m.size.Add(size)
}

// moveKey is what two sides of one movement agree on.
type moveKey struct {
	currency *currency
	security *security
	size     string
	short    bool
}

// pairMoves finds the cash and the shares that left one account and reached another, or came back to the same.
func (b *book) pairMoves() error {
	moves := b.collectMoves()
	departures := map[moveKey][]*move{}
	for _, m := range moves {
		if m.size.IsNeg() {
			departures[m.key()] = append(departures[m.key()], m)
		}
	}
	// Those of one day are paired first, so that a regular payment does not take its neighbour's other side.
	for _, sameDay := range []bool{true, false} {
		for _, arrival := range moves {
			if len(departures) == 0 || !arrival.size.IsPos() {
				continue
			}
			if err := b.ctx.Err(); err != nil {
				return err
			}
			if departure := findDeparture(arrival, departures[arrival.key()], sameDay); departure != nil {
				b.pair(departure, arrival)
			}
		}
	}
	return b.pairParts(moves)
}

func (m *move) key() moveKey {
	if e := m.events[0]; e.kind == Transfer {
		return moveKey{security: e.position.security, size: m.size.Abs().String(), short: e.short}
	}
	return moveKey{currency: m.events[0].cashBalance.currency, size: m.size.Abs().String()}
}

func (b *book) collectMoves() (moves []*move) {
	leaves := func(e *event) bool {
		return e.kind == Transfer && e.quantity.IsNeg() || (e.kind == Deposit || e.kind == Withdrawal) && e.amount.IsNeg()
	}
	if !slices.ContainsFunc(b.events, leaves) {
		return nil
	}
	type batch struct {
		*position
		date calendar.Date
		sign int
	}
	batches := map[batch]*move{}
	for _, e := range b.events {
		switch e.kind {
		case Deposit, Withdrawal:
			if e.cashBalance.account.counted {
				moves = append(moves, &move{[]*event{e}, e.amount})
			}
		case Transfer:
			key := batch{e.position, e.date, e.quantity.Sign()}
			if batches[key] == nil {
				batches[key] = &move{}
				moves = append(moves, batches[key])
			}
			batches[key].add(e)
		}
	}
	return moves
}

// findDeparture looks among departures of the same thing and size, which are by date. One that is paired has no size.
func findDeparture(arrival *move, departures []*move, sameDay bool) *move {
	isCash := arrival.events[0].kind != Transfer
	earliest, latest := arrival.date(), arrival.date()
	if !sameDay {
		earliest, latest = arrival.date()-shareTransitDays, arrival.date()+earlyDays
		if isCash {
			earliest = arrival.date() - cashTransitDays
		}
	}
	start, _ := slices.BinarySearchFunc(departures, earliest, func(m *move, day calendar.Date) int { return int(m.date() - day) })
	for _, m := range departures[start:] {
		switch {
		case m.date() > latest:
			return nil
		case m.size.IsZero():
		case m.account() != arrival.account(), sameDay, !isCash && m.date() < arrival.date():
			return m
		}
	}
	return nil
}

// pair ties the sides of one movement together. Cash has two, and shares may have more.
func (b *book) pair(sides ...*move) {
	if sides[0].events[0].kind != Transfer {
		for _, m := range sides {
			m.events[0].kind, m.size = inTransit, zero
		}
		return
	}
	from := sides[0].events[0].position
	// The shares are part of the whole on their way only if all the ends are.
	isCounted := !slices.ContainsFunc(sides, func(m *move) bool { return !m.account().counted })
	transitAccount := &account{Account: Account{Lots: FIFO}, name: "in transit", counted: isCounted}
	transit := &position{account: transitAccount, security: from.security, instrument: from.instrument, currency: from.currency}
	from.instrument.positions = append(from.instrument.positions, transit)
	for i, day := range daysOfMoving(sides) {
		sides[i].size = zero
		for _, e := range sides[i].events {
			e.link().counterpart, e.date = transit, day
		}
	}
}

// daysOfMoving returns the day of each side. Shares leave early if the receiver posted them first.
func daysOfMoving(sides []*move) []calendar.Date {
	days, left := make([]calendar.Date, len(sides)), zero
	for i, m := range sides {
		days[i] = m.date()
		if m.size.IsPos() {
			continue
		}
		arrived := zero
		for _, arrival := range sides {
			if arrival.size.IsPos() {
				arrived = arrived.Add(arrival.size)
			}
			if arrived.GreaterThan(left) {
				days[i] = min(m.date(), arrival.date())
				break
			}
		}
		left = left.Sub(m.size)
	}
	return days
}

// holdInTransit keeps cash that has left an account in the total until it reaches the other.
func (b *book) holdInTransit(e *event) {
	if c := e.cashBalance.currency; e.cashBalance.account.counted {
		c.cash = c.cash.Sub(e.amount).Add(e.unreturned)
		b.receive(e, fees, e.unreturned)
	}
}
