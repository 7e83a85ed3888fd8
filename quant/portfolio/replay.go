package portfolio

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// replay applies the events day by day, up to the end of the period.
func (b *book) replay() error {
	r := b.report
	events := slices.DeleteFunc(b.events, func(e *event) bool { return e.kind == spent })
	arrange(events)
	b.events = events
	for b.day = b.nextDay(events); ; b.day = b.nextDay(events) {
		var today []*event
		today, events = cutDay(events, b.day)
		b.passDay(today)
		if b.day == r.From {
			b.beginPeriod()
		}
		if b.day == r.To {
			b.endPeriod()
		}
		if err := cmp.Or(b.failure, b.ctx.Err()); err != nil || b.day == r.To {
			return err
		}
	}
}

// nextDay returns the next day on which anything is entered, priced or reported.
func (b *book) nextDay(events []*event) calendar.Date {
	next := b.report.To
	if !b.inPeriod {
		next = b.report.From
	}
	if len(events) > 0 {
		next = min(next, events[0].date)
	}
	if b.daily != nil {
		next = min(next, b.nextPriced())
	}
	return next
}

func (b *book) passDay(events []*event) {
	b.paidIn, b.paidOut = zero, zero
	b.takeCloses()
	actions, events := cutStage(events, stageSpinOff)
	b.applyAll(actions)
	b.markAll(events)
	b.noteMorning()
	moves, events := cutStage(events, stageMove)
	b.unconvertible = slices.ContainsFunc(moves, func(e *event) bool {
		return e.kind == Exchange && b.rateOn(e.cashBalance.currency, b.base, b.day).rate == 0
	})
	// Exports rarely give the time, so what cannot be done yet waits for the rest of the day.
	waiting := b.applyReady(b.applyReady(moves, true), false)
	b.applyAll(waiting)
	ends, statements := cutStage(events, stageOptionEnd)
	b.applyAll(ends)
	b.reconcile(statements)
	b.noteOverdrafts(moves)
	b.noteClose()
	b.totalIn, b.totalOut = b.totalIn.Add(b.paidIn), b.totalOut.Add(b.paidOut)
}

// cutStage splits a day's events after a stage.
func cutStage(events []*event, last int) (done, rest []*event) {
	n := 0
	for n < len(events) && events[n].stage() <= last {
		n++
	}
	return events[:n], events[n:]
}

func (b *book) applyAll(events []*event) {
	for _, e := range events {
		b.apply(e)
	}
}

// applyReady applies the events that have their shares, and returns the others.
// In the first round a delivery waits too, since its option may have been opened that day.
func (b *book) applyReady(events []*event, firstRound bool) (waiting []*event) {
	for _, e := range events {
		if e.lacksShares() || firstRound && e.options != nil {
			waiting = append(waiting, e)
		} else {
			b.apply(e)
		}
	}
	return waiting
}

func (e *event) lacksShares() bool {
	switch {
	case e.kind == Transfer && e.counterpart != nil && !e.departs():
		return e.counterpart.held.quantity.Abs().LessThan(e.quantity.Abs())
	case e.kind == Buy || e.kind == Sell || e.kind == Transfer || e.kind == Redemption:
		return !e.unbacked().IsZero()
	}
	return false
}

func (b *book) apply(e *event) {
	if b.failure != nil {
		return
	}
	if e.cashBalance != nil {
		b.pay(e.cashBalance, e.cash())
	}
	switch e.kind {
	case Buy, Sell:
		b.trade(e)
	case Deposit, Withdrawal:
		b.flow(e.cashBalance.account, e.amount, e.cashBalance.currency)
	case Dividend, Interest, Fee, Tax:
		b.income(e)
	case Exchange:
		// Its other side may be left out of the totals, which must not look like a loss.
		if b.unconvertible {
			b.flow(e.cashBalance.account, e.amount, e.cashBalance.currency)
		}
	case inTransit:
		b.holdInTransit(e)
	default:
		b.applyRare(e)
		// These may visit every lot, so a day of them can be long.
		b.fail(b.ctx.Err())
	}
}

func (b *book) applyRare(e *event) {
	switch e.kind {
	case opening:
		b.open(e.account)
	case Split:
		b.split(e.instrument, e.split)
	case Merger:
		b.merge(e)
	case SpinOff:
		b.spinOff(e)
	case Transfer:
		b.transfer(e)
	case Award:
		b.award(e)
	case Redemption:
		b.redeem(e)
	case CashInLieu:
		b.sellFraction(e)
	case ReturnOfCapital:
		b.returnCapital(e)
	case Expiry, Exercise, Assignment:
		b.endOption(e)
	}
}

// noteOverdrafts flags each cash balance the first time that a day ends with it overdrawn.
func (b *book) noteOverdrafts(moves []*event) {
	for _, e := range moves {
		if balance := e.cashBalance; balance.cash.IsNeg() && !balance.overdrawn {
			balance.overdrawn = true
			b.hole(balance.account, "cash falls to %s %s: deposits or an opening balance are missing, unless that was borrowed.", balance.cash.StringFixed(2), balance.currency.code)
		}
	}
}
