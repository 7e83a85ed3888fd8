package portfolio

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// mostCachedRows bounds the cached reports to about 60 MiB, unless the latest alone is larger.
const mostCachedRows = 200_000

// cachedReport is a replay, with the state of each symbol that it asked the library about.
// Nothing has to invalidate it, so it stays right when another node writes: its key has
// the revision of each ledger, and its prices are compared with the library's at every use.
type cachedReport struct {
	report *portfolio.Report
	prices map[string]seriesState
}

// seriesState is all that the library's answers about a symbol depend on. It is zero if there are no prices.
type seriesState struct {
	series    *portfolio.Series
	barsHash  string
	anomalies []market.Anomaly
}

// Explain implements [calc.Prices].
func (l priceLibrary) Explain(ctx context.Context, q portfolio.Query, revisions []string) (*portfolio.Report, error) {
	if slices.Contains(revisions, "") || len(q.Quotes) > 0 {
		q.Library = l
		return portfolio.Explain(ctx, q)
	}
	key, err := reportKey(q, revisions)
	if err != nil {
		return nil, portfolio.LibraryError{Err: err}
	}
	if cached, found := l.reports.get(key); found && l.stillHas(cached.prices) {
		return cached.report.Clone(), nil
	}
	asked := recordingLibrary{l, map[string]seriesState{}}
	q.Library = asked
	report, err := portfolio.Explain(ctx, q)
	if err != nil {
		return nil, err
	}
	l.reports.put(key, cachedReport{report, asked.states}, report.Rows()+asked.rows(), mostCachedRows)
	return report.Clone(), nil
}

// reportKey covers the whole query, with revisions in place of entries.
func reportKey(q portfolio.Query, revisions []string) (string, error) {
	q.Ledgers = slices.Clone(q.Ledgers)
	for i := range q.Ledgers {
		q.Ledgers[i].Entries = nil
	}
	digest := sha256.New()
	err := json.NewEncoder(digest).Encode([]any{q, revisions})
	return string(digest.Sum(nil)), err
}

// stillHas is false after an error too, which the replay then meets and reports.
func (l priceLibrary) stillHas(prices map[string]seriesState) bool {
	for symbol, before := range prices {
		now, err := l.stateOf(symbol)
		if err != nil || !reflect.DeepEqual(now, before) {
			return false
		}
	}
	return true
}

func (l priceLibrary) stateOf(symbol string) (state seriesState, err error) {
	stored, found := l.library.Series(symbol)
	if !found {
		return state, nil
	}
	state.barsHash = stored.Hash
	state.anomalies, err = market.Anomalies(l.tx, stored, 0, 0)
	if err != nil {
		return state, err
	}
	state.series, err = l.describe(symbol, stored, state.anomalies)
	return state, err
}

// recordingLibrary notes the state of each symbol that it is asked about.
type recordingLibrary struct {
	library priceLibrary
	states  map[string]seriesState
}

// Series implements [portfolio.Library].
func (r recordingLibrary) Series(symbol string) (*portfolio.Series, error) {
	if state, found := r.states[symbol]; found {
		return state.series, nil
	}
	state, err := r.library.stateOf(symbol)
	if err != nil {
		return nil, err
	}
	r.states[symbol] = state
	return state.series, nil
}

// Closes implements [portfolio.Library].
func (r recordingLibrary) Closes(symbol string, from, to calendar.Date) ([]calendar.Date, []float64, error) {
	if _, err := r.Series(symbol); err != nil {
		return nil, nil, err
	}
	return r.library.Closes(symbol, from, to)
}

func (r recordingLibrary) rows() int {
	rows := len(r.states)
	for _, state := range r.states {
		if state.series != nil {
			rows += len(state.series.Dividends) + len(state.anomalies)
		}
	}
	return rows
}
