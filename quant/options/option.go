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
	receive, pay := o.presentSpot(), o.presentStrike()
	if o.Type == Put {
		receive, pay = pay, receive
	}
	return max(receive-pay, 0), receive
}

// Price returns the European price.
func (o Option) Price() float64 {
	lower, _ := o.Bounds()
	deviation := o.Deviation()
	if deviation == 0 || o.Spot == 0 {
		return lower
	}
	distance := math.Abs(o.logMoneyness())
	ratio := math.Exp(distance / 2)
	return lower + math.Sqrt(o.presentSpot())*math.Sqrt(o.presentStrike())*timeValue(distance, ratio, deviation)
}

func (o Option) presentSpot() float64   { return o.Spot * math.Exp(-o.Yield*o.Years) }
func (o Option) presentStrike() float64 { return o.Strike * math.Exp(-o.Rate*o.Years) }

// logMoneyness returns ln(forward/strike), with all its digits near the money.
func (o Option) logMoneyness() float64 {
	gap := o.Spot - o.Strike
	return math.Copysign(math.Log1p(math.Abs(gap)/min(o.Spot, o.Strike)), gap) + (o.Rate-o.Yield)*o.Years
}

// timeValue is the price of the out-of-the-money option, in units of the
// geometric mean of the present spot and strike. By parity the other option has
// the same. Distance is |ln(forward/strike)|, and ratio is exp(distance/2).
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
