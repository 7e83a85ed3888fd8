package market

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/store/storetest"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

func parseCase(name string) *Parsed {
	return parse(string(must(os.ReadFile("testdata/"+name))), ParseOptions{})
}

func read[T any](l library, query func(*store.Tx) (T, error)) T {
	return must(store.Get(l.t.Context(), l.db, query))
}

func (l library) anomalies(symbol string) []Anomaly {
	series := must(l.find(symbol))
	return read(l, func(tx *store.Tx) ([]Anomaly, error) { return Anomalies(tx, series, 0, 0) })
}

func (l library) closes(symbol string, from, to calendar.Date) Closes {
	return read(l, func(tx *store.Tx) (Closes, error) { return must(OpenLibrary(tx, l.owner)).Closes(symbol, from, to) })
}

func (l library) continuous(symbol string, dividends bool) (closes []string) {
	series := must(l.find(symbol))
	return read(l, func(tx *store.Tx) ([]string, error) {
		bars, _, err := Continuous(tx, series, 0, dividends)
		for _, bar := range bars {
			closes = append(closes, fmt.Sprintf("%.6g", bar.Close))
		}
		return closes, err
	})
}

func (l library) confirm(symbol, date string) error {
	return l.db.Write(l.t.Context(), func(tx *store.Tx) error {
		return Confirm(tx, l.owner, symbol, day(date))
	})
}

func TestAWildBarIsNamedAndUsedInNoFigure(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		saved := l.add("X", parseCase("price-glitch-100x-prices.csv"))
		expect(t, saved.Anomalies, "[the bar of 2025-03-05 (close 5100) is far from the prices around it, and is used in no figure]")
		for range 2 {
			expect(t, l.continuous("X", true), "[50 51 52 52]")
			expect(t, l.closes("X", day("2025-03-05"), 0).Prices, "[51 52 52]")
			expect(t, []string{l.traded(TradedBar, "X", "2025-03-05"), l.traded(LastTradedBar, "X", "2025-03-05")}, "[none 2025-03-04 51 51 split]")
			storetest.Exec(t, l.db, `UPDATE price_series SET anomalies = ''`) // as 0.2.0 stored it
		}
		for _, want := range []string{"true", "false"} {
			testenv.Must(t, l.db.Write(t.Context(), func(tx *store.Tx) error {
				screened, err := ScreenNext(tx)
				expect(t, screened, want)
				return err
			}))
		}
		expect(t, must(l.find("X")) == saved.Series, "true")
	})
}

func TestJumpsLastUntilExplainedOrConfirmed(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		prices := closes(Raw, "2024-01-02,100", "2024-01-03,100", "2024-01-04,25", "2024-01-05,26")
		expect(t, l.add("X", prices).Anomalies, "[the close jumps 4-fold, from 100 on 2024-01-03 to 25 on 2024-01-04, and no split or other action on record explains it]")
		l.add("X", parse("Date,Stock Splits\n2024-01-04,4:1", ParseOptions{}))
		expect(t, []any{l.anomalies("X"), l.continuous("X", false)}, "[[] [25 25 25 26]]")

		l.add("Y", prices)
		expectError(t, l.confirm("Y", "2024-01-05"), ops.NotFound, "no jump or wild bar")
		testenv.Must(t, l.confirm("Y", "2024-01-04"))
		l.add("Y", closes(Raw, "2024-01-05,26", "2024-01-08,27"))
		must(l.save("Y", closes(SplitAdjusted, "2024-01-03,50", "2024-01-04,12.5"), true))
		expect(t, l.anomalies("Y"), "[]")
	})
}

func TestASplitThatThePricesContradict(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		expect(t, l.add("X", parseCase("yahoo-split-unapplied-prices.csv")).Anomalies,
			"[the close jumps 20-fold, from 1 on 2025-03-04 to 20 on 2025-03-05, which does not fit the 0.05:1 split on record and the series' adjustment]")
		const adjusted = "Date,Close,Split\n2024-01-02,80,\n2024-01-03,81,5:4\n2024-01-04,80,"
		for adjustment, want := range map[Adjustment]int{Raw: 1, SplitAdjusted: 0, Unknown: 0} {
			expect(t, len(l.add(string(adjustment), parse(adjusted, ParseOptions{Adjustment: adjustment})).Anomalies), fmt.Sprint(want))
		}
	})
}

func TestASpinOffIsNoCrash(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		one := decimal.NewFromInt(1)
		for symbol, c := range map[string]struct {
			worth int64
			want  string
		}{"PRICED": {70, "[30 33]"}, "UNPRICED": {0, "[33 33]"}} {
			l.add(symbol, closes(Raw, "2024-01-02,100", "2024-01-03,33"))
			spinOff := Action{Kind: SpinOff, ExDate: day("2024-01-03"), NewSymbol: "KID", NewShares: one, OldShares: one, Amount: decimal.NewFromInt(c.worth)}
			l.add(symbol, must(FromBars(nil, []Action{spinOff}, "alpaca", Raw)))
			expect(t, []any{l.anomalies(symbol), l.continuous(symbol, false)}, "[[] "+c.want+"]")
		}
	})
}

