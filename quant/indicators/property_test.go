package indicators

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/stats"
)

// Few distinct prices make ties and flat stretches common.
func drawBars(t *rapid.T, n int) (bars Bars) {
	draw := func(label string) []float64 {
		steps := rapid.SliceOfN(rapid.IntRange(0, 4), n, n).Draw(t, label)
		return column(n, func(i int) float64 { return float64(steps[i]) / 10 })
	}
	bars.Close, bars.Volume, bars.Other = draw("close"), draw("volume"), draw("other")
	bars.Low, bars.High = minus(bars.Close, draw("below")), minus(bars.Close, each(draw("above"), negate))
	return bars
}

func TestLaterBarsNeverChangeEarlierValues(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		bars := drawBars(t, rapid.IntRange(1, 40).Draw(t, "bars"))
		cut := rapid.IntRange(1, len(bars.Close)).Draw(t, "cut")
		early := Bars{
			High: slices.Clone(bars.High[:cut]), Low: slices.Clone(bars.Low[:cut]), Close: slices.Clone(bars.Close[:cut]),
			Volume: slices.Clone(bars.Volume[:cut]), Other: slices.Clone(bars.Other[:cut]),
		}
		for _, family := range Families {
			for _, indicator := range family.Indicators {
				params := column(len(indicator.Params), func(i int) float64 {
					p := indicator.Params[i]
					return min(p.Max, p.Min+float64(rapid.IntRange(0, 6).Draw(t, p.Name)))
				})
				whole, err := indicator.Calculate(bars, nil, params)
				part, _ := indicator.Calculate(early, nil, params)
				if err != nil || len(whole) != len(indicator.Outputs()) {
					t.Fatalf("%s gave %d lines: %v", indicator.Name, len(whole), err)
				}
				for i, line := range whole {
					if len(line) != len(bars.Close) || !same(line[:cut], part[i], 0) || slices.ContainsFunc(line, func(v float64) bool { return math.IsInf(v, 0) }) {
						t.Fatalf("%s is %v on all bars, and %v on the first", indicator.Name, line, part[i])
					}
				}
			}
		}
	})
}

func TestFastWindowsMatchTheirDefinitions(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x, n := rapid.SliceOfN(rapid.Float64Range(-100, 100), 0, 50).Draw(t, "x"), rapid.IntRange(2, 12).Draw(t, "n")
		size := float64(n)
		for name, c := range map[string]struct {
			got  []float64
			want func([]float64) float64
		}{
			"sma":      {SMA(x, n), stats.Mean},
			"sum":      {Sum(x, n), func(w []float64) float64 { return size * stats.Mean(w) }},
			"variance": {Variance(x, n), func(w []float64) float64 { return stats.Covariance(w, w) * (size - 1) / size }},
			"highest":  {Highest(x, n), slices.Max[[]float64]},
			"lowest":   {Lowest(x, n), slices.Min[[]float64]},
			"quartile": {Percentile(x, n, 25), func(w []float64) float64 { return stats.Quantile(stats.Sorted(w), 0.25) }},
		} {
			if want := windows(x, n, c.want); !same(c.got, want, 1e-11) {
				t.Fatalf("%s is %v, want %v", name, c.got, want)
			}
		}
	})
}
