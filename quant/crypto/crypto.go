// Package crypto measures the carry of perpetual and dated futures. Contracts
// are linear, and a year is 365 days of 24 hours.
package crypto

import "math"

const hoursPerYear = 365 * 24

// Funding summarises a perpetual's funding rates. Longs pay a positive rate.
type Funding struct {
	// Total and Mean are fractions of notional: over all intervals, and for one.
	Total, Mean float64
	// Annualized is simple, and Compounded reinvests each payment.
	Annualized, Compounded float64
	PositiveShare          float64
}

// SummarizeFunding takes at least one rate, each for an interval of that many hours.
func SummarizeFunding(rates []float64, hours float64) (f Funding) {
	var growth, positive float64
	for _, rate := range rates {
		f.Total += rate
		growth += math.Log1p(rate)
		if rate > 0 {
			positive++
		}
	}
	n, intervals := float64(len(rates)), hoursPerYear/hours
	f.Mean, f.PositiveShare = f.Total/n, positive/n
	f.Annualized, f.Compounded = f.Mean*intervals, math.Expm1(growth/n*intervals)
	return f
}

// Basis is a future's premium over spot.
type Basis struct {
	Amount, Fraction float64
	// Annualized is simple, and ImpliedRate is continuous.
	Annualized, ImpliedRate float64
}

// FuturesBasis takes positive prices and a positive time to expiry.
func FuturesBasis(spot, future, years float64) Basis {
	fraction := (future - spot) / spot
	return Basis{Amount: future - spot, Fraction: fraction, Annualized: fraction / years, ImpliedRate: math.Log(future/spot) / years}
}
