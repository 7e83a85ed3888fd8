package portfolio

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// Library is a store of daily closes. It is asked only for what a query needs.
type Library interface {
	// Series describes a symbol's prices, or returns nil if there are none.
	Series(symbol string) (*Series, error)
	// Closes returns the closes from the last one on or before a day, up to another, in new slices.
	// The splits on record are undone in them, and wild bars are left out. An unknown symbol has none.
	Closes(symbol string, from, to calendar.Date) ([]calendar.Date, []float64, error)
}

// Series is what a [Library] knows about a symbol's closes.
type Series struct {
	First, Last calendar.Date
	// Currency is empty, and Unit zero, if they are unknown. The Unit of pence is 0.01.
	Currency string
	Unit     float64
	// Splits are those on record, by date.
	Splits []Ratio
	// SpinOffs are those on record, by date.
	SpinOffs []RecordedSpinOff
	// Mergers are those on record, by date.
	Mergers []RecordedMerger
	// SplitsThrough is the last day whose splits the stored prices were adjusted for.
	SplitsThrough calendar.Date
	// Jumps are the days on which the price leaps with nothing on record to explain it.
	Jumps []calendar.Date
	// TotalReturn is true if past prices were lowered for dividends. Dividends then has those on record, by date.
	TotalReturn bool
	Dividends   []Payout
}

// Payout is a dividend for each share held on its ex-date, in the unit of the prices.
type Payout struct {
	Date   calendar.Date
	Amount float64
}

// feed is a series, read as the prices of one unit of an instrument.
type feed struct {
	library Library
	symbol  string
	// from and to bound the closes that can be trusted.
	from, to calendar.Date
	scale    float64
	// steps are by date. Each has the factor for the days before it, and after the step before.
	steps []step
	// rate converts a day's close, unless it is nil.
	rate func(calendar.Date) float64
	// series has what the library has on record.
	series *Series

	// days and prices are loaded only for daily values. next is the first that is still to come.
	days   []calendar.Date
	prices []float64
	next   int
	loaded bool
	// askedOn is the day of the last look-up, and taken the date of the last close that was used.
	askedOn, taken calendar.Date
}

type step struct {
	date   calendar.Date
	factor float64
}

// accumulate turns each step's own factor into the product of it and all later ones.
func accumulate(steps []step) []step {
	steps = slices.SortedStableFunc(slices.Values(steps), func(a, b step) int { return cmp.Compare(a.date, b.date) })
	for i := len(steps) - 2; i >= 0; i-- {
		steps[i].factor *= steps[i+1].factor
	}
	return steps
}

// convert turns closes into the prices of one unit, in place.
func (f *feed) convert(days []calendar.Date, closes []float64) {
	steps := f.steps
	for i, day := range days {
		for len(steps) > 0 && steps[0].date <= day {
			steps = steps[1:]
		}
		closes[i] *= f.scale
		if len(steps) > 0 {
			closes[i] *= steps[0].factor
		}
		if f.rate != nil {
			closes[i] *= f.rate(day)
		}
	}
}

// closes is like [Library.Closes], within the feed's bounds.
func (f *feed) closes(from, to calendar.Date) ([]calendar.Date, []float64, error) {
	if to < f.from {
		return nil, nil, nil
	}
	to = min(to, f.to)
	days, prices, err := f.library.Closes(f.symbol, min(max(from, f.from), to), to)
	f.convert(days, prices)
	return days, prices, err
}

// closeOn returns the last close on or before a day. The date is zero if there is none.
func (f *feed) closeOn(day calendar.Date) (calendar.Date, float64, error) {
	days, prices := f.days, f.prices
	if len(days) == 0 || day < days[0] {
		var err error
		if days, prices, err = f.closes(day, day); err != nil {
			return 0, 0, err
		}
	}
	after, _ := slices.BinarySearch(days, day+1)
	if after == 0 {
		return 0, 0, nil
	}
	return days[after-1], prices[after-1], nil
}

// LibraryError is a failure of the [Library]. Any other error of [Explain] is about the query, or is its context's.
type LibraryError struct{ Err error }

func (e LibraryError) Error() string { return e.Err.Error() }

func (e LibraryError) Unwrap() error { return e.Err }

// markedLibrary makes each error of a library a [LibraryError].
type markedLibrary struct{ Library }

func (l markedLibrary) Series(symbol string) (*Series, error) {
	series, err := l.Library.Series(symbol)
	if err != nil {
		return nil, LibraryError{err}
	}
	return series, nil
}

func (l markedLibrary) Closes(symbol string, from, to calendar.Date) ([]calendar.Date, []float64, error) {
	days, closes, err := l.Library.Closes(symbol, from, to)
	if err != nil {
		return nil, nil, LibraryError{err}
	}
	return days, closes, nil
}
