package portfolio

import (
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Parts are the sources of a profit. Costs are negative.
type Parts struct {
	// Realized is net of trading fees. Unrealized is the change over the period.
	Realized, Unrealized, Dividends, Interest, Fees, Taxes decimal.Decimal
}

// Sum adds the parts up.
func (p Parts) Sum() decimal.Decimal {
	return decimal.Sum(p.Realized, p.Unrealized, p.Dividends, p.Interest, p.Fees, p.Taxes)
}

// Day is a close on which something was entered or priced.
type Day struct {
	Date                   calendar.Date
	Value, PaidIn, PaidOut decimal.Decimal
	// before is the previous close's holdings at this day's prices.
	before decimal.Decimal
}

// Report explains a period. Its amounts are in Currency, but for those of Positions and Cash.
type Report struct {
	Currency string
	From, To calendar.Date
	// PaidIn and PaidOut are both positive, and count shares at their value on the day.
	Start, PaidIn, PaidOut, End decimal.Decimal
	Parts
	// CurrencyEffect is what moving rates, and converting money, made or lost.
	CurrencyEffect decimal.Decimal
	// BySymbol sums to Parts. What belongs to no symbol is under "".
	BySymbol map[string]*Parts
	Days     []Day

	// Positions, by symbol, and Cash and Rates, by currency, are as at To. A missing rate is zero.
	Positions   []*Position
	Cash, Rates map[string]decimal.Decimal
	Gaps        []Gap
	// Holes are the signs that the history is incomplete.
	Holes []string

	// known also has the symbols that are priced but not held.
	known map[string]*Position
}

// Profit is the change in value that deposits and withdrawals do not explain.
func (r *Report) Profit() decimal.Decimal { return r.End.Sub(r.Start).Sub(r.PaidIn).Add(r.PaidOut) }

// Worth returns a position's value in the report's currency.
func (r *Report) Worth(p *Position) decimal.Decimal { return cents(p.Value.Mul(r.Rates[p.Currency])) }

func (r *Report) begin(b *book) {
	b.tally = newTally()
	for symbol, p := range b.positions {
		b.carried[symbol] = p.Unrealized().Neg()
	}
	maps.DeleteFunc(b.rateGaps, func(_ string, gap Gap) bool { return !gap.Missing })
	r.Start = b.value()
	r.Days = []Day{{Date: b.day, Value: r.Start}}
	if r.From < r.To {
		r.disclose(b)
	}
}

func (r *Report) addDay(b *book, before decimal.Decimal) {
	r.PaidIn, r.PaidOut = r.PaidIn.Add(b.paidIn), r.PaidOut.Add(b.paidOut)
	r.Days = append(r.Days, Day{b.day, b.value(), b.paidIn, b.paidOut, before})
}

func (r *Report) end(b *book) {
	for _, symbol := range slices.Sorted(maps.Keys(b.positions)) {
		p := b.positions[symbol]
		b.earn(unrealized, symbol, p.Unrealized().Add(b.carried[symbol]), p.Currency)
		if p.Quantity.IsPositive() {
			r.Positions = append(r.Positions, p)
		}
	}
	r.End, r.Parts, r.BySymbol, r.Cash, r.Holes, r.known = b.value(), b.Parts, b.bySymbol, b.cash, b.holes, b.positions
	r.CurrencyEffect = r.Profit().Sub(r.Sum())
	r.Rates = map[string]decimal.Decimal{r.Currency: one}
	for currency := range b.cash {
		r.Rates[currency], _ = b.rates.on(b.day, currency, b.base)
	}
	for _, p := range b.positions {
		r.Rates[p.Currency], _ = b.rates.on(b.day, p.Currency, b.base)
	}
	r.disclose(b)
}

// disclose lists what the day's value lacks.
func (r *Report) disclose(b *book) {
	for _, symbol := range slices.Sorted(maps.Keys(b.positions)) {
		if p := b.positions[symbol]; p.Quantity.IsPositive() {
			r.Gaps = append(r.Gaps, p.gaps(b.day)...)
		}
	}
	for currency, cash := range b.cash {
		if !cash.IsZero() || !b.invested[currency].IsZero() {
			b.rate(currency, b.base)
		}
	}
	for _, pair := range slices.Sorted(maps.Keys(b.rateGaps)) {
		r.Gaps = append(r.Gaps, b.rateGaps[pair])
	}
	clear(b.rateGaps)
}

func (p *Position) gaps(day calendar.Date) []Gap {
	if p.Source != "" && day-p.PricedOn <= StaleAfterDays {
		return nil
	}
	return []Gap{{Symbol: p.Symbol, Needed: day, Used: p.PricedOn, Missing: p.Source == "" || p.Source == FromTrade}}
}
