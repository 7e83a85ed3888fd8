package volatility

import "math"

// Range returns the central interval that holds a lognormal price with this
// probability. Deviation is that of the log price: vol times the root of years.
func Range(forward, deviation, probability float64) (lower, upper float64) {
	median := forward * math.Exp(-deviation*deviation/2)
	spread := math.Exp(deviation * math.Sqrt2 * math.Erfinv(probability))
	return median / spread, median * spread
}

// MeanMove returns a lognormal price's mean distance from its forward, as a
// fraction of it. It is also the cost of the straddle struck there.
func MeanMove(deviation float64) float64 { return 2 * math.Erf(deviation/(2*math.Sqrt2)) }

// Term is the implied volatility of one expiry.
type Term struct{ Years, Vol float64 }

func (t Term) variance() float64 { return t.Vol * t.Vol * t.Years }

// Between returns the forward volatility from one expiry to a later one, and
// false if the later one holds less variance.
func Between(near, far Term) (float64, bool) {
	return root((far.variance() - near.variance()) / (far.Years - near.Years))
}

// EventDeviation returns the deviation of the one jump that lifts an expiry
// above the base volatility, and false if the expiry is below the base.
func EventDeviation(after Term, base float64) (float64, bool) {
	return root(after.variance() - Term{after.Years, base}.variance())
}

func root(variance float64) (float64, bool) {
	if variance < 0 {
		return 0, false
	}
	return math.Sqrt(variance), true
}
