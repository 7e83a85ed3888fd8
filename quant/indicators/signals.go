package indicators

import (
	"math"
	"slices"
)

// CrossOver is 1 where x is above y and was not on the bar before, and 0 elsewhere.
func CrossOver(x, y []float64) []float64 {
	return column(len(x), func(i int) float64 { return flag(i > 0 && x[i] > y[i] && x[i-1] <= y[i-1]) })
}

// Cross is 1 where either series crosses over the other, and 0 elsewhere.
func Cross(x, y []float64) []float64 { return each(minus(CrossOver(x, y), CrossOver(y, x)), math.Abs) }

// Rising is 1 where x rose on each of the last n bars, and 0 elsewhere.
func Rising(x []float64, n int) []float64 {
	return each(Lowest(Change(x, 1), n), func(least float64) float64 { return flag(least > 0) })
}

// Falling is 1 where x fell on each of the last n bars, and 0 elsewhere.
func Falling(x []float64, n int) []float64 { return Rising(each(x, negate), n) }

// BarsSince counts the bars since the condition last held.
func BarsSince(condition []float64) []float64 {
	bar := column(len(condition), func(i int) float64 { return float64(i) })
	return minus(bar, ValueWhen(condition, bar, 0))
}

// ValueWhen returns x on the latest bar where the condition held, or that many occurrences before.
func ValueWhen(condition, x []float64, occurrence int) []float64 {
	var seen []float64
	return column(len(x), func(i int) float64 {
		if isTrue(condition[i]) {
			seen = append(seen, x[i])
		}
		if occurrence < 0 || occurrence >= len(seen) {
			return math.NaN()
		}
		return seen[len(seen)-1-occurrence]
	})
}

// PivotHigh returns a peak's value on the bar that confirms it, right bars
// later, and NaN elsewhere. Of equal peaks the last one counts.
func PivotHigh(x []float64, left, right int) []float64 {
	return windows(x, left+1+right, func(window []float64) float64 {
		if peak := window[left]; peak == slices.Max(window) && !slices.Contains(window[left+1:], peak) {
			return peak
		}
		return math.NaN()
	})
}

// PivotLow is [PivotHigh] for troughs.
func PivotLow(x []float64, left, right int) []float64 {
	return each(PivotHigh(each(x, negate), left, right), negate)
}

func negate(v float64) float64 { return -v }
