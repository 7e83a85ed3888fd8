package portfolio

import (
	"github.com/pfin/pfin/quant/calendar"
)

// security is what stays the same while tickers change.
type security struct {
	Instrument
	// symbols are in the order of their first use.
	symbols []string
	// symbol is the latest ticker up to the end of the period.
	symbol     string
	identified bool
	// listings has one instrument for each currency in which the security is priced.
	listings []*instrument
	parts    *parts
	window   washWindow
}

// instrument is a security in one currency, with its price.
type instrument struct {
	*security
	currency  *currency
	positions []*position
	// multiplier turns a quoted price into that of one unit, and is zero until known. quoteUnit is 0.01 for pence.
	multiplier num
	quoteUnit  float64

	price    num
	pricedOn calendar.Date
	source   Source
	// soldOn is the last day on which a sale with no time gave the price.
	soldOn calendar.Date
	// derived is true while the price comes from a corporate action's arithmetic.
	derived bool
	// lookedAhead is the date of a later price that stands in at the opening.
	lookedAhead calendar.Date
	// spunOff is set while its parent's price still includes it.
	spunOff    *spunOff
	wasSpunOff bool

	splits []*split
	feed   *feed
	daily  dailyWorth
	// remarks say how the library's prices were read, and unused why some are not.
	remarks, unused []string
	// adjusted is true if its past prices hold dividends that could not be taken out.
	adjusted bool
}

// directory finds securities while the events are read in order.
type directory struct {
	byID, bySymbol map[string]*security
}

// identify gives each event with a symbol its position, and its price.
func (b *book) identify() error {
	d := directory{map[string]*security{}, map[string]*security{}}
	for i, e := range b.events {
		if i%1024 == 0 && b.ctx.Err() != nil {
			return b.ctx.Err()
		}
		if a := e.cashBalance.account; e.kind == Balance && a.listed.IsZero() && e.ListsHoldings() {
			a.listed = e.date
		}
		if e.Instrument != nil && e.Instrument.Kind == KindCash {
			e.takeAsCash()
			continue
		}
		if e.Symbol == "" {
			continue
		}
		p := b.positionOf(e, &d)
		if p.currency != nil && p.currency != e.cashBalance.currency {
			p = b.positionInCurrency(p, e)
		}
		e.position, p.events = p, append(p.events, e)
		if !e.kind.movesShares() && e.kind != Balance {
			continue
		}
		if p.instrument == nil {
			b.list(p, e)
		}
		if e.kind == Merger && p.running.IsNeg() && e.quantity.IsPos() {
			e.link().short = true
		} else if e.kind == Merger && !p.running.IsPos() && e.quantity.IsNeg() {
			e.link().unheld = true
		}
		p.running = e.quantityAfter(p.running)
		if e.kind == Balance {
			p.running = e.quantity
		}
		p.instrument.learnMultiplier(e)
	}
	for _, in := range b.instruments {
		if in.multiplier.IsZero() {
			in.multiplier = toNum(in.Instrument.multiplier())
		}
	}
	for _, e := range b.events {
		if e.position != nil && e.position.instrument != nil {
			e.price = b.unitPrice(e)
		}
	}
	b.addQuotes()
	return nil
}

// takeAsCash rewrites an event of a sweep fund.
func (e *event) takeAsCash() {
	switch e.kind {
	case Buy, Sell:
		e.kind = spent
	case Balance, Transfer:
		e.amount = withSign(e.money(toNum(e.Value)), e.quantity)
		if e.amount.IsZero() {
			e.amount = e.quantity
		}
		if e.kind == Transfer {
			e.kind = Deposit
		}
	case Dividend, Interest, Fee, Tax, Deposit, Withdrawal, Exchange:
	default:
		e.kind = spent
	}
	e.quantity = zero
}

func (b *book) positionOf(e *event, d *directory) *position {
	a := e.cashBalance.account
	p := a.bySymbol[e.Symbol]
	if p != nil && p.described == e.Instrument && p.security.symbol == e.Symbol {
		return p
	}
	if isCUSIP(e.Symbol) && d.byID[e.Symbol] == nil {
		if p == nil {
			p = b.holdingGivenUp(e)
		}
		if p != nil {
			a.bySymbol[e.Symbol] = p
			return p
		}
	}
	s := d.find(e, p)
	s.describe(e, e.date <= b.report.To)
	if p == nil || p.security != s {
		p = b.positionIn(a, s)
	}
	a.bySymbol[e.Symbol], p.described = p, e.Instrument
	return p
}

type holder struct {
	*account
	*security
	// second is the currency of a second holding of the security, or nil for the first.
	second *currency
}

func (b *book) positionIn(a *account, s *security) *position {
	return b.positionFor(holder{account: a, security: s})
}

func (b *book) positionFor(h holder) *position {
	if b.positions == nil {
		b.positions = map[holder]*position{}
	}
	p := b.positions[h]
	if p == nil {
		p = &position{account: h.account, security: h.security, lots: lotQueue{method: h.Lots}}
		b.positions[h] = p
		h.positions = append(h.positions, p)
	}
	return p
}

// positionInCurrency keeps shares that were bought in another currency apart, if no rate can add up their costs.
func (b *book) positionInCurrency(first *position, e *event) *position {
	c := e.cashBalance.currency
	h := holder{account: first.account, security: first.security, second: c}
	if second := b.positions[h]; second != nil {
		return second
	}
	if e.kind != Buy || b.rateOn(c, first.currency, e.date).rate != 0 {
		return first
	}
	if e.date <= b.report.To {
		b.note(first.account, "%s is held in both %s and %s, and is listed twice since there is no rate between them.", e.Symbol, first.currency.code, c.code)
	}
	return b.positionFor(h)
}
