package market

import (
	"cmp"
	"math"
	"slices"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/quant/anomaly"
	"github.com/pfin/pfin/quant/calendar"
)

// reachDays is how far from a changed bar or action a verdict on other bars may change.
const reachDays = 14

// rescreen brings a series' stored anomalies up to date with a change between two days.
// It reads only the blocks around them, and returns the anomalies that are new.
func (s *Series) rescreen(tx *store.Tx, from, to calendar.Date, earlier []Anomaly) (fresh []Anomaly, err error) {
	if s.anomalies == "" {
		from, to = 0, endOfTime
	}
	// The change may have opened or closed a hole, which counts under the bar that ends it.
	next, found, err := s.nearest(tx, to.AddDays(1).Time().Unix(), forward)
	if err != nil {
		return nil, err
	}
	if found {
		to = next.Date()
	}
	from, to = from.AddDays(-reachDays), to.AddDays(reachDays)
	all, err := s.screen(tx, from, to)
	if err != nil {
		return nil, err
	}
	for i, a := range all {
		same := slices.IndexFunc(earlier, func(old Anomaly) bool { return old.Unix == a.Unix && old.Kind == a.Kind && sameMove(old, a) })
		if same < 0 {
			fresh = append(fresh, a)
		} else {
			all[i].Confirmed = earlier[same].Confirmed
		}
	}
	for _, old := range earlier {
		if old.To < from || old.To > to {
			all = append(all, old)
		}
	}
	slices.SortStableFunc(all, inTimeOrder)
	return fresh, s.storeAnomalies(tx, all)
}

// sameMove holds after a new download too, which may rescale both closes.
func sameMove(a, b Anomaly) bool { return math.Abs(a.After/a.Before*b.Before/b.After-1) < 0.02 }

func inTimeOrder(a, b Anomaly) int { return cmp.Compare(a.Unix, b.Unix) }

// stretchBars is about how many bars are screened at once. Screening holds three copies of them.
const stretchBars = 250_000

// screenInStretches finds all of a series' anomalies, in whole days that hold about so many bars at most.
func (s Series) screenInStretches(tx *store.Tx, bars int) (all []Anomaly, err error) {
	for from := calendar.Date(0); ; {
		first, found, err := s.nearest(tx, from.Time().Unix(), forward)
		if err != nil || !found {
			return all, err
		}
		to := min(first.Date().AddDays(s.daysOf(bars)), endOfTime)
		anomalies, err := s.screen(tx, from, to)
		if err != nil {
			return nil, err
		}
		all = append(all, anomalies...)
		from = to.AddDays(1)
	}
}

// daysOf returns how many whole days so many bars take, if they never pause.
func (s Series) daysOf(bars int) int { return int(int64(bars) * int64(s.Interval) / int64(Daily)) }

// screen finds the anomalies whose To is from one day to another.
func (s Series) screen(tx *store.Tx, from, to calendar.Date) ([]Anomaly, error) {
	stored, err := s.barsAround(tx, from, to)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	actions, err := AllActions(tx, s.OwnerID, s.Symbol, stored[0].Date(), 0)
	if err != nil {
		return nil, err
	}
	if s.Adjustment == Unknown {
		// Such prices reflect a split unless they jump at it.
		actions = slices.DeleteFunc(actions, func(a Action) bool { return a.Kind == Split && !a.ShowsIn(stored) })
	}
	adjusted := slices.Clone(stored)
	s.applyActions(adjusted, actions, s.Adjustment != TotalReturn)

	var all []Anomaly
	for _, found := range anomaly.Find(columnsOf(adjusted)) {
		all = append(all, anomalyAt(stored, found.Kind, found.Bar))
	}
	for _, split := range actions {
		all = withContradiction(all, split, stored, adjusted)
	}
	slices.SortStableFunc(all, inTimeOrder)
	return slices.DeleteFunc(all, func(a Anomaly) bool { return a.To < from || a.To > to }), nil
}

// barsAround returns the bars between two days, and those before and after that show what is usual:
// two months of them, or for short bars a long weekend and some thousands.
func (s Series) barsAround(tx *store.Tx, from, to calendar.Date) ([]Bar, error) {
	contextDays := min(60, 4+s.daysOf(5000))
	previous, found, err := s.nearest(tx, from.Time().Unix()-1, backward)
	if err != nil {
		return nil, err
	}
	if found {
		from = previous.Date()
	}
	return Bars(tx, s, from.AddDays(-contextDays), to.AddDays(contextDays))
}

func anomalyAt(bars []Bar, kind anomaly.Kind, i int) Anomaly {
	before, after := bars[max(i-1, 0)], bars[i]
	return Anomaly{Kind: kind, From: before.Date(), To: after.Date(), Unix: after.Unix, Before: before.Close, After: after.Close}
}

// withContradiction adds a jump where adjusted prices still move by about a split's ratio at that split:
// the vendor did not apply it, or prices that are said to be as traded are not.
func withContradiction(all []Anomaly, split Action, stored, adjusted []Bar) []Anomaly {
	after, within := barOnOrAfter(stored, split.ExDate)
	if split.Kind != Split || !within {
		return all
	}
	size := math.Abs(math.Log(split.ratio()))
	move := math.Abs(math.Log(adjusted[after].Close / adjusted[after-1].Close))
	if size < math.Log(splitLikeJump) || math.Abs(move-size) > size/4 {
		return all
	}
	jump := anomalyAt(stored, anomaly.Jump, after)
	jump.Split = split.terms()
	known := slices.IndexFunc(all, func(a Anomaly) bool {
		return a.Unix == jump.Unix || a.Unix == stored[after-1].Unix && a.Kind == anomaly.WildBar
	})
	if known < 0 {
		return append(all, jump)
	}
	if all[known].Kind == anomaly.Jump {
		all[known] = jump
	}
	return all
}

func columnsOf(bars []Bar) anomaly.Series {
	s := anomaly.Series{Unix: make([]int64, len(bars))}
	for _, column := range []*[]float64{&s.Open, &s.High, &s.Low, &s.Close, &s.Volume} {
		*column = make([]float64, len(bars))
	}
	for i, bar := range bars {
		s.Unix[i], s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i] = bar.Unix, bar.Open, bar.High, bar.Low, bar.Close, bar.Volume
	}
	return s
}

// HasUnscreened reports whether [ScreenNext] has work.
func HasUnscreened(tx *store.Tx) (has bool, err error) {
	err = tx.Row(`SELECT count(*) > 0 FROM price_series WHERE anomalies = '' AND seconds = $1`, int64(Daily)).Scan(&has)
	return has, err
}

// ScreenNext screens one daily series that an earlier release stored, so that
// reading it need not. It reports false when none is left.
func ScreenNext(tx *store.Tx) (bool, error) {
	waiting, err := store.All(tx, scanSeries, selectColumns+`WHERE anomalies = '' AND seconds = $1 LIMIT 1`, int64(Daily))
	if err != nil || len(waiting) == 0 {
		return false, err
	}
	_, err = waiting[0].rescreen(tx, 0, endOfTime, nil)
	return true, err
}