func TestRealHistoriesHaveNoAnomalies(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		for i, name := range []string{"yahoo_AAPL.csv", "yahoo_INTC.csv", "yahoo_SPY.csv", "stooq_aapl.us.txt", "nasdaq_old_TSLA.csv"} {
			expect(t, l.add(fmt.Sprint("S", i), parseShared(t, "prices/"+name)).Anomalies, "[]")
		}
	})
}

func TestScreeningInPartsFindsWhatScreeningTheWholeDoes(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		run := 0
		testenv.Property(t, func(t *rapid.T) {
			run++
			var bars []Bar
			level, date := 100.0, day("2020-01-02")
			for i := range 300 {
				price := level * (1 + math.Sin(float64(i))/100)
				if i%50 == 25 {
					events := []func(){func() { price *= 100 }, func() { level /= 4 }, func() { date += 300 }}
					events[rapid.IntRange(0, 2).Draw(t, "event")]()
				}
				bars, date = append(bars, Bar{Unix: date.Time().Unix(), Close: price}), date+1
			}
			cut := rapid.IntRange(2, len(bars)-3).Draw(t, "cut")
			for _, part := range rapid.Permutation([][]Bar{bars[:cut+1], bars[cut:]}).Draw(t, "parts") {
				l.add(fmt.Sprint("P", run), must(FromBars(part, nil, "file", Raw)))
			}
			whole := l.add(fmt.Sprint("W", run), must(FromBars(bars, nil, "file", Raw))).Anomalies
			if parts := l.anomalies(fmt.Sprint("P", run)); !slices.Equal(parts, whole) {
				t.Fatal(parts, whole)
			}
		})
	})
}

// exactCloses is what [Library.Closes] should return, worked out in decimals.
func exactCloses(tx *store.Tx, ownerID, symbol string, from, to calendar.Date) (closes []Traded, err error) {
	first, _, err := LastTradedBar(tx, ownerID, symbol, from)
	if err != nil {
		return nil, err
	}
	series, _, err := FindDaily(tx, ownerID, symbol)
	if err != nil {
		return nil, err
	}
	splits, err := splitsFrom(tx, ownerID, symbol, first.Date)
	if err != nil {
		return nil, err
	}
	bars, err := TrustedBars(tx, series, first.Date, to)
	for _, bar := range bars {
		closes = append(closes, Traded{Date: bar.Date(), Close: splits.undo(decimal.NewFromFloat(bar.Close), bar.Date(), series.splitsThrough)})
	}
	return closes, err
}

func TestLibraryClosesAreThoseOfTradedBars(t *testing.T) {
	eachLibrary(t, func(t *testing.T, l library) {
		run := 0
		testenv.Property(t, func(t *rapid.T) {
			run++
			symbol, bars := fmt.Sprint("S", run), dailyBars(t, rapid.OneOf(cents, rapid.Float64Range(1, 1e6)))
			anyDay := rapid.Map(rapid.IntRange(-9, 8000), bars[0].Date().AddDays)
			split := Action{Kind: Split, ExDate: anyDay.Draw(t, "split"), NewShares: decimal.NewFromInt(3), OldShares: decimal.NewFromInt(2)}
			l.add(symbol, must(FromBars(bars, []Action{split}, "file", SplitAdjusted)))
			from := anyDay.Draw(t, "from")
			to := max(from, anyDay.Draw(t, "to"))
			want := read(l, func(tx *store.Tx) ([]Traded, error) { return exactCloses(tx, l.owner, symbol, from, to) })
			got := l.closes(symbol, from, to)
			if len(got.Days) != len(want) {
				t.Fatal(got, want)
			}
			for i, bar := range want {
				if got.Days[i] != bar.Date || math.Abs(got.Prices[i]/bar.Close.InexactFloat64()-1) > 1e-12 {
					t.Fatal(got, want)
				}
			}
		})
	})
}

func TestMinuteBarsScreenedInStretchesGiveWhatTheWholeDoes(t *testing.T) {
	const minutesADay, days = 1440, 20
	var file strings.Builder
	file.WriteString("time,close\n")
	for i := range days * minutesADay {
		price := 100 + float64(i%7)/100
		if i >= 9*minutesADay {
			price /= 3
		}
		if i == 3*minutesADay-1 || i == 15*minutesADay { // the last and the first bar of a stretch
			price *= 50
		}
		fmt.Fprintf(&file, "%d,%.4f\n", day("2025-03-03").Time().Unix()+60*int64(i), price)
	}
	eachLibrary(t, func(t *testing.T, l library) {
		l.add("X", parse(file.String(), ParseOptions{}))
		series := must(l.find("X"))
		whole := read(l, func(tx *store.Tx) ([]Anomaly, error) { return series.screen(tx, 0, endOfTime) })
		inStretches := read(l, func(tx *store.Tx) ([]Anomaly, error) { return series.screenInStretches(tx, 2*minutesADay) })
		if len(whole) != 3 || !slices.Equal(inStretches, whole) {
			t.Errorf("in stretches it finds %v, and as a whole %v", inStretches, whole)
		}
	})
}
