package portfolio

import (
	"cmp"
	"slices"
)

// runningDay is a day on which a cash balance has running balances.
type runningDay struct {
	// check states the last of them, plus what was entered after it.
	check  *event
	stated []num
	// entered is the sum of all the cash balance's entries up to the day's close.
	entered num
}

// scheduleRunningCash turns running balances into statements of their days' closes.
func (b *book) scheduleRunningCash() {
	if !b.hasRunningCash {
		return
	}
	asWritten := slices.DeleteFunc(slices.Clone(b.events), func(e *event) bool { return e.cashBalance == nil })
	slices.SortStableFunc(asWritten, func(x, y *event) int {
		return cmp.Or(byDate(x, y), cmp.Compare(x.order, y.order), cmp.Compare(x.serial, y.serial))
	})
	days, entered := map[*cashBalance][]*runningDay{}, map[*cashBalance]num{}
	for _, e := range asWritten {
		balance := e.cashBalance
		entered[balance] = entered[balance].Add(e.cash())
		var today *runningDay
		if n := len(days[balance]); n > 0 && days[balance][n-1].check.date == e.date {
			today = days[balance][n-1]
		}
		switch {
		case today == nil && !e.CashAfter.Valid:
			continue
		case today == nil:
			today = &runningDay{check: b.schedule(e.date, runningCash)}
			today.check.cashBalance = balance
			days[balance] = append(days[balance], today)
		}
		today.entered = entered[balance]
		today.check.amount = today.check.amount.Add(e.cash())
		if e.CashAfter.Valid {
			today.check.amount = e.money(toNum(e.CashAfter.Decimal))
			today.stated = append(today.stated, today.check.amount)
		}
	}
	for _, ofBalance := range days {
		settleRunningDays(ofBalance)
	}
}

// agrees reports whether any of the day's balances is what the entries come to, from some opening cash.
// Rows of one time may be in any order, so any of them may be the last.
func (d *runningDay) agrees(opening num) bool {
	cash := opening.Add(d.entered)
	isCash := func(stated num) bool { return stated.Sub(cash).Abs().LessThan(hundredth) }
	return isCash(d.check.amount) || slices.ContainsFunc(d.stated, isCash)
}

// settleRunningDays marks the differences that go away again within a few days. They are of timing, and no money came or went.
func settleRunningDays(days []*runningDay) {
	const lookAhead = 5
	opening := days[0].check.amount.Sub(days[0].entered)
	for i, d := range days {
		agrees := func(d *runningDay) bool { return d.agrees(opening) }
		switch {
		case agrees(d):
			d.check.amount = opening.Add(d.entered)
		case isRounding(d.check.amount.Sub(d.entered).Sub(opening)):
			opening = d.check.amount.Sub(d.entered)
		case slices.ContainsFunc(days[i+1:min(len(days), i+1+lookAhead)], agrees):
			d.check.link().passing = true
		default:
			opening = d.check.amount.Sub(d.entered)
		}
	}
}
