package options

import (
	"errors"
	"math"
)

// The reasons why a price implies no volatility.
var (
	ErrExpired      = errors.New("the option has no time left")
	ErrPriceTooLow  = errors.New("the price is not above the option's value at zero volatility")
	ErrPriceTooHigh = errors.New("the price is not below the option's value at the highest volatility")
	ErrNotConverged = errors.New("the search for the implied volatility did not converge")
)

// rounding is the relative error that a few float64 operations can leave.
const rounding = 1e-15

// ImpliedVol returns the volatility at which the European option has this
// price. A price within rounding of one of its [Option.Bounds] is refused,
// since a whole range of volatilities gives it.
func (o Option) ImpliedVol(price float64) (float64, error) {
	if o.Years <= 0 {
		return 0, ErrExpired
	}
	moneyness := o.logMoneyness()
	distance := math.Abs(moneyness)
	excess := math.Expm1(distance / 2)
	ratio := 1 + excess
	unit := o.presentStrike()
	if moneyness > 0 {
		unit *= ratio
	} else {
		unit /= ratio
	}
	target, noise := price/unit, 0.0
	if o.Type.Sign()*moneyness > 0 {
		target -= excess * (2 + excess) / ratio
		noise = rounding * ratio * (1 + distance)
	}
	switch {
	case target <= noise:
		return 0, ErrPriceTooLow
	case (target+noise)*ratio >= 1-rounding:
		return 0, ErrPriceTooHigh
	}
	deviation, ok := impliedDeviation(distance, ratio, target)
	if !ok {
		return 0, ErrNotConverged
	}
	return deviation / math.Sqrt(o.Years), nil
}

// impliedDeviation inverts timeValue. It works on the logarithm, so that a
// price of 1e-200 gets as many digits as a price of 1.
func impliedDeviation(distance, ratio, target float64) (float64, bool) {
	// At this upper end the value is within rounding of its bound.
	low, high := 0.0, 20+distance
	deviation := guessDeviation(distance, target)
	for range 100 {
		value := timeValue(distance, ratio, deviation)
		if value < target {
			low = deviation
		} else {
			high = deviation
		}
		// The first three derivatives of ln(value), against relative changes in
		// the deviation. The last two are divided by the first.
		away := distance / deviation
		a, b := away*away, deviation*deviation/4
		first := deviation * math.Exp(-(a+b)/2) / (sqrt2Pi * value)
		second := a - b - first
		third := second*(second-first) - 3*a - b

		newton := math.Log(target/value) / first
		step := newton * (1 + newton*second/2) / (1 + newton*(second+newton*third/6))
		deviation += deviation * step
		// Householder's step raises the error to the fourth power.
		if math.Abs(newton)*(1+b) < 1e-3 {
			return deviation, true
		}
		if inside := low < deviation && deviation < high; !inside {
			deviation = (low + high) / 2
		}
	}
	return 0, false
}

// guessDeviation is close enough that one step usually finishes. It inverts the
// normal model, by a least-squares fit that is good to 1e-4, and adds the
// lognormal model's leading correction.
func guessDeviation(distance, target float64) float64 {
	z, scale := 0.0, target
	if distance > 1e-6*target {
		z = math.Log(1 + distance/target)
		scale = distance / z
	}
	normal := scale * math.Sqrt((2*math.Pi+z*(1.10707+z*(0.184588+z*(0.0119813+z*4.48126e-5))))/
		(1+z*(0.17566+z*(0.0228167+z*8.95737e-5))))
	variance := normal * normal
	correction := variance * variance / (24*variance + distance*(2.5*normal+8*distance))
	return normal * (1 + correction*(1+2.1*correction))
}
