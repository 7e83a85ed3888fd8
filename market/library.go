package market

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/quant/calendar"
)

// Library reads the daily closes of many symbols cheaply, within one transaction.
type Library struct {
	tx     *store.Tx
	series map[string]Series
	splits map[string]splitHistory
	// reorganizations are by the symbol of the old shares.
	reorganizations map[string][]Action
}

// Closes are a symbol's daily closes in the shares of their own days, without
// wild bars. See [Traded] for what each adjustment leaves in them.
type Closes struct {
	Days   []calendar.Date
	Prices []float64
}

// OpenLibrary reads what an owner's daily series are, and their splits and reorganizations.
func OpenLibrary(tx *store.Tx, ownerID string) (*Library, error) {
	all, err := store.All(tx, scanSeries, selectSeries+`AND seconds = $2`, ownerID, int64(Daily))
	if err != nil {
		return nil, err
	}
	l := &Library{tx: tx, series: make(map[string]Series, len(all)), splits: map[string]splitHistory{}}
	for _, series := range all {
		l.series[series.Symbol] = series
	}
	err = tx.Each(func(row store.Row) error {
		var symbol string
		split := Action{Kind: Split}
		if err := row.Scan(&symbol, dateColumn{&split.ExDate}, &split.NewShares, &split.OldShares); err != nil {
			return err
		}
		l.splits[symbol] = append(l.splits[symbol], split)
		return nil
	}, `SELECT symbol, ex_date, new_shares, old_shares FROM corporate_actions WHERE owner_id = $1 AND kind = 'split' ORDER BY ex_date`, ownerID)
	if err != nil {
		return nil, err
	}
	return l, l.readReorganizations(ownerID)
}

func (l *Library) readReorganizations(ownerID string) error {
	l.reorganizations = map[string][]Action{}
	return l.tx.Each(func(row store.Row) error {
		var symbol string
		var a Action
		if err := row.Scan(&symbol, dateColumn{&a.ExDate}, &a.Kind, &a.NewSymbol, &a.NewShares, &a.OldShares, &a.Amount); err != nil {
			return err
		}
		l.reorganizations[symbol] = append(l.reorganizations[symbol], a)
		return nil
	}, `SELECT symbol, ex_date, kind, new_symbol, new_shares, old_shares, amount FROM reorganizations WHERE owner_id = $1 ORDER BY ex_date`, ownerID)
}

// Reorganizations returns a symbol's spin-offs, mergers and other reorganizations in order.
func (l *Library) Reorganizations(symbol string) []Action { return l.reorganizations[symbol] }

// Series returns the daily series of a symbol in upper case.
func (l *Library) Series(symbol string) (Series, bool) {
	series, found := l.series[symbol]
	return series, found
}

// Splits returns a symbol's splits in order.
func (l *Library) Splits(symbol string) []Action { return l.splits[symbol] }

// Closes returns the closes from the last one on or before a day, up to another.
// A zero date leaves that end open, and a symbol with no daily series has none.
func (l *Library) Closes(symbol string, from, to calendar.Date) (Closes, error) {
	series, found := l.series[symbol]
	if !found {
		return Closes{}, nil
	}
	first, last := calendar.UTCDateOf(series.First), calendar.UTCDateOf(series.Last)
	to = min(cmp.Or(to, last), last)
	from = min(max(from, first), to)
	wild, err := series.wildBars(l.tx)
	if err != nil || to < first {
		return Closes{}, err
	}
	closes, err := series.readCloses(l.tx, from, to, wild)
	if err == nil && (len(closes.Days) == 0 || closes.Days[0] > from) {
		closes, err = series.closesFromEarlierBlock(l.tx, from, to, wild)
	}
	if err != nil {
		return Closes{}, err
	}
	afterFrom, _ := slices.BinarySearch(closes.Days, from+1)
	afterTo, _ := slices.BinarySearch(closes.Days, to+1)
	start := max(afterFrom-1, 0)
	closes = Closes{closes.Days[start:afterTo], closes.Prices[start:afterTo]}
	closes.undo(l.splits[symbol], series.splitsThrough)
	return closes, nil
}

func (s Series) closesFromEarlierBlock(tx *store.Tx, from, to calendar.Date, wild wildBars) (Closes, error) {
	bar, found, err := s.trustedBefore(tx, from)
	if err != nil {
		return Closes{}, err
	}
	if found {
		from = bar.Date()
	}
	return s.readCloses(tx, from, to, wild)
}

// readCloses returns the closes of every block that holds some of the days.
func (s Series) readCloses(tx *store.Tx, from, to calendar.Date, wild wildBars) (Closes, error) {
	firstSpan, lastSpan := Daily.spanOf(from.Time().Unix()), Daily.spanOf(to.Time().Unix())
	const weekdaysInBlock = 184
	size := min(s.Bars, int(lastSpan-firstSpan+1)*weekdaysInBlock)
	closes := Closes{make([]calendar.Date, 0, size), make([]float64, 0, size)}
	err := tx.Each(func(row store.Row) error {
		var data sql.RawBytes
		if err := row.Scan(&data); err != nil {
			return err
		}
		return closes.appendBlock(data)
	}, `SELECT data FROM price_blocks`+ofSeries+`AND span BETWEEN $4 AND $5 ORDER BY span`, s.key(firstSpan, lastSpan)...)
	for unix := range wild {
		if i, found := slices.BinarySearch(closes.Days, Bar{Unix: unix}.Date()); found {
			closes = Closes{slices.Delete(closes.Days, i, i+1), slices.Delete(closes.Prices, i, i+1)}
		}
	}
	return closes, err
}

// undo multiplies back the splits that the prices reflect.
func (c Closes) undo(splits splitHistory, through calendar.Date) {
	for _, split := range splits {
		if split.ExDate > through {
			return
		}
		newShares, oldShares := split.NewShares.InexactFloat64(), split.OldShares.InexactFloat64()
		for i := 0; i < len(c.Days) && c.Days[i] < split.ExDate; i++ {
			c.Prices[i] = c.Prices[i] * newShares / oldShares
		}
	}
}
