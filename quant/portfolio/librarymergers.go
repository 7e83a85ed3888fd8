package portfolio

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// RecordedMerger is the end of a listing that a [Library] knows of: a merger, a new ticker, a redemption or a removal as worthless.
type RecordedMerger struct {
	Date calendar.Date
	// Symbol is that of the NewShares that are given for OldShares, or empty if there are none.
	Symbol               string
	NewShares, OldShares decimal.Decimal
	// Cash is paid for each old share, in the unit of the prices.
	Cash float64
	// UnknownTerms is true if the library knows only that something happened.
	UnknownTerms bool
}

// mergerTerms are what one old share comes to.
type mergerTerms struct {
	RecordedMerger
	// successor is nil if no shares are given.
	successor    *instrument
	shares, cash num
	// doubt says why the terms are not certain, or is empty.
	doubt string
}

// addLibraryMerger ends the holdings whose ledgers lack a merger. They would otherwise stay at their last close for ever.
func (b *book) addLibraryMerger(old *instrument, action RecordedMerger) error {
	if action.Date > b.lastDay || slices.Contains(old.symbols, action.Symbol) {
		return nil
	}
	holders := slices.DeleteFunc(slices.Clone(old.positions), func(p *position) bool { return !p.isHeldThrough(action.Date) })
	if len(holders) == 0 {
		return nil
	}
	terms, err := b.termsOf(old, action)
	if err != nil {
		return err
	}
	if terms.doubt != "" && old.feed.outlasts(action.Date) {
		return nil // the record is of an earlier user of the ticker, or of an action that left the shares as they were
	}
	for _, p := range holders {
		held := p.heldOnEveOf(action.Date)
		if doubt := terms.doubtFor(held, b.eventsNear(p.account, action.Date)); doubt != "" {
			b.leaveOut(p, held, action.Date, doubt)
		} else {
			b.scheduleMerger(p, held, terms)
		}
	}
	return nil
}

// isHeldThrough reports whether shares are held before a day, and the ledger says nothing more of them.
func (p *position) isHeldThrough(day calendar.Date) bool {
	goesOn := func(e *event) bool {
		return e.date >= day && e.kind != CashInLieu && (e.kind.movesShares() || e.kind == Balance)
	}
	return day > p.account.opened && !slices.ContainsFunc(p.events, goesOn) && !p.heldOnEveOf(day).IsZero()
}

// outlasts reports whether the series goes on after a day.
func (f *feed) outlasts(day calendar.Date) bool { return f.series.Last > day+StaleAfterDays }

// termsOf checks a merger's terms against the last close of the old shares.
func (b *book) termsOf(old *instrument, action RecordedMerger) (terms mergerTerms, err error) {
	terms.RecordedMerger = action
	cash := []float64{action.Cash}
	old.feed.convert([]calendar.Date{action.Date}, cash)
	terms.cash = fromFloat(cash[0])
	worth, isPriced := cash[0], action.Symbol != "" || action.Cash > 0
	if action.Symbol != "" {
		terms.shares = divide(toNum(action.NewShares), toNum(action.OldShares))
		terms.successor, err = b.instrumentNamed(action.Symbol, old)
		if err != nil {
			return terms, err
		}
		price, err := b.firstCloseFrom(terms.successor, action.Date, old.currency)
		if err != nil {
			return terms, err
		}
		worth, isPriced = worth+price*toFloat(terms.shares), price > 0
	}
	closedOn, lastClose, err := old.feed.closeOn(action.Date - 1)
	isPriced = isPriced && action.Date-closedOn <= splitDays
	switch {
	case action.UnknownTerms:
		terms.doubt = "its terms are not on record"
	case old.feed.to < min(old.feed.series.Last, action.Date-1):
		terms.doubt = "the last prices before it do not fit the ledger"
	case isPriced && apart(worth, lastClose) > unlike:
		terms.doubt = "its terms do not fit the last close"
	case !isPriced && old.feed.outlasts(action.Date):
		terms.doubt = "the prices go on"
	}
	return terms, err
}

