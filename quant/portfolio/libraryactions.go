package portfolio

import (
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

// addLibrarySpinOffs gives holdings the spin-offs that their ledgers lack. The parent's fall in price would otherwise be a loss.
func (b *book) addLibrarySpinOffs() error {
	for i := 0; i < len(b.instruments); i++ { // the new shares join the list
		parent := b.instruments[i]
		if parent.feed == nil {
			continue
		}
		for _, action := range parent.feed.spinOffs {
			for _, p := range parent.positions {
				if err := b.addLibrarySpinOff(p, action); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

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
	p := b.positionIn(account, shares.security)
	if p.instrument == nil {
		p.instrument, p.currency = shares, parent.currency
		shares.positions = append(shares.positions, p)
	}
	perShare := divide(toNum(action.NewShares), toNum(action.OldShares))
	e := b.schedule(action.Date, SpinOff)
	e.position, e.cashBalance, e.link().counterpart = p, account.cashBalance(parent.currency), parent
	e.quantity = held.Mul(perShare).RoundHAZ(places)
	e.price = divide(fromFloat(action.Worth*feed.scale), perShare)
	p.events = append(p.events, e)
	arrange(p.events)
	if action.Date <= b.report.To {
		b.note(account, "The spin-off of %s from %s on %s is not in the ledger, and comes from the price library.", action.Symbol, parent.security.symbol, action.Date)
	}
	return nil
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
