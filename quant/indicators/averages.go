package indicators

import (
	"math"

	"github.com/pfin/pfin/quant/stats"
)

// EMA returns the exponential moving average. It starts from the mean of the first n values.
func EMA(x []float64, n int) []float64 { return smooth(x, n, 2/float64(n+1)) }

// RMA returns Wilder's moving average. It starts from the mean of the first n values.
func RMA(x []float64, n int) []float64 { return smooth(x, n, 1/float64(n)) }

func smooth(x []float64, n int, alpha float64) []float64 {
	return rolling(x, n, func(out, x []float64) {
		level, keep := stats.Mean(x[:n]), 1-alpha
		out[0] = level
		// Two bars a step halve the chain of results that wait for one another.
		for out, x = out[1:], x[n:]; len(x) >= 2 && len(out) >= 2; out, x = out[2:], x[2:] {
			out[0] = alpha*x[0] + keep*level
			level = alpha*(x[1]+keep*x[0]) + keep*keep*level
			out[1] = level
		}
		if len(x) == 1 {
			out[0] = alpha*x[0] + keep*level
		}
	})
}

// DEMA returns the double exponential moving average.
func DEMA(x []float64, n int) []float64 {
	once := EMA(x, n)
	twice := EMA(once, n)
	return column(len(x), func(i int) float64 { return 2*once[i] - twice[i] })
}

// TEMA returns the triple exponential moving average.
func TEMA(x []float64, n int) []float64 {
	once := EMA(x, n)
	twice := EMA(once, n)
	thrice := EMA(twice, n)
	return column(len(x), func(i int) float64 { return 3*(once[i]-twice[i]) + thrice[i] })
}

// weighted averages the last n values. The oldest has weight(0).
func weighted(x []float64, n int, weight func(i int) float64) []float64 {
	weights, total := column(max(n, 0), weight), 0.0
	for _, w := range weights {
		total += w
	}
	return windows(x, n, func(window []float64) (sum float64) {
		for i, w := range weights {
			sum += w * window[i]
		}
		return stats.Ratio(sum, total)
	})
}

// WMA returns the linearly weighted moving average.
func WMA(x []float64, n int) []float64 {
	return weighted(x, n, func(i int) float64 { return float64(i + 1) })
}

// SWMA returns the average of the last four values, weighted 1, 2, 2, 1.
func SWMA(x []float64) []float64 {
	return weighted(x, 4, func(i int) float64 { return float64(1 + min(i, 3-i)) })
}

// ALMA returns the Arnaud Legoux moving average.
func ALMA(x []float64, n int, offset, sigma float64) []float64 {
	return weighted(x, n, func(i int) float64 {
		return stats.NormalPDF((float64(i) - offset*float64(n-1)) * sigma / float64(n))
	})
}

// HMA returns the Hull moving average.
func HMA(x []float64, n int) []float64 {
	half, whole := WMA(x, n/2), WMA(x, n)
	return WMA(column(len(x), func(i int) float64 { return 2*half[i] - whole[i] }), int(math.Sqrt(float64(n))))
}

// VWMA returns the volume-weighted moving average.
func VWMA(x, volume []float64, n int) []float64 {
	return over(Sum(times(x, volume), n), Sum(volume, n))
}

// LinReg returns the least-squares line through the last n values, read offset bars ago.
func LinReg(x []float64, n, offset int) []float64 {
	// The line's height anywhere is a weighted mean of the values.
	size := float64(n)
	middle, squares := (size-1)/2, size*(size*size-1)/12
	return weighted(x, n, func(i int) float64 {
		return 1/size + (float64(i)-middle)*(middle-float64(offset))/squares
	})
}

// KAMA returns Kaufman's adaptive moving average, which runs between the speeds of two EMAs.
func KAMA(x []float64, n, fast, slow int) []float64 {
	fastest, slowest := 2/float64(fast+1), 2/float64(slow+1)
	return rolling(x, n+1, func(out, x []float64) {
		path, level := Sum(each(Change(x, 1), math.Abs), n), x[max(n-1, 0)]
		for i := range out {
			efficiency := 1.0
			if path[i+n] != 0 {
				efficiency = math.Abs(x[i+n]-x[i]) / path[i+n]
			}
			speed := slowest + efficiency*(fastest-slowest)
			level += speed * speed * (x[i+n] - level)
			out[i] = level
		}
	})
}
