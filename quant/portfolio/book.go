package portfolio

import (
	"cmp"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// book is a portfolio part-way through its ledger.
type book struct {
	base      string
	rates     rates
	day       calendar.Date
	positions map[string]*Position
	// cash and invested are by currency. invested is kept up as positions
	// change, so that valuing a day does not visit every holding.
	cash, invested map[string]decimal.Decimal
	// leaving holds the outgoing sides of the day's mergers.
	leaving []departure
	// arriving names the symbols of their incoming sides.
	arriving map[string]bool
	// found is the value that the day's first prices revealed.
	found decimal.Decimal
	// unconvertible is set if some currency has no rate at all.
	unconvertible bool

	tally
	rateGaps map[string]Gap
	holes    []string
}

// tally is what has happened since the period began, in the base currency.
type tally struct {
	Parts
	bySymbol map[string]*Parts
	// carried is, by symbol and in its own currency, the gain that shares took
	// with them when they left, less what they brought when they came.
	carried map[string]decimal.Decimal
	// paidIn and paidOut are the day's flows, both positive.
	paidIn, paidOut decimal.Decimal
}

func newTally() tally {
	return tally{bySymbol: map[string]*Parts{}, carried: map[string]decimal.Decimal{}}
}

func (b *book) position(symbol, currency string) *Position {
	if b.positions[symbol] == nil {
		b.positions[symbol] = &Position{Symbol: symbol, Currency: currency}
	}
	return b.positions[symbol]
}

func (b *book) revalue(p *Position) {
	if p.Quantity.IsZero() && p.Value.IsZero() {
		return
	}
	before := p.Value
	if p.Value = p.Cost; p.Source != "" {
		p.Value = p.worth(p.Quantity)
	}
	b.invested[p.Currency] = b.invested[p.Currency].Add(p.Value.Sub(before))
}

// mark takes a price of the current day, if it can be had in the position's currency.
// cost is that of the whole holding, if the source states it.
func (b *book) mark(p *Position, price, cost decimal.Decimal, currency string, source Source) {
	if currency != p.Currency && price.IsPositive() {
		price = price.Mul(b.rate(currency, p.Currency)).Round(places)
	}
	if !price.IsPositive() {
		return
	}
	value := p.Value
	p.Price, p.PricedOn, p.Source = price, b.day, source
	if b.revalue(p); p.unvalued && p.Quantity.IsPositive() {
		b.discover(p, value, cost)
	}
	p.unvalued = false
}

// discover takes the first price of shares that came without one. What it adds was paid in with them, and is no profit.
func (b *book) discover(p *Position, value, cost decimal.Decimal) {
	if p.Cost.IsZero() {
		if cost.IsZero() {
			cost = p.Value
		}
		p.Lots, p.Cost = []Lot{{p.Lots[0].Acquired, p.Quantity, cost}}, cost
	}
	b.hole("%s got its first price, so the %s that this adds counts as paid in.", p.Symbol, p.Value.Sub(value))
	b.flow(p.Value.Sub(value), p.Currency)
	b.found = b.found.Add(b.convert(p.Value.Sub(value), p.Currency, b.base))
	b.carried[p.Symbol] = b.carried[p.Symbol].Sub(p.Unrealized())
}

func (b *book) markQuote(quote Quote) {
	p := b.position(quote.Symbol, cmp.Or(quote.Currency, b.base))
	b.mark(p, quote.Price, decimal.Zero, cmp.Or(quote.Currency, p.listing, p.Currency), FromMarket)
}

// value returns what everything is worth in the base currency. It discloses no gap.
func (b *book) value() (total decimal.Decimal) {
	for currency, cash := range b.cash {
		amount := cash.Add(b.invested[currency])
		if currency != b.base {
			rate, _ := b.rates.on(b.day, currency, b.base)
			amount = cents(amount.Mul(rate))
		}
		total = total.Add(amount)
	}
	return total
}

// earn adds to one part of the profit, in all and for a symbol.
func (b *book) earn(part func(*Parts) *decimal.Decimal, symbol string, amount decimal.Decimal, currency string) {
	if amount.IsZero() {
		return
	}
	amount = b.convert(amount, currency, b.base)
	if b.bySymbol[symbol] == nil {
		b.bySymbol[symbol] = &Parts{}
	}
	for _, sum := range []*decimal.Decimal{part(&b.Parts), part(b.bySymbol[symbol])} {
		*sum = sum.Add(amount)
	}
}

// flow records value that crossed the portfolio's edge, and so is no profit.
func (b *book) flow(amount decimal.Decimal, currency string) {
	if amount = b.convert(amount, currency, b.base); amount.IsPositive() {
		b.paidIn = b.paidIn.Add(amount)
	} else {
		b.paidOut = b.paidOut.Sub(amount)
	}
}

func (b *book) hole(format string, args ...any) {
	b.holes = append(b.holes, fmt.Sprintf("On %s, ", b.day)+fmt.Sprintf(format, args...))
}
