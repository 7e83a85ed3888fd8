package research

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/backtest"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/rule"
	"github.com/pfin/pfin/quant/study"
)

// maxBars bounds the bars of all of a run's symbols: 500 symbols for 30 years are 3.8 million.
const maxBars = 5_000_000

// prices is some symbols' histories, as the engine takes them.
type prices struct {
	series []*rule.Series
	// breaks has each series' holes and unexplained jumps.
	breaks   [][]market.Anomaly
	interval market.Interval
	hash     string
	warnings []string
	// newest is the time of the library's last bar of any of them, and later counts the bars after those that were read.
	newest int64
	later  int
	// alternatives counts the library's symbols that a study could have had in their place, and these too.
	alternatives int
}

// library finds an owner's series, and remembers their fingerprints for the length of a transaction.
type library struct {
	tx           *store.Tx
	ownerID      string
	fingerprints map[api.Symbol]string
}

func libraryOf(tx *store.Tx, ownerID string) library {
	return library{tx, ownerID, map[api.Symbol]string{}}
}

// hash changes when any of the symbols' prices do, or go missing.
func (l library) hash(symbols []api.Symbol) (string, error) {
	hash := sha256.New()
	for _, symbol := range symbols {
		if _, known := l.fingerprints[symbol]; !known {
			series, err := market.Find(l.tx, l.ownerID, string(symbol))
			l.fingerprints[symbol] = ""
			if err == nil {
				l.fingerprints[symbol], err = market.Fingerprint(l.tx, series)
			}
			if err != nil && ops.CodeOf(err) != ops.NotFound {
				return "", err
			}
		}
		fmt.Fprintln(hash, l.fingerprints[symbol])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// load reads all history up to a day, since indicators warm up on what comes before a run.
func (l library) load(symbols []api.Symbol, to calendar.Date, adjusting api.Adjusting) (p prices, err error) {
	total := 0
	var quoted market.Series // the first whose currency is on record
	for i, symbol := range symbols {
		series, err := market.Find(l.tx, l.ownerID, string(symbol))
		total += series.Bars
		switch {
		case err != nil:
			return p, err
		case total > maxBars:
			return p, ops.Errorf(ops.InputTooLarge, "a run may read %d bars", maxBars).WithHint("Give fewer symbols")
		case i > 0 && series.Interval != p.interval:
			return p, ops.Invalid("symbols", "%s has bars of %s and %s of %s, and a run takes one length", symbols[0], p.interval, symbol, series.Interval)
		case quoted.Currency == "":
			quoted = series
		case series.Currency != "" && series.Currency != quoted.Currency:
			return p, ops.Invalid("symbols", "%s is in %s and %s in %s, and a run converts no currency", quoted.Symbol, quoted.Currency, symbol, series.Currency).
				WithHint("Give symbols of one currency")
		}
		series, err = series.Screened(l.tx)
		if err != nil {
			return p, err
		}
		bars, warning, err := market.Continuous(l.tx, series, to, *cmp.Or(adjusting.Adjusted, new(true)))
		if err != nil {
			return p, err
		} else if len(bars) == 0 {
			return p, ops.Invalid("to", "the prices of %s begin on %s", symbol, calendar.UTCDateOf(series.First))
		}
		breaks, err := breaksOf(l.tx, series, to)
		if err != nil {
			return p, err
		}
		p.breaks = append(p.breaks, breaks)
		p.series, p.interval = append(p.series, columnsOf(series.Symbol, bars)), series.Interval
		p.newest = max(p.newest, series.Last.Unix())
		if series.Last.Unix() > bars[len(bars)-1].Unix {
			p.later = max(p.later, series.Bars-len(bars))
		}
		if warning != "" {
			p.warnings = append(p.warnings, warning)
		}
	}
	if p.alternatives, err = l.countStudiable(p.interval); err != nil {
		return p, err
	}
	p.hash, err = l.hash(symbols)
	return p, err
}

// countStudiable counts the symbols that have enough bars of a length for a study.
func (l library) countStudiable(interval market.Interval) (count int, err error) {
	all, err := market.List(l.tx, l.ownerID)
	for _, series := range all {
		if series.Interval == interval && series.Bars >= study.MinBars {
			count++
		}
	}
	return count, err
}

// selection says how freely a market was picked from the library, all of which its author can read.
func (p prices) selection(m *backtest.Market) study.Selection {
	earlier := 0
	for _, s := range p.series {
		first, _ := slices.BinarySearch(s.Unix, m.Unix[0])
		earlier = max(earlier, first)
	}
	return study.Selection{Symbols: study.SymbolBits(len(p.series), p.alternatives), Dates: study.DateBits(earlier, len(m.Unix), p.later)}
}

func columnsOf(symbol string, bars []market.Bar) *rule.Series {
	s := &rule.Series{Symbol: symbol, Unix: make([]int64, len(bars))}
	optional := []*[]float64{&s.Open, &s.High, &s.Low, &s.Volume}
	for _, column := range append(optional, &s.Close) {
		*column = make([]float64, len(bars))
	}
	for i, bar := range bars {
		s.Unix[i], s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i] = bar.Unix, bar.Open, bar.High, bar.Low, bar.Close, bar.Volume
	}
	for _, column := range optional {
		if !slices.ContainsFunc(*column, func(v float64) bool { return !math.IsNaN(v) }) {
			*column = nil
		}
	}
	return s
}

// date names a bar.
func (p prices) date(unix int64) string {
	if p.interval == market.Daily {
		return dayOf(unix).String()
	}
	return time.Unix(unix, 0).UTC().Format(time.RFC3339)
}

func (p prices) dates(times []int64) []string {
	dates := make([]string, len(times))
	for i, unix := range times {
		dates[i] = p.date(unix)
	}
	return dates
}

func dayOf(unix int64) calendar.Date { return calendar.UTCDateOf(time.Unix(unix, 0)) }

// market lines the prices up for trading from a day on. No fill is made up, so
// each bar needs an open, and with ranges a high and a low.
func (p *prices) market(from calendar.Date, ranges bool) (*backtest.Market, error) {
	start := from.Time().Unix()
	m := backtest.NewMarket(start, p.series...)
	if len(m.Unix) < 2 {
		return nil, ops.Invalid("from", "there are %d bars between those dates, and a run needs more", len(m.Unix))
	}
	for _, s := range p.series {
		first, _ := slices.BinarySearch(s.Unix, start)
		columns := [][]float64{s.Close, s.Open, s.High, s.Low}
		if !ranges {
			columns = columns[:2]
		}
		for i, column := range columns {
			for bar := len(s.Unix) - 1; bar >= first; bar-- {
				if column == nil || !(column[bar] > 0) {
					return nil, ops.Invalid("from", "%s has no %s above zero on %s, and the run needs one", s.Symbol, []string{"close", "open", "high", "low"}[i], p.date(s.Unix[bar])).
						WithHint("Start after that day, or have the owner import fuller prices")
				}
			}
		}
		if last := s.Unix[len(s.Unix)-1]; last < m.Unix[len(m.Unix)-1] {
			p.warnings = append(p.warnings, fmt.Sprintf("The prices of %s end on %s, before the run does. Its last close stands.", s.Symbol, p.date(last)))
		}
	}
	return m, nil
}

// patch lets the close stand in for a missing open, high or low. That is for telling
// what a rule now holds, where no return is reported and one odd bar must not stop the trading.
func (p prices) patch() {
	for _, s := range p.series {
		for _, column := range [][]float64{s.Open, s.High, s.Low} {
			for bar, price := range column {
				if !(price > 0) {
					column[bar] = s.Close[bar]
				}
			}
		}
	}
}

// caveats keeps the warnings about many symbols from crowding out the result.
func (p prices) caveats() []string {
	const most = 6
	if len(p.warnings) <= most {
		return slices.Clone(p.warnings)
	}
	return append(slices.Clone(p.warnings[:most]), fmt.Sprintf("%d more such warnings are left out.", len(p.warnings)-most))
}
