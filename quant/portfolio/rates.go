package portfolio

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Quote is a closing price, in the shares of its own day. An exchange rate is
// the quote of a pair: EURUSD, also written EUR/USD or EURUSD=X, is the price of a euro in dollars.
type Quote struct {
	Symbol string
	Date   calendar.Date
	Price  decimal.Decimal
	// Currency may be left empty, for the one that the symbol is listed in.
	Currency string
}

// StaleAfterDays lets a price last over a long weekend.
const StaleAfterDays = 4

// rates holds each pair's quotes by date.
type rates map[string][]Quote

func newRates(quotes []Quote) rates {
	r := rates{}
	for _, quote := range quotes {
		if pair := strings.Replace(strings.TrimSuffix(quote.Symbol, "=X"), "/", "", 1); len(pair) == 6 {
			r[pair] = append(r[pair], quote)
		}
	}
	for _, series := range r {
		slices.SortStableFunc(series, func(a, b Quote) int { return cmp.Compare(a.Date, b.Date) })
	}
	return r
}

var one = decimal.NewFromInt(1)

// on returns the latest rate up to a day, or else the earliest, and its date. Without any, both are zero.
func (r rates) on(day calendar.Date, from, to string) (decimal.Decimal, calendar.Date) {
	if from == to {
		return one, day
	}
	if from == "GBX" {
		rate, date := r.on(day, "GBP", to)
		return rate.Shift(-2), date
	}
	direct, inverse := r.nearest(day, from+to), r.nearest(day, to+from)
	switch {
	case !inverse.Date.IsZero() && (direct.Date.IsZero() || inverse.Date <= day && (direct.Date < inverse.Date || direct.Date > day)):
		return one.Div(inverse.Price), inverse.Date
	case !direct.Date.IsZero() || from == "USD" || to == "USD":
		return direct.Price, direct.Date
	}
	first, firstDate := r.on(day, from, "USD")
	second, secondDate := r.on(day, "USD", to)
	return first.Mul(second), min(firstDate, secondDate)
}

func (r rates) nearest(day calendar.Date, pair string) Quote {
	series := r[pair]
	if len(series) == 0 {
		return Quote{}
	}
	return series[max(0, sort.Search(len(series), func(i int) bool { return series[i].Date > day })-1)]
}

// Gap is a price or a rate that was needed on a day, and was stale or missing.
type Gap struct {
	Symbol string
	Needed calendar.Date
	// Used is the date of what stood in, which for a missing price is a trade's. It is zero if nothing did.
	Used            calendar.Date
	IsRate, Missing bool
}

// rate returns the day's rate, or zero, and discloses any gap.
func (b *book) rate(from, to string) decimal.Decimal {
	rate, date := b.rates.on(b.day, from, to)
	if date > b.day || b.day-date > StaleAfterDays {
		pair := strings.Replace(from, "GBX", "GBP", 1) + to
		b.rateGaps[pair] = Gap{Symbol: pair, Needed: b.day, Used: date, IsRate: true, Missing: date.IsZero()}
	}
	return rate
}

// convert changes an amount at the day's rate. Without a rate it gives zero.
func (b *book) convert(amount decimal.Decimal, from, to string) decimal.Decimal {
	if from == to || amount.IsZero() {
		return amount
	}
	return cents(amount.Mul(b.rate(from, to)))
}
