package portfolio

import (
	"context"
	"fmt"

	"github.com/pfin/pfin/quant/calendar"
)

// book is the ledgers part-way through their replay.
type book struct {
	ctx    context.Context
	query  Query
	report *Report
	// failure is the first error of the library or of an entry. It ends the replay with its day.
	failure error

	events      []*event
	accounts    []*account
	positions   map[holder]*position
	instruments []*instrument
	currencies  []*currency
	base        *currency
	// hasRunningCash is set if any entry has a running balance.
	hasRunningCash bool
	// unconvertible is set if a conversion of the day has a side whose currency has no rate at all.
	unconvertible bool

	// lastDay is the latest on which anything may need a rate.
	lastDay calendar.Date

	day calendar.Date
	// inPeriod is true after the period's first close.
	inPeriod bool
	// paidIn and paidOut are the day's flows, both positive.
	paidIn, paidOut num
	tally
	daily    *daily
	rateGaps map[string]Gap
	// taken is reused for the lots of each sale.
	taken []lot
	// purchases counts them, for their order.
	purchases int
}

// A part is one source of profit.
type part int

const (
	realized part = iota
	unrealized
	dividends
	interest
	fees
	taxes
	unknownCost
	partCount
)

type parts [partCount]num

// tally is what has happened since the period began, in the base currency.
type tally struct {
	totalIn, totalOut num
	// unattributed is the profit that belongs to no security. earners are those with a part in it.
	unattributed parts
	earners      []*security
	// atStart is what each holding was worth at the first close, and how it was priced.
	atStart []pricedWorth
}

// earn adds to one part of the profit. The security may be nil.
func (b *book) earn(a *account, s *security, which part, amount num, c *currency) {
	if !b.inPeriod || !a.counted || amount.IsZero() {
		return
	}
	sums := &b.unattributed
	if s != nil {
		if s.parts == nil {
			s.parts, b.earners = &parts{}, append(b.earners, s)
		}
		sums = s.parts
	}
	sums[which] = sums[which].Add(b.convert(amount, c, b.base))
}

// flow records value that crossed the edge of the accounts that count, and so is no profit.
func (b *book) flow(a *account, amount num, c *currency) {
	if !b.inPeriod || !a.counted {
		return
	}
	amount = b.convert(amount, c, b.base)
	if amount.IsPos() {
		b.paidIn = b.paidIn.Add(amount)
	} else {
		b.paidOut = b.paidOut.Sub(amount)
	}
}

func (b *book) pay(balance *cashBalance, amount num) {
	balance.cash = balance.cash.Add(amount)
	if balance.account.counted {
		balance.currency.cash = balance.currency.cash.Add(amount)
	}
}

// take removes shares from a position. The lots are good until the next call.
func (b *book) take(p *position, quantity num) []lot {
	b.taken = p.take(quantity, b.taken[:0])
	b.changed(p.instrument)
	return b.taken
}

// hole records a sign that an account's history is incomplete.
func (b *book) hole(a *account, format string, args ...any) {
	if a.counted {
		b.report.Holes = append(b.report.Holes, "On "+b.day.String()+b.within(a)+", "+fmt.Sprintf(format, args...))
	}
}

// note records what was inferred.
func (b *book) note(a *account, format string, args ...any) {
	if a == nil || a.counted {
		b.report.Notes = append(b.report.Notes, fmt.Sprintf(format, args...))
	}
}

// within names an account, if there are several.
func (b *book) within(a *account) string {
	if len(b.accounts) == 1 || a.name == "" {
		return ""
	}
	return " in " + a.name
}

func (b *book) fail(err error) {
	if b.failure == nil {
		b.failure = err
	}
}
