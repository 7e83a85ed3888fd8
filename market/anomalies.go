package market

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/anomaly"
	"github.com/pfin/pfin/quant/calendar"
)

// Anomaly is a place in a series that cannot be trusted. Wild bars are left out
// of all prices but those of [Bars]. No return may span a jump or a hole.
type Anomaly struct {
	Kind anomaly.Kind `json:"kind"`
	// To is the day of the wild bar, or of the first bar after a jump or a hole. From is that of the bar before.
	From calendar.Date `json:"from"`
	To   calendar.Date `json:"to"`
	// Unix is the time of the bar of To.
	Unix int64 `json:"unix"`
	// Before and After are those two bars' closes, as stored.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Split is the terms of a split on record that the prices contradict.
	Split string `json:"split,omitempty"`
	// Confirmed says that the owner has called the move real.
	Confirmed bool `json:"confirmed,omitempty"`
}

// String describes the anomaly in a clause.
func (a Anomaly) String() string {
	move := fmt.Sprintf("from %.6g on %s to %.6g on %s", a.Before, a.From, a.After, a.To)
	times := max(a.Before, a.After) / min(a.Before, a.After)
	if times >= splitLikeJump {
		move = fmt.Sprintf("jumps %.3g-fold, %s", times, move)
	} else {
		move = "goes " + move
	}
	switch {
	case a.Kind == anomaly.WildBar:
		return fmt.Sprintf("the bar of %s (close %.6g) is far from the prices around it, and is used in no figure", a.To, a.After)
	case a.Kind == anomaly.Hole:
		return fmt.Sprintf("there are no prices between %s and %s", a.From, a.To)
	case a.Split != "":
		return fmt.Sprintf("the close %s, which does not fit the %s split on record and the series' adjustment", move, a.Split)
	default:
		return fmt.Sprintf("the close %s, and no split or other action on record explains it", move)
	}
}

// Err is the refusal of a figure that would span the anomaly.
func (a Anomaly) Err(symbol string) *ops.Error {
	return ops.Errorf(ops.Conflict, "%s: %s", symbol, a).WithAdvice(a.Remedy(symbol))
}

// Remedy says what the owner can do about the anomaly.
func (a Anomaly) Remedy(symbol string) ops.Advice {
	switch {
	case a.Kind == anomaly.Hole:
		return ops.Run("pfin data import FILE --symbol " + symbol).To("add the missing prices")
	case a.Split != "":
		return ops.Run("pfin data import FILE --replace --adjustment ADJUSTMENT --symbol " + symbol).To("correct the prices")
	}
	advice := ops.Run(fmt.Sprintf("pfin data confirm %s %s", symbol, a.To)).To("accept the move as real")
	if a.Kind == anomaly.Jump {
		advice.Note = "If it was a split, the library needs that split"
	}
	return advice
}

// Anomalies returns those whose To is from one day to another. A zero date
// leaves that end open. Those of a daily series were found when it was saved.
func Anomalies(tx *store.Tx, series Series, from, to calendar.Date) ([]Anomaly, error) {
	all, err := series.allAnomalies(tx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(a Anomaly) bool {
		return a.Confirmed || a.To < from || !to.IsZero() && a.To > to
	}), nil
}

// Jumps returns the unexplained jumps of a symbol's daily series, if it has one.
func Jumps(tx *store.Tx, ownerID, symbol string, from, to calendar.Date) ([]Anomaly, error) {
	series, found, err := FindDaily(tx, ownerID, symbol)
	if !found {
		return nil, err
	}
	all, err := Anomalies(tx, series, from, to)
	return slices.DeleteFunc(all, func(a Anomaly) bool { return a.Kind != anomaly.Jump }), err
}

// Confirm records that the jump or the wild bar of a day is a real move.
func Confirm(tx *store.Tx, ownerID, symbol string, day calendar.Date) error {
	series, err := Find(tx, ownerID, symbol)
	if err != nil {
		return err
	}
	all, err := series.allAnomalies(tx)
	if err != nil {
		return err
	}
	found := false
	for i, a := range all {
		if a.To == day && a.Kind != anomaly.Hole {
			all[i].Confirmed, found = true, true
		}
	}
	if !found {
		return ops.Errorf(ops.NotFound, "%s has no jump or wild bar on %s", series.Symbol, day).
			WithAdvice(ops.Run("pfin data list").To("see those that it has"))
	}
	return series.storeAnomalies(tx, all)
}

// Screened returns the series with its anomalies at hand. Those of an intraday series are
// not stored, so each reader of the series would otherwise go through all its bars for them.
func (s Series) Screened(tx *store.Tx) (Series, error) {
	if s.anomalies != "" {
		return s, nil
	}
	all, err := s.allAnomalies(tx)
	if err != nil {
		return s, err
	}
	s.anomalies, err = encodeAnomalies(all)
	return s, err
}

func encodeAnomalies(all []Anomaly) (string, error) {
	text, err := json.Marshal(append([]Anomaly{}, all...))
	return string(text), err
}

func (s Series) allAnomalies(tx *store.Tx) ([]Anomaly, error) {
	if s.anomalies == "" {
		return s.screenInStretches(tx, stretchBars)
	}
	return s.storedAnomalies()
}

func (s Series) storedAnomalies() (all []Anomaly, err error) {
	if len(s.anomalies) <= len("[]") {
		return nil, nil
	}
	err = json.Unmarshal([]byte(s.anomalies), &all)
	return all, err
}

func (s *Series) storeAnomalies(tx *store.Tx, all []Anomaly) error {
	text, err := encodeAnomalies(all)
	if err != nil || text == s.anomalies {
		return err
	}
	s.anomalies = text
	return tx.Exec(`UPDATE price_series SET anomalies = $4`+ofSeries, s.key(s.anomalies)...)
}

// wildBars holds the times of a series' wild bars.
type wildBars map[int64]bool

func (s Series) wildBars(tx *store.Tx) (wildBars, error) {
	all, err := Anomalies(tx, s, 0, 0)
	var wild wildBars
	for _, a := range all {
		if a.Kind != anomaly.WildBar {
			continue
		}
		if wild == nil {
			wild = wildBars{}
		}
		wild[a.Unix] = true
	}
	return wild, err
}

// TrustedBars is [Bars] without the wild ones.
func TrustedBars(tx *store.Tx, series Series, from, to calendar.Date) ([]Bar, error) {
	wild, err := series.wildBars(tx)
	if err != nil {
		return nil, err
	}
	bars, err := Bars(tx, series, from, to)
	if wild != nil {
		bars = slices.DeleteFunc(bars, func(bar Bar) bool { return wild[bar.Unix] })
	}
	return bars, err
}

// trustedBefore returns the last daily bar on or before a day that is not wild.
func (s Series) trustedBefore(tx *store.Tx, day calendar.Date) (Bar, bool, error) {
	wild, err := s.wildBars(tx)
	if err != nil {
		return Bar{}, false, err
	}
	bar, found, err := s.nearest(tx, day.Time().Unix(), backward)
	for found && wild[bar.Unix] {
		bar, found, err = s.nearest(tx, bar.Unix-1, backward)
	}
	return bar, found, err
}
