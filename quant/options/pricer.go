package options

import (
	"math"

	"github.com/pfin/pfin/quant/bisect"
)

// Pricer is a model of an option's value, such as [Option.Price], the result of
// [American], or the caller's own.
type Pricer func(Option) float64

// American returns a pricer that allows early exercise. It extrapolates from two
// binomial trees, the larger with that many steps, each with the European price
// in its last step. Its time grows with the square of steps; 500 is usual.
func American(steps int) Pricer {
	half := max(steps/2, 1)
	return func(o Option) float64 {
		return max(2*o.tree(2*half)-o.tree(half), o.Price(), o.Intrinsic())
	}
}

// tree is centred on the forward, so its probabilities hold for any rate and volatility.
func (o Option) tree(steps int) float64 {
	node := o
	node.Years /= float64(steps)
	jump, drift := node.Deviation(), (o.Rate-o.Yield)*node.Years
	up, discount, spacing := 1/(1+math.Exp(jump)), math.Exp(-o.Rate*node.Years), math.Exp(2*jump)
	values := make([]float64, steps)
	for step := steps - 1; step >= 0; step-- {
		node.Spot = o.Spot * math.Exp(float64(step)*(drift-jump))
		for i := range step + 1 {
			if step == steps-1 {
				values[i] = node.Price()
			} else {
				values[i] = discount * (values[i] + up*(values[i+1]-values[i]))
			}
			values[i] = max(values[i], node.Intrinsic())
			node.Spot *= spacing
		}
	}
	return values[0]
}

// Greeks returns the model's Greeks by central differences. The option needs
// time and volatility. The steps are wide enough to smooth a tree's ripple.
func (price Pricer) Greeks(o Option) Greeks {
	dSpot, dVol, dYears, dRate := o.Spot*min(o.Deviation(), 1)/50, o.Vol/100, o.Years/100, 1e-4
	at := func(spot, vol, years, rate float64) float64 {
		moved := o
		moved.Spot, moved.Vol, moved.Years, moved.Rate = o.Spot+spot, o.Vol+vol, o.Years+years, o.Rate+rate
		return price(moved)
	}
	vega := func(spot float64) float64 { return (at(spot, dVol, 0, 0) - at(spot, -dVol, 0, 0)) / (2 * dVol) }
	below, here, above := at(-dSpot, 0, 0, 0), price(o), at(dSpot, 0, 0, 0)
	return Greeks{
		Price: here,
		Delta: (above - below) / (2 * dSpot),
		Gamma: (above - 2*here + below) / (dSpot * dSpot),
		Vega:  vega(0),
		Theta: (at(0, 0, -dYears, 0) - at(0, 0, dYears, 0)) / (2 * dYears),
		Rho:   (at(0, 0, 0, dRate) - at(0, 0, 0, -dRate)) / (2 * dRate),
		Vanna: (vega(dSpot) - vega(-dSpot)) / (2 * dSpot),
	}
}

// ImpliedVol returns the volatility, up to 10, at which the model gives the
// target price. The model's price must rise with volatility.
func (price Pricer) ImpliedVol(o Option, target float64) (float64, error) {
	const highest = 10
	miss := func(vol float64) float64 {
		o.Vol = vol
		return price(o) - target
	}
	switch {
	case o.Years <= 0:
		return 0, ErrExpired
	case miss(0) >= 0:
		return 0, ErrPriceTooLow
	case miss(highest) <= 0:
		return 0, ErrPriceTooHigh
	}
	vol, ok := bisect.Root(miss, 0, highest)
	if !ok {
		return 0, ErrNotConverged
	}
	return vol, nil
}
