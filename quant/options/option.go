// Package options values calls and puts in the Black-Scholes-Merton model.
//
//	o := options.Option{Type: options.Call, Spot: 42, Strike: 40, Years: 0.5, Rate: 0.10, Vol: 0.20}
//	o.Price()                                // 4.7594, European
//	o.Greeks()
//	o.ImpliedVol(4.76)                       // ignores o.Vol
//	options.American(500)(o)                 // with early exercise
//	options.Pricer(myModel).Greeks(o)        // any model, by differences
//
// Rates, yields and volatilities are annual fractions, compounded continuously.
// The strike must be positive, and the spot, time and volatility not negative.
package options

import "math"

// Type says whether an option is a call or a put.
type Type string

// The types of option.
const (
	Call Type = "call"
	Put  Type = "put"
)

// Sign is 1 for a call and -1 for a put.
func (t Type) Sign() float64 {
	if t == Put {
		return -1
	}
	return 1
}

// Option is a contract on one unit of the underlying, with its market.
type Option struct {
	Type         Type
	Spot, Strike float64
	Years        float64
	// Yield is the dividend yield, or the foreign rate of a currency.
	Rate, Yield float64
	Vol         float64
}

// Intrinsic returns what exercise would pay now.
func (o Option) Intrinsic() float64 { return max(o.Type.Sign()*(o.Spot-o.Strike), 0) }

// Forward returns the underlying's forward price for the expiry.
func (o Option) Forward() float64 { return o.Spot * math.Exp((o.Rate-o.Yield)*o.Years) }

// Deviation returns the standard deviation of the log price at expiry.
func (o Option) Deviation() float64 { return o.Vol * math.Sqrt(o.Years) }

// Bounds returns the European price at no volatility and at infinite volatility.
func (o Option) Bounds() (lower, upper float64) {
	upper = o.Forward()
	if o.Type == Put {
		upper = o.Strike
	}
	o.Vol = 0
	return o.Price(), upper * o.discount()
}

// Price returns the European price.
func (o Option) Price() float64 {
	forward, gap := o.forwardGap()
	value := max(o.Type.Sign()*gap, 0)
	if deviation := o.Deviation(); deviation != 0 && forward != 0 {
		lesser, mean := min(forward, o.Strike), math.Sqrt(forward*o.Strike)
		value += mean * timeValue(logDistance(gap, lesser), mean/lesser, deviation)
	}
	return value * o.discount()
}

func (o Option) discount() float64 { return math.Exp(-o.Rate * o.Years) }

// forwardGap returns the forward, and the forward less the strike with the
// digits that subtracting the two would lose near the money.
func (o Option) forwardGap() (forward, gap float64) {
	carry := (o.Rate - o.Yield) * o.Years
	if carry < -1 {
		return o.Forward(), o.Forward() - o.Strike
	}
	growth := o.Spot * math.Expm1(carry)
	return o.Spot + growth, o.Spot - o.Strike + growth
}

// logMoneyness returns ln(forward/strike).
func (o Option) logMoneyness() float64 {
	forward, gap := o.forwardGap()
	return math.Copysign(logDistance(gap, min(forward, o.Strike)), gap)
}

// logDistance returns |ln(a/b)| from a-b and the lesser of the two.
func logDistance(gap, lesser float64) float64 { return math.Log1p(math.Abs(gap) / lesser) }

// timeValue is the out-of-the-money option's expected payoff, in units of the
// geometric mean of forward and strike. By parity the other option has the same
// above its intrinsic value. Distance is |ln(forward/strike)|, and ratio is
// exp(distance/2).
func timeValue(distance, ratio, deviation float64) float64 {
	away := distance / deviation
	if deviation > 1e-3 {
		return max(normalCDF(deviation/2-away)/ratio-ratio*normalCDF(-deviation/2-away), 0)
	}
	// The two terms above would cancel, so expand around the normal model's price.
	density := normalPDF(away)
	normal := deviation * (density - away*normalCDF(-away))
	return max(normal-(deviation*deviation*deviation*density-distance*distance*normal)/24, 0)
}

const sqrt2Pi = math.Sqrt2 * math.SqrtPi

func normalCDF(x float64) float64 { return math.Erfc(x*(-1/math.Sqrt2)) / 2 }
func normalPDF(x float64) float64 { return math.Exp(-x*x/2) * (1 / sqrt2Pi) }
