package indicators

import "math"

// Cumulative returns the running total.
func Cumulative(x []float64) []float64 {
	return rolling(x, 1, func(out, x []float64) {
		var sum float64
		for i, v := range x {
			sum += v
			out[i] = sum
		}
	})
}

// VWAP returns the volume-weighted average price since the first bar.
func VWAP(x, volume []float64) []float64 {
	return over(Cumulative(times(x, volume)), Cumulative(volume))
}

// OBV returns on-balance volume, from the second bar on.
func OBV(closes, volume []float64) []float64 {
	direction := each(Change(closes, 1), func(change float64) float64 {
		if change == 0 {
			return 0
		}
		return change / math.Abs(change)
	})
	return Cumulative(times(direction, volume))
}

// PVT returns the price-volume trend.
func PVT(closes, volume []float64) []float64 {
	return Cumulative(times(over(Change(closes, 1), Lag(closes, 1)), volume))
}

// moneyFlow signs each bar's volume by where it closed in its range.
func moneyFlow(high, low, closes, volume []float64) []float64 {
	return column(len(high), func(i int) float64 {
		if high[i] == low[i] {
			return 0
		}
		return volume[i] * ((closes[i] - low[i]) - (high[i] - closes[i])) / (high[i] - low[i])
	})
}

// AccDist returns the accumulation/distribution line.
func AccDist(high, low, closes, volume []float64) []float64 {
	return Cumulative(moneyFlow(high, low, closes, volume))
}

// ChaikinOscillator returns the gap between two EMAs of [AccDist].
func ChaikinOscillator(high, low, closes, volume []float64, fast, slow int) []float64 {
	line := AccDist(high, low, closes, volume)
	return minus(EMA(line, fast), EMA(line, slow))
}

// CMF returns Chaikin money flow, from -1 to 1.
func CMF(high, low, closes, volume []float64, n int) []float64 {
	return over(Sum(moneyFlow(high, low, closes, volume), n), Sum(volume, n))
}

// MFI returns the money flow index. As in Pine, the first bar's flow counts on both sides.
func MFI(x, volume []float64, n int) []float64 {
	change := Change(x, 1)
	flow := func(sign float64) []float64 {
		return Sum(column(len(x), func(i int) float64 { return x[i] * volume[i] * (1 - flag(sign*change[i] <= 0)) }), n)
	}
	up, down := flow(1), flow(-1)
	return column(len(x), func(i int) float64 { return strength(up[i], up[i]+down[i]) })
}

// Force returns Elder's force index.
func Force(closes, volume []float64, n int) []float64 {
	return EMA(times(Change(closes, 1), volume), n)
}
