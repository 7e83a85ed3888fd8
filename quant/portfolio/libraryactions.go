package portfolio

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// RecordedSpinOff is a spin-off that a [Library] knows of. It gives NewShares of Symbol for OldShares.
type RecordedSpinOff struct {
	Date                 calendar.Date
	Symbol               string
	NewShares, OldShares decimal.Decimal
	// Worth is that of the new shares for each old one, in the unit of the prices, or zero if it is unknown.
	Worth float64
}

// libraryAction is a spin-off or a merger on record, with what applies it.
type libraryAction struct {
	date  calendar.Date
	apply func() error
}

// addLibraryActions gives holdings the spin-offs and mergers that their ledgers lack.
// It goes by date, since the new shares of one may have the next.
func (b *book) addLibraryActions() error {
	var pending []libraryAction
	for seen := 0; ; pending = pending[1:] {
		if seen < len(b.instruments) {
			for _, in := range b.instruments[seen:] {
				pending = append(pending, b.actionsOnRecord(in)...)
			}
			seen = len(b.instruments)
			slices.SortStableFunc(pending, func(x, y libraryAction) int { return cmp.Compare(x.date, y.date) })
		}
		if len(pending) == 0 {
			return nil
		}
		if err := pending[0].apply(); err != nil {
			return err
		}
	}
}

func (b *book) actionsOnRecord(in *instrument) (actions []libraryAction) {
	if in.feed == nil {
		return nil
	}
	for _, spinOff := range in.feed.series.SpinOffs {
		actions = append(actions, libraryAction{spinOff.Date, func() error {
			for _, p := range in.positions {
				if err := b.addLibrarySpinOff(p, spinOff); err != nil {
					return err
				}
			}
			return nil
		}})
	}
	for _, merger := range in.feed.series.Mergers {
		actions = append(actions, libraryAction{merger.Date, func() error { return b.addLibraryMerger(in, merger) }})
	}
	return actions
}

// addLibrarySpinOff adds the new shares. The parent's fall in price would otherwise be a loss.
func (b *book) addLibrarySpinOff(parent *position, action RecordedSpinOff) error {
	account, feed := parent.account, parent.instrument.feed
	if action.Date <= account.opened || action.Date > min(feed.to, b.lastDay) {
		return nil
	}
	held := parent.heldOnEveOf(action.Date)
	if !held.IsPos() || account.gotSharesNear(action.Date) {
		return nil
	}
	shares, err := b.instrumentNamed(action.Symbol, parent.instrument)
	if err != nil {
		return err
	}
	if action.Worth == 0 && (shares.feed == nil || shares.feed.from > action.Date+StaleAfterDays) {
		feed.to = action.Date - 1
		parent.instrument.unused = append(parent.instrument.unused, fmt.Sprintf(
			"The library's prices of %s are not used from %s, when it spun off %s, which is in neither the ledger nor the prices. Import either.",
			feed.symbol, action.Date, action.Symbol))
		return nil
	}
	perShare := divide(toNum(action.NewShares), toNum(action.OldShares))
	e := b.scheduleFor(b.positionListed(parent, shares), action.Date, SpinOff)
	e.link().counterpart = parent
	e.quantity = held.Mul(perShare).RoundHAZ(places)
	e.price = divide(fromFloat(action.Worth*feed.scale), perShare)
	if action.Date <= b.report.To {
		b.note(account, "The spin-off of %s from %s on %s is not in the ledger, and comes from the price library.", action.Symbol, parent.security.symbol, action.Date)
	}
	return nil
}

// positionListed returns the position of an instrument in another position's account. A new one has that one's currency.
func (b *book) positionListed(beside *position, in *instrument) *position {
	p := b.positionIn(beside.account, in.security)
	if p.instrument == nil {
		p.instrument, p.currency = in, beside.currency
		in.positions = append(in.positions, p)
	}
	return p
}

// scheduleFor adds an event that is in no ledger to a position.
func (b *book) scheduleFor(p *position, day calendar.Date, kind Kind) *event {
	e := b.schedule(day, kind)
	e.position, e.cashBalance = p, p.account.cashBalance(p.instrument.currency)
	p.events = append(p.events, e)
	arrange(p.events)
	return e
}

// eventsNear returns the account's entries that a broker may have posted for an action of some day.
func (b *book) eventsNear(a *account, day calendar.Date) (near []*event) {
	for _, e := range b.events {
		if daysApart(e.date, day) <= splitDays && e.Entry != blank && e.cashBalance.account == a {
			near = append(near, e)
		}
	}
	return near
}

// heldOnEveOf returns the shares that are held before a day's entries, with the opening balance and the splits.
func (p *position) heldOnEveOf(day calendar.Date) num {
	splits := p.instrument.splits
	result := p.openingShares(splits)
	p.walk(splits, result, func(e *event, held num) {
		if e.date < day {
			result = e.quantityAfter(held)
		}
	}, func(s *split, held num) {
		if s.date <= day {
			result = s.sharesAfter(p, held)
		}
	})
	return result
}

// gotSharesNear reports whether the ledger has shares arriving unpaid around a day, under whatever name.
func (a *account) gotSharesNear(day calendar.Date) bool {
	isUnpaid := func(e *event) bool {
		return e.stage() != stageOptionEnd && e.Kind.movesShares() && e.Quantity.IsPositive() && (e.Kind != Buy || e.Amount.IsZero())
	}
	return slices.ContainsFunc(a.positions, func(p *position) bool {
		return slices.ContainsFunc(between(p.events, day-splitDays, day+splitDays), isUnpaid)
	})
}

// instrumentNamed finds the instrument with a ticker, or else adds one that is quoted as another is.
func (b *book) instrumentNamed(symbol string, like *instrument) (*instrument, error) {
	for _, in := range b.instruments {
		if slices.Contains(in.symbols, symbol) {
			return in, nil
		}
	}
	in := b.instrumentOf(&security{symbol: symbol, symbols: []string{symbol}}, like.currency)
	in.multiplier, in.quoteUnit = one, like.quoteUnit
	splits, err := b.fitInstrument(in)
	if err != nil {
		return nil, err
	}
	b.scheduleSplits(in, splits)
	return in, nil
}
