package portfolio

import (
	"github.com/pfin/pfin/calc"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/quant/anomaly"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// WithPrices lends the owner's price library to a calculation, as it is at one moment.
func (s *Service) WithPrices(stage *owner.Stage, caller ops.Caller, use func(calc.Prices) error) error {
	return stage.Read(func(tx *store.Tx) error {
		library, err := market.OpenLibrary(tx, caller.OwnerID())
		if err != nil {
			return err
		}
		return use(priceLibrary{tx, library, &s.reports})
	})
}

// priceLibrary is a [market.Library] in the terms of the accounting.
type priceLibrary struct {
	tx      *store.Tx
	library *market.Library
	reports *cache[cachedReport]
}

// Closes implements [portfolio.Library].
func (l priceLibrary) Closes(symbol string, from, to calendar.Date) ([]calendar.Date, []float64, error) {
	closes, err := l.library.Closes(symbol, from, to)
	return closes.Days, closes.Prices, err
}

// Series implements [portfolio.Library].
func (l priceLibrary) Series(symbol string) (*portfolio.Series, error) {
	state, err := l.stateOf(symbol)
	return state.series, err
}

func (l priceLibrary) describe(symbol string, stored market.Series, anomalies []market.Anomaly) (_ *portfolio.Series, err error) {
	series := &portfolio.Series{
		First: calendar.UTCDateOf(stored.First), Last: calendar.UTCDateOf(stored.Last), Currency: stored.Currency, Unit: stored.Unit,
		SplitsThrough: stored.SplitsThrough(), TotalReturn: stored.Adjustment == market.TotalReturn,
	}
	for _, split := range l.library.Splits(symbol) {
		series.Splits = append(series.Splits, portfolio.Ratio{Date: split.ExDate, After: split.NewShares, Before: split.OldShares})
	}
	for _, action := range l.library.Reorganizations(symbol) {
		addReorganization(series, action)
	}
	for _, found := range anomalies {
		if found.Kind == anomaly.Jump {
			series.Jumps = append(series.Jumps, found.To)
		}
	}
	if series.TotalReturn {
		series.Dividends, err = l.dividends(stored)
	}
	return series, err
}

func addReorganization(series *portfolio.Series, a market.Action) {
	if a.Kind == market.SpinOff {
		series.SpinOffs = append(series.SpinOffs, portfolio.RecordedSpinOff{
			Date: a.ExDate, Symbol: a.NewSymbol, NewShares: a.NewShares, OldShares: a.OldShares, Worth: a.Amount.InexactFloat64(),
		})
		return
	}
	series.Mergers = append(series.Mergers, portfolio.RecordedMerger{
		Date: a.ExDate, Symbol: a.NewSymbol, NewShares: a.NewShares, OldShares: a.OldShares, Cash: a.Amount.InexactFloat64(),
		UnknownTerms: a.Kind == market.Reorganization,
	})
}

func (l priceLibrary) dividends(series market.Series) (payouts []portfolio.Payout, err error) {
	actions, err := market.Actions(l.tx, series.OwnerID, series.Symbol, 0, 0)
	for _, action := range actions {
		if action.Kind == market.Dividend {
			payouts = append(payouts, portfolio.Payout{Date: action.ExDate, Amount: action.Amount.InexactFloat64()})
		}
	}
	return payouts, err
}
