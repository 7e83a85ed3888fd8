package volatility

import (
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/pfin/pfin/quant/bisect"
	"github.com/pfin/pfin/quant/options"
)

// Surface is smiles in order of expiry. It interpolates total variance
// linearly, in log moneyness and in time, and holds volatility flat outside.
type Surface []Smile

// Smile is one expiry's volatilities, in order of strike.
type Smile struct {
	Years, Forward float64
	Strikes, Vols  []float64
}

// NewSurface arranges options on one underlying, each with time left and its
// implied Vol. It averages those that share an expiry and a strike.
func NewSurface(quotes []options.Option) Surface {
	byYears := map[float64][]options.Option{}
	for _, quote := range quotes {
		byYears[quote.Years] = append(byYears[quote.Years], quote)
	}
	var surface Surface
	for _, years := range slices.Sorted(maps.Keys(byYears)) {
		sums, counts := map[float64]float64{}, map[float64]float64{}
		for _, quote := range byYears[years] {
			sums[quote.Strike] += quote.Vol
			counts[quote.Strike]++
		}
		smile := Smile{Years: years, Forward: byYears[years][0].Forward(), Strikes: slices.Sorted(maps.Keys(sums))}
		for _, strike := range smile.Strikes {
			smile.Vols = append(smile.Vols, sums[strike]/counts[strike])
		}
		surface = append(surface, smile)
	}
	return surface
}

// Vol returns the volatility for an option, and whether quotes surround it.
func (s Surface) Vol(o options.Option) (vol float64, inside bool) {
	at := func(smile Smile) (float64, bool) { return smile.Vol(o.Strike * (smile.Forward / o.Forward())) }
	i := sort.Search(len(s)-1, func(i int) bool { return s[i].Years >= o.Years })
	farVol, farInside := at(s[i])
	if i == 0 || s[i].Years <= o.Years {
		return farVol, farInside && s[i].Years == o.Years
	}
	nearVol, nearInside := at(s[i-1])
	near, far := Term{s[i-1].Years, nearVol}, Term{s[i].Years, farVol}
	variance := interpolate(o.Years, near.Years, far.Years, near.variance(), far.variance())
	return math.Sqrt(variance / o.Years), nearInside && farInside
}

// Vol returns the volatility at a strike, and whether quotes surround it.
func (s Smile) Vol(strike float64) (vol float64, inside bool) {
	i, found := slices.BinarySearch(s.Strikes, strike)
	if found || i == 0 || i == len(s.Strikes) {
		return s.Vols[min(i, len(s.Vols)-1)], found
	}
	low, high := s.Vols[i-1], s.Vols[i]
	return math.Sqrt(interpolate(math.Log(strike), math.Log(s.Strikes[i-1]), math.Log(s.Strikes[i]), low*low, high*high)), true
}

// VolAtDelta returns the volatility where a call has this forward delta, and
// false if that strike lies outside the quotes. The 25-delta put is at 0.75.
func (s Smile) VolAtDelta(delta float64) (float64, bool) {
	miss := func(strike float64) float64 { return s.call(strike).Greeks().Delta - delta }
	strike, ok := bisect.Root(miss, s.Strikes[0], s.Strikes[len(s.Strikes)-1])
	if !ok {
		return 0, false
	}
	return s.Vol(strike)
}

// call is undiscounted, and on the forward.
func (s Smile) call(strike float64) options.Option {
	vol, _ := s.Vol(strike)
	return options.Option{Type: options.Call, Spot: s.Forward, Strike: strike, Years: s.Years, Vol: vol}
}

// StrikeArbitrage returns the strikes at which call prices rise, or are not
// convex: a vertical spread or a butterfly there would cost less than nothing.
func (s Smile) StrikeArbitrage() (strikes []float64) {
	const slack = 1e-9
	// A call struck at zero is worth the forward.
	lastStrike, lastPrice, lastSlope := 0.0, s.Forward, -1.0
	for _, strike := range s.Strikes {
		price := s.call(strike).Price()
		slope := (price - lastPrice) / (strike - lastStrike)
		if slope > slack || slope < lastSlope-slack {
			strikes = append(strikes, lastStrike)
		}
		lastStrike, lastPrice, lastSlope = strike, price, slope
	}
	return strikes
}

// CalendarArbitrage returns the strikes that hold less variance than an earlier
// expiry does at the same moneyness.
func (s Smile) CalendarArbitrage(earlier Smile) (strikes []float64) {
	for i, strike := range s.Strikes {
		vol, inside := earlier.Vol(strike * (earlier.Forward / s.Forward))
		if _, ok := Between(Term{earlier.Years, vol}, Term{s.Years, s.Vols[i]}); inside && !ok {
			strikes = append(strikes, strike)
		}
	}
	return strikes
}

func interpolate(x, x0, x1, y0, y1 float64) float64 { return y0 + (y1-y0)*(x-x0)/(x1-x0) }
