package calc

import (
	"cmp"
	"fmt"
	"math"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/quant/portfolio"
)

// benchmark loads a symbol's total return over the report's period, in its currency.
func (c ledgerCall[T]) benchmark(r replayed, symbol api.Symbol) (history History, err error) {
	err = c.stored.WithPrices(c.stage, c.caller, func(prices Prices) error {
		history, err = prices.History(string(symbol), r.From-portfolio.StaleAfterDays, r.To, true)
		if err != nil {
			return err
		}
		if history.Currency == "" && r.Currency != "USD" {
			history.Notes = append(history.Notes, fmt.Sprintf("The currency of %s is not on record, and is taken to be %s.", symbol, r.Currency))
		}
		history, err = history.inCurrency(prices, r.Currency)
		return err
	})
	return history, err
}

// shadow is the portfolio's deposits and withdrawals, put into a benchmark on their days instead.
type shadow struct {
	// growth is what 1 grew to, and values what the flows did, by each of the report's days.
	growth, values []float64
}

func (r replayed) shadowOf(benchmark History) (s shadow, err error) {
	// Where the holdings' prices end early, so does the comparison.
	_, last, unpriced := r.Priced()
	if unpriced != nil {
		last = r.To
	}
	var units, firstPrice float64
	for i, day := range r.Days {
		flow := day.PaidIn.Sub(day.PaidOut)
		if i == 0 {
			flow = day.Value
		}
		price, fresh := benchmark.closeOn(min(day.Date, last))
		if !fresh && (!flow.IsZero() || i == len(r.Days)-1) {
			return s, fmt.Errorf("it has no close near %s", min(day.Date, last))
		}
		if !flow.IsZero() {
			units += flow.InexactFloat64() / price
			firstPrice = cmp.Or(firstPrice, price)
		}
		s.values = append(s.values, units*price)
		s.growth = append(s.growth, 1)
		if firstPrice != 0 {
			s.growth[i] = price / firstPrice
		}
	}
	return s, nil
}

// compare sets a benchmark beside the portfolio, or says why it cannot.
func (r replayed) compare(out *api.PortfolioMeasures, benchmark History) shadow {
	invested, err := r.shadowOf(benchmark)
	if err != nil {
		out.Warnings = append(out.Warnings, fmt.Sprintf("There is no comparison with %s: %v.", benchmark.Name, err))
		return shadow{}
	}
	out.Benchmark = invested.measures(api.Symbol(benchmark.Name))
	out.Assumptions = append(out.Assumptions, "The benchmark reinvests dividends, pays no fees or taxes, and takes each deposit and withdrawal at that day's close.")
	out.Assumptions = append(out.Assumptions, benchmark.Notes...)
	return invested
}

func (s shadow) measures(symbol api.Symbol) *api.BenchmarkReturn {
	last := len(s.values) - 1
	out := &api.BenchmarkReturn{Symbol: symbol, TimeWeighted: s.growth[last] - 1}
	// A benchmark that did worse may not have had what was withdrawn.
	if s.values[last] >= 0 {
		out.EndValue = new(cents(s.values[last]))
	}
	return out
}

func cents(amount float64) api.Money { return api.Cents(decimal.NewFromFloat(amount)) }

func roundTo(value float64, places int) float64 {
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}
