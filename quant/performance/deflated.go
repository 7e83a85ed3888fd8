package performance

import (
	"math"

	"github.com/pfin/pfin/quant/stats"
)

// Estimate is a Sharpe ratio as it was measured. The formulas here are those
// of Bailey and López de Prado (2014), and every ratio is per period, not annual.
type Estimate struct {
	Sharpe       float64
	Observations int
	// Skew and Kurtosis are those of the returns: 0 and 3 for normal ones.
	Skew, Kurtosis float64
}

// StandardError returns that of the ratio. It is NaN if the moments allow none.
func (e Estimate) StandardError() float64 {
	variance := 1 - e.Skew*e.Sharpe + (e.Kurtosis-1)/4*e.Sharpe*e.Sharpe
	return math.Sqrt(stats.Ratio(variance, float64(e.Observations-1)))
}

// Beats returns the confidence that the true ratio is above a hurdle: the probabilistic Sharpe ratio.
func (e Estimate) Beats(hurdle float64) float64 {
	return stats.NormalCDF(stats.Ratio(e.Sharpe-hurdle, e.StandardError()))
}

// Deflated returns the confidence that the true ratio is above [BestByLuck].
func (e Estimate) Deflated(trials int, trialVariance float64) float64 {
	return e.Beats(BestByLuck(trials, trialVariance))
}

// BestByLuck returns the highest ratio to expect from independent trials that
// have no skill, given the variance of their ratios.
func BestByLuck(trials int, trialVariance float64) float64 {
	if trials <= 1 {
		return 0
	}
	const euler = 0.5772156649015329
	n := float64(trials)
	return math.Sqrt(trialVariance) * ((1-euler)*stats.NormalQuantile(1-1/n) + euler*stats.NormalQuantile(1-1/(n*math.E)))
}
