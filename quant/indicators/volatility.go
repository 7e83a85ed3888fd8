package indicators

import "math"

// TrueRange returns each bar's range, stretched to the previous close. The
// first bar has none: it gets its own range if firstBar is set, as in ta.tr(true).
func TrueRange(high, low, closes []float64, firstBar bool) []float64 {
	out, previous := make([]float64, len(high)), math.NaN()
	for i := range out {
		if firstBar && math.IsNaN(previous) {
			out[i] = high[i] - low[i]
		} else {
			// Half the perimeter of three points on a line is their span, and needs no branch.
			out[i] = (high[i] - low[i] + math.Abs(high[i]-previous) + math.Abs(low[i]-previous)) / 2
		}
		previous = closes[i]
	}
	return out
}

// ATR returns the average true range.
func ATR(high, low, closes []float64, n int) []float64 {
	return RMA(TrueRange(high, low, closes, true), n)
}

// Bollinger returns bands that lie a number of standard deviations above and below the SMA.
func Bollinger(x []float64, n int, above, below float64) (upper, middle, lower []float64) {
	return bands(SMA(x, n), StdDev(x, n), above, below)
}

// Keltner returns bands that lie a multiple of the true range's EMA around the EMA of x.
func Keltner(x, high, low, closes []float64, n int, multiple float64) (upper, middle, lower []float64) {
	return bands(EMA(x, n), EMA(TrueRange(high, low, closes, false), n), multiple, multiple)
}

// bands writes the lower band over width.
func bands(center, width []float64, above, below float64) (upper, middle, lower []float64) {
	upper = make([]float64, len(center))
	for i, v := range center {
		upper[i], width[i] = v+above*width[i], v-below*width[i]
	}
	return upper, center, width
}

// Donchian returns the highest high and the lowest low of the last n bars, and their midpoint.
func Donchian(high, low []float64, n int) (upper, middle, lower []float64) {
	upper, lower = Highest(high, n), Lowest(low, n)
	return upper, average(upper, lower), lower
}

// Choppiness returns the choppiness index: near 100 in a range, near 0 in a trend.
func Choppiness(high, low, closes []float64, n int) []float64 {
	travel := over(Sum(TrueRange(high, low, closes, true), n), minus(Highest(high, n), Lowest(low, n)))
	return each(travel, func(v float64) float64 { return 100 * math.Log(v) / math.Log(float64(n)) })
}
