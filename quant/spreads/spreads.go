// Package spreads analyses positions of several options on one underlying, and
// lists the well-known ones.
package spreads

import (
	"math"

	"github.com/pfin/pfin/quant/options"
)

// Stock is the type of a leg that holds the underlying itself.
const Stock options.Type = "stock"

// Leg is one holding. Quantity is in units of the underlying, and negative when
// short. Price is what one unit cost. A stock leg has no strike, years or vol.
type Leg struct {
	Type               options.Type
	Quantity, Price    float64
	Strike, Years, Vol float64
}

// Position is legs with their market. Options are European, and dividends and
// interest on the legs are not counted.
type Position struct {
	Spot, Rate, Yield float64
	Legs              []Leg
}

// Option returns a leg as an option in today's market.
func (p Position) Option(leg Leg) options.Option {
	return options.Option{Type: leg.Type, Spot: p.Spot, Strike: leg.Strike, Years: leg.Years, Rate: p.Rate, Yield: p.Yield, Vol: leg.Vol}
}

// Cost returns the net debit. A credit is negative.
func (p Position) Cost() (cost float64) {
	for _, leg := range p.Legs {
		cost += leg.Quantity * leg.Price
	}
	return cost
}

// Greeks returns the position's value and Greeks today.
func (p Position) Greeks() (total options.Greeks) {
	for _, leg := range p.Legs {
		unit := options.Greeks{Price: p.Spot, Delta: 1}
		if leg.Type != Stock {
			unit = p.Option(leg).Greeks()
		}
		total = total.Plus(leg.Quantity, unit)
	}
	return total
}

// Expiries returns the years to the first and the last expiry: zero with no option.
func (p Position) Expiries() (first, last float64) {
	first = math.Inf(1)
	for _, leg := range p.Legs {
		if leg.Type != Stock {
			first, last = min(first, leg.Years), max(last, leg.Years)
		}
	}
	return min(first, last), last
}

// Profit returns the profit at the first expiry, with the underlying at spot.
// Later legs keep their volatility.
func (p Position) Profit(spot float64) (profit float64) {
	first, _ := p.Expiries()
	for _, leg := range p.Legs {
		value := spot
		if leg.Type != Stock {
			o := p.Option(leg)
			o.Spot, o.Years = spot, o.Years-first
			value = o.Price()
		}
		profit += leg.Quantity * (value - leg.Price)
	}
	return profit
}

// ProbProfit returns the risk-neutral chance of a profit at the first expiry,
// for a lognormal price with this volatility.
func (p Position) ProbProfit(breakEvens []float64, vol float64) (chance float64) {
	first, _ := p.Expiries()
	low, aboveLow := 0.0, 1.0
	for _, high := range breakEvens {
		aboveHigh := p.Option(Leg{Type: options.Call, Strike: high, Years: first, Vol: vol}).ProbInTheMoney()
		if p.sign((low+high)/2) > 0 {
			chance += aboveLow - aboveHigh
		}
		low, aboveLow = high, aboveHigh
	}
	if p.sign(2*max(low, p.Spot)) > 0 {
		chance += aboveLow
	}
	return chance
}

// CentralVol returns the volatility of the first expiry's leg nearest to spot.
func (p Position) CentralVol() (vol float64) {
	first, _ := p.Expiries()
	nearest := math.Inf(1)
	for _, leg := range p.Legs {
		if distance := math.Abs(leg.Strike - p.Spot); leg.Type != Stock && leg.Years == first && distance < nearest {
			vol, nearest = leg.Vol, distance
		}
	}
	return vol
}
