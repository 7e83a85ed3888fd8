// Package indicators calculates technical indicators by columns, with the
// definitions and the warm-up of TradingView's Pine.
//
// Call one directly, as in EMA(closes, 20), or by name through [Find].
//
//   - A result is as long as its inputs, which must be equally long and are never changed.
//   - NaN means "no value": in the warm-up, or where a formula would divide by zero.
//   - Windows and averages pass over bars with no value, so indicators can be chained.
//   - A value depends only on its own bar and earlier ones.
//   - A condition is a column in which anything but 0 and NaN is true.
package indicators

import (
	"math"
	"slices"

	"github.com/pfin/pfin/quant/stats"
)

// rolling runs a kernel that needs n values for its first result. The kernel
// sees no NaN, and writes to out[i] the result for the bar x[i+n-1].
func rolling(x []float64, n int, kernel func(out, x []float64)) []float64 {
	first := slices.IndexFunc(x, isValue)
	if first < 0 || n < 1 || n > len(x)-first {
		return blank(len(x))
	}
	if hasGaps(x[first:]) {
		return spread(rolling(slices.DeleteFunc(slices.Clone(x), math.IsNaN), n, kernel), x)
	}
	out := make([]float64, len(x))
	erase(out[:first+n-1])
	kernel(out[first+n-1:], x[first:])
	return out
}

func hasGaps(x []float64) bool {
	// A NaN spoils any sum, so eight values are cleared with one test.
	for len(x) >= 8 && isValue(x[0]+x[1]+x[2]+x[3]+(x[4]+x[5]+x[6]+x[7])) {
		x = x[8:]
	}
	return slices.ContainsFunc(x, math.IsNaN)
}

// spread puts packed values back on the bars where x has a value.
func spread(packed, x []float64) []float64 {
	out := blank(len(x))
	for i, v := range x {
		if isValue(v) {
			out[i], packed = packed[0], packed[1:]
		}
	}
	return out
}

// windows applies f to the last n values, oldest first.
func windows(x []float64, n int, f func(window []float64) float64) []float64 {
	return rolling(x, n, func(out, x []float64) {
		for i := range out {
			out[i] = f(x[i : i+n])
		}
	})
}

// column makes a column from the value of each bar.
func column(bars int, f func(i int) float64) []float64 {
	out := make([]float64, bars)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

func each(x []float64, f func(float64) float64) []float64 {
	return column(len(x), func(i int) float64 { return f(x[i]) })
}

func minus(a, b []float64) []float64 {
	return column(len(a), func(i int) float64 { return a[i] - b[i] })
}

func times(a, b []float64) []float64 {
	return column(len(a), func(i int) float64 { return a[i] * b[i] })
}

func over(a, b []float64) []float64 {
	return column(len(a), func(i int) float64 { return stats.Ratio(a[i], b[i]) })
}

func percent(a, b []float64) []float64 {
	return column(len(a), func(i int) float64 { return 100 * stats.Ratio(a[i], b[i]) })
}

func average(columns ...[]float64) []float64 {
	return column(len(columns[0]), func(i int) (sum float64) {
		for _, x := range columns {
			sum += x[i]
		}
		return sum / float64(len(columns))
	})
}

// Lag returns the value n bars ago: Pine's x[n].
func Lag(x []float64, n int) []float64 {
	out := blank(len(x))
	if n >= 0 && n < len(x) {
		copy(out[n:], x)
	}
	return out
}

func blank(bars int) []float64 {
	out := make([]float64, bars)
	erase(out)
	return out
}

func erase(x []float64) {
	for i := range x {
		x[i] = math.NaN()
	}
}

func isValue(v float64) bool { return !math.IsNaN(v) }

func isTrue(v float64) bool { return v != 0 && isValue(v) }

func flag(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
