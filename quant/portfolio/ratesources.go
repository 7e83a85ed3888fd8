package portfolio

import (
	"cmp"
	"slices"
	"strings"
)

// loadRates collects exchange rates: the ledger's own, the quotes, and the library's.
func (b *book) loadRates() error {
	b.readLedgerRates()
	for _, quote := range b.query.Quotes {
		pair := strings.Replace(strings.TrimSuffix(quote.Symbol, "=X"), "/", "", 1)
		if len(pair) == 6 && (b.mayCross(pair[:3]) || b.mayCross(pair[3:])) {
			addRate(b.currency(pair[:3]), b.currency(pair[3:]), quote.Date, toFloat(toNum(quote.Price)), ofQuote)
		}
	}
	b.sortRates()
	return b.readLibraryRates()
}

func (b *book) sortRates() {
	for _, c := range b.currencies {
		for _, series := range c.rates {
			slices.SortStableFunc(series, func(x, y datedRate) int { return cmp.Or(cmp.Compare(x.date, y.date), x.trust-y.trust) })
		}
	}
}

// crossCurrencies are those against which most rates are published.
var crossCurrencies = []string{"USD", "EUR"}

func (b *book) mayCross(code string) bool {
	used := func(c *currency) bool { return c.code == code && (c.uses > 0 || c == b.base) }
	return slices.Contains(crossCurrencies, code) || slices.ContainsFunc(b.currencies, used)
}

// leastWorth keeps out the rates of amounts so small that rounding to cents has bent them.
const leastWorth = 10

// readLedgerRates takes the rates of trades in foreign listings, and of conversions.
func (b *book) readLedgerRates() {
	var conversions []*event
	for _, e := range b.events {
		if e.kind == Exchange && !e.statesRate() {
			conversions = append(conversions, e)
		}
		if !e.hasListing {
			continue
		}
		listing, unit := b.listingOf(e)
		worth := toFloat(e.worth())
		implied := toFloat(e.quantity.Abs().Mul(e.statedPrice).Mul(toNum(e.Instrument.multiplier()))) * unit / worth
		e.rate = toFloat(toNum(e.Rate)) * unit
		if worth >= leastWorth && implied > 0 && (e.rate == 0 || apart(e.rate, implied) > 1.05) {
			e.rate = implied
		}
		addRate(e.cashBalance.currency, listing, e.date, e.rate, ofLedger)
	}
	for len(conversions) > 0 {
		var today []*event
		today, conversions = cutDay(conversions, conversions[0].date)
		if !readConversions(today) {
			// With three currencies or more, only sides of the same time are known to belong together.
			for i := 1; i < len(today); i++ {
				sides := today[i-1 : i+1]
				sameTime := sides[0].order == sides[1].order && sides[0].order != 0
				if sameTime && readConversions(sides) {
					i++
				}
			}
		}
	}
}

// readConversions takes the rate of a day's conversions, if they are between two currencies and each has both sides.
func readConversions(sides []*event) (paired bool) {
	from := sides[0].cashBalance.currency
	var to *currency
	var given, got float64
	var unmatched, direction int
	for _, e := range sides {
		direction += e.amount.Sign()
		switch c := e.cashBalance.currency; {
		case c == from:
			given += toFloat(e.amount.Abs())
			unmatched++
		case to == nil || c == to:
			to = c
			got += toFloat(e.amount.Abs())
			unmatched--
		default:
			return false
		}
	}
	if unmatched != 0 || direction != 0 {
		return false
	}
	if given >= leastWorth || len(from.rates[to]) == 0 && given >= 1 {
		addRate(from, to, sides[0].date, got/given, ofLedger)
	}
	return true
}

// listingOf returns the currency of an entry's price, and how much of that one unit of the price is.
func (b *book) listingOf(e *event) (*currency, float64) {
	if !e.hasListing && !e.inPence {
		return e.cashBalance.currency, 1
	}
	switch code := cmp.Or(e.Listing, e.Currency); code {
	case pence:
		return b.currency(pounds), 0.01
	case e.Currency:
		return e.cashBalance.currency, 1
	default:
		return b.currency(code), 1
	}
}

// readLibraryRates reads the rates of the currencies that have come up since it last did.
func (b *book) readLibraryRates() error {
	onlyDollars := len(b.currencies) == 1 && b.base.code == "USD"
	if b.query.Library == nil || onlyDollars || !slices.ContainsFunc(b.currencies, func(c *currency) bool { return !c.lookedUp }) {
		return nil
	}
	for _, code := range crossCurrencies {
		b.currency(code)
	}
	for _, from := range b.currencies {
		for _, to := range b.currencies {
			if from.lookedUp && to.lookedUp {
				continue
			}
			if err := b.readPair(from, to); err != nil {
				return err
			}
		}
	}
	for _, c := range b.currencies {
		c.lookedUp = true
	}
	b.sortRates()
	return nil
}

func (b *book) readPair(from, to *currency) error {
	for _, symbol := range []string{from.code + to.code + "=X", from.code + to.code} {
		days, closes, err := b.query.Library.Closes(symbol, min(b.report.From, b.events[0].date-1), b.lastDay)
		if err != nil {
			return err
		}
		for i, day := range days {
			addRate(from, to, day, closes[i], ofLibrary)
		}
	}
	return nil
}
