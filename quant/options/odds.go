package options

import "math"

// ProbInTheMoney returns the risk-neutral chance of expiring in the money.
func (o Option) ProbInTheMoney() float64 {
	if o.Deviation() == 0 && o.logMoneyness() == 0 {
		return 0
	}
	return normalCDF(o.Type.Sign() * o.d2())
}

// ProbTouch returns the risk-neutral chance that the underlying, watched
// continuously, reaches the strike by expiry from whichever side it is on.
func (o Option) ProbTouch() float64 {
	barrier, deviation := math.Log(o.Strike/o.Spot), o.Deviation()
	drift := (o.Rate-o.Yield)*o.Years - deviation*deviation/2
	if barrier < 0 {
		barrier, drift = -barrier, -drift
	}
	switch {
	case barrier == 0, deviation == 0 && drift >= barrier:
		return 1
	case deviation == 0:
		return 0
	}
	direct, mirrored := (barrier-drift)/deviation, (barrier+drift)/deviation
	// These paths touch and come back. Far out, the exact form is infinity times zero.
	returning := math.Exp(2*drift*barrier/deviation/deviation) * normalCDF(-mirrored)
	if mirrored > 30 {
		w := 1 / (mirrored * mirrored)
		returning = normalPDF(direct) / mirrored * (1 - w*(1-3*w*(1-5*w)))
	}
	return min(normalCDF(-direct)+returning, 1)
}
