package portfolio

import (
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// planOpenings works out what each account held before its first entry, by undoing the entries before its first balances.
func (b *book) planOpenings() error {
	b.scheduleRunningCash()
	b.planOpeningCash()
	for _, a := range b.accounts {
		b.schedule(a.opened, opening).link().account = a
		for _, p := range a.positions {
			if p.instrument != nil {
				p.opening = p.openingShares(p.instrument.splits)
				b.findShortSales(p)
			}
		}
	}
	return nil
}

// mayInfer reports whether an opening balance may be worked out from a statement. It would absorb any row that was left out.
func (a *account) mayInfer(stated calendar.Date) bool {
	return !stated.IsZero() && (stated == a.opened || !a.hasUnread(stated))
}

func (e *event) statesCash() bool { return e.kind == Balance && e.position == nil }

func (b *book) planOpeningCash() {
	fromList := map[*cashBalance]bool{}
	for _, e := range b.events {
		balance := e.cashBalance
		switch {
		case !e.statesCash() && e.kind != runningCash:
		case balance.stated.IsZero() || e.date < balance.stated:
			balance.stated, balance.opening, fromList[balance] = e.date, e.amount, e.statesCash()
		case e.date == balance.stated && e.statesCash() && fromList[balance]:
			balance.opening = balance.opening.Add(e.amount)
		}
	}
	for _, e := range b.events {
		if balance := e.cashBalance; balance != nil && e.date <= balance.stated {
			balance.opening = balance.opening.Sub(e.cash())
		}
	}
	for balance := range fromList {
		if !balance.account.mayInfer(balance.stated) {
			balance.opening, balance.stated = zero, 0
		}
	}
}

// stated returns the position's rows in its account's first list of holdings.
func (p *position) stated() []*event {
	rows := slices.Clone(between(p.events, p.account.listed, p.account.listed))
	return slices.DeleteFunc(rows, func(e *event) bool { return e.kind != Balance })
}

func (p *position) openingShares(splits []*split) num {
	listed := p.account.listed
	if !p.account.mayInfer(listed) {
		return zero
	}
	stated := zero
	for _, e := range p.stated() {
		stated = stated.Add(e.quantity)
	}
	// The entries alone lead to one quantity, and each opening share adds as many as the splits have made of it.
	entered, growth, closesFirst := zero, one, false
	p.walk(splits, zero, func(e *event, held num) {
		if e.date <= listed {
			closesFirst = closesFirst || held.IsZero() && e.effect == Closes
			entered = e.quantityAfter(held)
		}
	}, func(s *split, held num) {
		if _, posted := s.added[p]; s.date <= listed {
			entered = s.sharesAfter(p, held)
			if !posted && !s.before.IsZero() {
				growth = divide(growth.Mul(s.after), s.before)
			}
		}
	})
	opening := divide(stated.Sub(entered), growth).RoundHAZ(places + 3)
	if opening.IsNeg() && !stated.IsNeg() && !closesFirst {
		return zero
	}
	return opening
}
