// Package performance measures a track record: its returns, its money-weighted
// return, and how far its Sharpe ratio can be believed.
//
// Returns are simple and are fractions. A measure that is not defined is NaN.
package performance

import (
	"math"

	"github.com/pfin/pfin/quant/stats"
)

// Summary holds the usual measures. All are annual but the total, the drawdown and the shape.
type Summary struct {
	TotalReturn, CAGR float64
	// Volatility and Sharpe use the sample standard deviation.
	Volatility, Sharpe float64
	// Sortino divides by the root mean square shortfall from the risk-free rate, over all periods.
	Sortino float64
	// MaxDrawdown is negative or 0. The starting capital counts as a peak.
	MaxDrawdown, Calmar float64
	// Skew and Kurtosis are population moments: 0 and 3 for normal returns.
	Skew, Kurtosis float64
}

// noise is the size of the rounding in a return that was worked out from prices.
const noise = 1e-14

// Returns turns prices into the returns between them.
func Returns(prices []float64) []float64 {
	returns := make([]float64, max(0, len(prices)-1))
	for i := range returns {
		returns[i] = prices[i+1]/prices[i] - 1
	}
	return returns
}

// Summarize measures returns. A period's risk-free rate is riskFreeAnnual/periodsPerYear.
func Summarize(returns []float64, periodsPerYear, riskFreeAnnual float64) (s Summary) {
	n, riskFree, annual := float64(len(returns)), riskFreeAnnual/periodsPerYear, math.Sqrt(periodsPerYear)
	wealth, peak, shortfall := 1.0, 1.0, 0.0
	for _, r := range returns {
		wealth *= 1 + r
		peak = max(peak, wealth)
		s.MaxDrawdown = min(s.MaxDrawdown, wealth/peak-1)
		below := min(r-riskFree, 0)
		shortfall += below * below
	}
	s.TotalReturn, s.CAGR = wealth-1, CAGR(wealth, n/periodsPerYear)
	s.Calmar = stats.Ratio(s.CAGR, -s.MaxDrawdown)

	excess, deviation := stats.Mean(returns)-riskFree, denoised(stats.StdDev(returns))
	s.Volatility, s.Sharpe = deviation*annual, stats.Ratio(excess, deviation)*annual
	s.Sortino = stats.Ratio(excess, denoised(math.Sqrt(shortfall/n))) * annual
	s.Skew, s.Kurtosis = math.NaN(), math.NaN()
	if deviation > 0 {
		s.Skew, s.Kurtosis = stats.Shape(returns)
	}
	return s
}

func denoised(deviation float64) float64 {
	if deviation < noise {
		return 0
	}
	return deviation
}

// CAGR returns the annual rate that multiplies wealth by growth in so many years.
func CAGR(growth, years float64) float64 { return math.Pow(growth, stats.Ratio(1, years)) - 1 }

// Relative compares returns with a benchmark's. Alpha and the last two are annual, without compounding.
type Relative struct {
	Alpha, Beta, Correlation, TrackingError, InformationRatio float64
}

// Compare measures returns against a benchmark's over the same periods.
func Compare(returns, benchmark []float64, periodsPerYear, riskFreeAnnual float64) (r Relative) {
	active := make([]float64, len(returns))
	for i := range active {
		active[i] = returns[i] - benchmark[i]
	}
	intercept, beta := stats.Regress(benchmark, returns)
	r.Alpha, r.Beta, r.Correlation = intercept*periodsPerYear-riskFreeAnnual*(1-beta), beta, stats.Correlation(returns, benchmark)
	if denoised(stats.StdDev(benchmark)) == 0 {
		r.Alpha, r.Beta, r.Correlation = math.NaN(), math.NaN(), math.NaN()
	}
	r.TrackingError = denoised(stats.StdDev(active)) * math.Sqrt(periodsPerYear)
	r.InformationRatio = stats.Ratio(stats.Mean(active)*periodsPerYear, r.TrackingError)
	return r
}