// firstCloseFrom returns an instrument's close of a day or the next few, in some currency, or zero.
func (b *book) firstCloseFrom(in *instrument, day calendar.Date, c *currency) (float64, error) {
	if in.feed == nil {
		return 0, nil
	}
	days, prices, err := in.feed.closes(day, day+StaleAfterDays)
	if i := slices.IndexFunc(days, func(closed calendar.Date) bool { return closed >= day }); i >= 0 {
		return prices[i] * b.rateOn(in.currency, c, day).rate, err
	}
	return 0, err
}

// doubtFor says why the terms cannot be applied to one holding, or returns "". near are its account's entries of that time.
func (t mergerTerms) doubtFor(held num, near []*event) string {
	cash := toFloat(held.Mul(t.cash))
	hasTheCash := func(e *event) bool {
		isReceipt := e.kind == Deposit || e.kind == Dividend || e.kind == ReturnOfCapital || e.kind == Redemption
		return isReceipt && cash > 0 && e.amount.IsPos() && apart(toFloat(e.amount), cash) < 1.01
	}
	hasOtherShares := func(e *event) bool {
		return e.isLoneArrival() && e.Kind == Merger && e.position.instrument != t.successor
	}
	switch {
	case t.doubt != "":
		return t.doubt
	case held.IsNeg():
		return "the holding is short"
	case slices.ContainsFunc(near, hasTheCash):
		return "the ledger may have its cash as another kind of entry"
	case slices.ContainsFunc(near, hasOtherShares):
		return "the ledger may have its new shares under another name"
	}
	return ""
}

// isLoneArrival reports whether the ledger has shares arriving unpaid, with none leaving for them.
func (e *event) isLoneArrival() bool {
	isUnpaid := e.kind == Merger || e.kind == SpinOff || e.kind == Transfer
	return isUnpaid && e.Entry != blank && e.quantity.IsPos() && !e.short && e.departure == nil && e.counterpart == nil
}

// leaveOut takes a holding out of the books at its last value.
func (b *book) leaveOut(p *position, held num, day calendar.Date, doubt string) {
	b.scheduleFor(p, day, Transfer).quantity = held.Neg()
	if p.account.counted && day <= b.report.To {
		b.report.Holes = append(b.report.Holes, fmt.Sprintf(
			"On %s%s, the price library has a merger or a reorganization of %s that the ledger lacks, and %s. "+
				"The holding is left out, and counts as paid out at its last value.", day, b.within(p.account), p.security.symbol, doubt))
	}
}

func (b *book) scheduleMerger(p *position, held num, terms mergerTerms) {
	day, kind := terms.Date, Redemption
	var arrival *event
	if terms.successor != nil {
		arrival = b.arrivalOf(p, held, terms)
		day, kind = arrival.date, Merger
	}
	departure := b.scheduleFor(p, day, kind)
	departure.quantity = held.Neg()
	what := "merger or redemption of " + p.security.symbol
	if arrival != nil {
		arrival.link().departure, departure.link().counterpart = departure, arrival.position
		what = "change of " + p.security.symbol + " into " + terms.Symbol
	}
	if arrival == nil || arrival.amount.IsZero() {
		departure.amount = cents(held.Mul(terms.cash))
	}
	if terms.Date <= b.report.To {
		b.note(p.account, "The %s on %s is not in the ledger, and comes from the price library.", what, terms.Date)
	}
}

// arrivalOf returns the event that brings a merger's new shares: the ledger's own, if it has only that side.
func (b *book) arrivalOf(old *position, held num, terms mergerTerms) *event {
	p, shares := b.positionListed(old, terms.successor), held.Mul(terms.shares).RoundHAZ(places)
	for _, e := range between(p.events, terms.Date-splitDays, terms.Date+splitDays) {
		if e.isLoneArrival() && e.quantity.Sub(shares).Abs().LessThan(one) {
			if e.kind != Merger {
				e.amount = zero // it was a cost, and no cash
			}
			e.kind = Merger
			return e
		}
	}
	arrival := b.scheduleFor(p, terms.Date, Merger)
	arrival.quantity = shares
	return arrival
}
