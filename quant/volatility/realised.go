// Package volatility measures volatility: realised from prices, implied across
// strikes and expiries, and around an event.
//
// Volatilities are annual fractions, prices are positive, and series run from
// oldest to newest.
package volatility

import (
	"math"
	"slices"
)

// Bar is one period's prices.
type Bar struct{ Open, High, Low, Close float64 }

// LogReturns returns the log of each close over the one before.
func LogReturns(closes []float64) []float64 {
	var returns []float64
	for i := 1; i < len(closes); i++ {
		returns = append(returns, math.Log(closes[i]/closes[i-1]))
	}
	return returns
}

// CloseToClose annualises the sample deviation of at least two returns.
func CloseToClose(returns []float64, periodsPerYear float64) float64 {
	return math.Sqrt(sampleVariance(returns) * periodsPerYear)
}

// Rolling returns [CloseToClose] for each window of returns.
func Rolling(returns []float64, window int, periodsPerYear float64) []float64 {
	var vols []float64
	var sum, squares float64 // about the first return, which keeps a steady series exact
	n := float64(window)
	for i, r := range returns {
		sum, squares = sum+(r-returns[0]), squares+(r-returns[0])*(r-returns[0])
		if i >= window {
			old := returns[i-window] - returns[0]
			sum, squares = sum-old, squares-old*old
		}
		if i >= window-1 {
			vols = append(vols, math.Sqrt(max(squares-sum*sum/n, 0)/(n-1)*periodsPerYear))
		}
	}
	return vols
}

// EWMA weights each squared return by decay times the weight of the next. The
// weights add up to one, so a short series needs no starting value.
func EWMA(returns []float64, decay, periodsPerYear float64) float64 {
	var sum, weights float64
	for _, r := range returns {
		sum, weights = decay*sum+r*r, decay*weights+1
	}
	return math.Sqrt(sum / weights * periodsPerYear)
}

// Ranges are the estimates that use highs and lows. Only Yang-Zhang counts the
// gap from a close to the next open.
type Ranges struct{ Parkinson, GarmanKlass, RogersSatchell, YangZhang float64 }

// FromRanges estimates from at least three bars. The first gives only its close.
func FromRanges(bars []Bar, periodsPerYear float64) Ranges {
	var gaps, bodies []float64
	var parkinson, garmanKlass, rogersSatchell float64
	n := float64(len(bars) - 1)
	for i, bar := range bars[1:] {
		up, down, body := math.Log(bar.High/bar.Open), math.Log(bar.Low/bar.Open), math.Log(bar.Close/bar.Open)
		span := (up - down) * (up - down)
		parkinson += span / (4 * math.Ln2) / n
		garmanKlass += (span/2 - (2*math.Ln2-1)*body*body) / n
		rogersSatchell += (up*(up-body) + down*(down-body)) / n
		gaps, bodies = append(gaps, math.Log(bar.Open/bars[i].Close)), append(bodies, body)
	}
	k := 0.34 / (1.34 + (n+1)/(n-1))
	yangZhang := sampleVariance(gaps) + k*sampleVariance(bodies) + (1-k)*rogersSatchell
	annual := func(variance float64) float64 { return math.Sqrt(variance * periodsPerYear) }
	return Ranges{annual(parkinson), annual(garmanKlass), annual(rogersSatchell), annual(yangZhang)}
}

func sampleVariance(values []float64) float64 {
	var mean, squares float64
	n := float64(len(values))
	for _, value := range values {
		mean += value
	}
	mean /= n
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return squares / (n - 1)
}

// Standing places the latest of a series in its history. Rank runs from 0 at
// the low to 1 at the high. Percentile is the share of earlier values below it.
type Standing struct{ Current, Low, High, Rank, Percentile float64 }

// Stand returns the last value's standing, and false if the series never varies.
func Stand(series []float64) (Standing, bool) {
	if len(series) < 2 {
		return Standing{}, false
	}
	s := Standing{Current: series[len(series)-1], Low: slices.Min(series), High: slices.Max(series)}
	if s.High-s.Low <= 1e-12 {
		return Standing{}, false
	}
	below := 0
	for _, value := range series {
		if value < s.Current {
			below++
		}
	}
	s.Rank, s.Percentile = (s.Current-s.Low)/(s.High-s.Low), float64(below)/float64(len(series)-1)
	return s, true
}
