package calc

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/indicators"
	"github.com/pfin/pfin/quant/performance"
	"github.com/pfin/pfin/quant/portfolio"
)

// Prices is the owner's price library, as it is at one moment.
type Prices interface {
	portfolio.Library
	// Explain is [portfolio.Explain] with these prices. Given the [Ledger.Revision] of each ledger, it may reuse
	// an earlier replay, so the report may be changed only as [portfolio.Report.Clone] allows.
	Explain(ctx context.Context, q portfolio.Query, revisions []string) (*portfolio.Report, error)
	// History returns a symbol's daily bars, in which no split shows, and with dividends reinvested if asked.
	// No return may span a hole or an unexplained jump. With no first day it starts after the last of those.
	History(symbol string, from, to calendar.Date, dividends bool) (History, error)
}

// History is a series of daily bars. A missing value is NaN.
type History struct {
	Name string
	// Currency is empty if it is unknown.
	Currency string
	Dates    []calendar.Date
	Bars     indicators.Bars
	// Notes say what was left out, or is not known.
	Notes []string
}

// closesOnly returns a history with other closes, and no other columns.
func (h History) closesOnly(dates []calendar.Date, closes []float64) History {
	h.Dates = dates
	h.Bars = indicators.Bars{Close: closes}
	return h
}

// wholeColumns returns the bars without any column that has a missing value.
func (h History) wholeColumns() indicators.Bars {
	bars := h.Bars
	for _, column := range []*[]float64{&bars.Open, &bars.High, &bars.Low, &bars.Volume} {
		if slices.ContainsFunc(*column, math.IsNaN) {
			*column = nil
		}
	}
	return bars
}

// closeOn returns the last close on or before a day, and false if that is stale or there is none.
func (h History) closeOn(day calendar.Date) (float64, bool) {
	after, _ := slices.BinarySearch(h.Dates, day+1)
	if after == 0 {
		return 0, false
	}
	return h.Bars.Close[after-1], day-h.Dates[after-1] <= portfolio.StaleAfterDays
}

// inCurrency converts the closes at each day's rate. It keeps the last run of days that have one.
func (h History) inCurrency(prices Prices, currency string) (History, error) {
	if h.Currency == "" || h.Currency == currency {
		return h, nil
	}
	rates, err := portfolio.LibraryRates(prices, h.Currency, currency, h.Dates)
	if err != nil {
		return h, err
	}
	var dates []calendar.Date
	var closes []float64
	for i, rate := range rates {
		if rate == 0 {
			continue
		}
		if i > 0 && rates[i-1] == 0 {
			dates, closes = nil, nil
		}
		dates = append(dates, h.Dates[i])
		closes = append(closes, h.Bars.Close[i]*rate)
	}
	if dates == nil {
		return h, ops.Errorf(ops.NotFound, "%s is in %s, and the price library has no rate %[2]s%s", h.Name, h.Currency, currency).
			WithAdvice(ops.Run("pfin data source add ecb").To("fetch rates"))
	}
	h.Currency = currency
	return h.closesOnly(dates, closes), nil
}

// commonDates returns the days on which every history has a close.
func commonDates(histories []History) ([]calendar.Date, error) {
	const fewest = 3
	dates := slices.Clone(histories[0].Dates)
	for _, h := range histories {
		dates = slices.DeleteFunc(dates, func(day calendar.Date) bool {
			_, found := slices.BinarySearch(h.Dates, day)
			return !found
		})
		if len(dates) < fewest {
			return nil, ops.Invalid("from", "%s has too few closes in that period on the same days as the others: %d, and it takes %d", h.Name, len(dates), fewest)
		}
	}
	return dates, nil
}

// returnsOver returns the return from each of some of the history's days to the next.
func (h History) returnsOver(dates []calendar.Date) []float64 {
	closes := make([]float64, len(dates))
	for i, day := range dates {
		closes[i], _ = h.closeOn(day)
	}
	return performance.Returns(closes)
}

// periodsPerYear tells markets that close at weekends from those that never do, and both from weekly or monthly prices.
func periodsPerYear(dates []calendar.Date) float64 {
	return impliedPeriods(dates[0], dates[len(dates)-1], len(dates)-1)
}

func describeSpan(dates []calendar.Date) string {
	return fmt.Sprintf("%d closes from %s to %s", len(dates), dates[0], dates[len(dates)-1])
}
