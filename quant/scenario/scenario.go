// Package scenario revalues positions under shocks to price, volatility, rates,
// time and exchange rates.
package scenario

import "github.com/pfin/pfin/quant/options"

// Kind says how a position is valued. An option's kind is its [options.Type].
type Kind string

// The kinds.
const (
	Stock Kind = "stock"
	Call       = Kind(options.Call)
	Put        = Kind(options.Put)
	Bond  Kind = "bond"
	Cash  Kind = "cash"
)

// Position is a holding. Units are negative when short.
type Position struct {
	Kind             Kind
	Symbol, Currency string
	// Spot is the price of a unit or, for an option, of its underlying. FX is
	// what one unit of its currency is worth in the base currency.
	Units, Spot, FX float64
	// Beta scales the market's move, for stocks and options.
	Beta float64
	// For options.
	Strike, Years, Rate, Yield, Vol float64
	// For bonds. The duration is the modified one.
	Duration, Convexity float64
}

// Shock is one scenario. Moves of prices and currencies are relative. Vol and
// Rate are added, and Years pass.
type Shock struct {
	Market float64
	// Prices by symbol replace the market's move, and also reach bonds and cash.
	Prices           map[string]float64
	Vol, Rate, Years float64
	// FX is by currency, against the base currency.
	FX map[string]float64
}

// Value returns the position's value in the base currency after a shock. Prices,
// volatilities and times stop at zero. Nothing earns interest or dividends.
func (p Position) Value(shock Shock, price options.Pricer) float64 {
	move, named := shock.Prices[p.Symbol]
	if !named && p.Kind != Bond && p.Kind != Cash {
		move = p.Beta * shock.Market
	}
	unit := p.Spot * max(1+move, 0)
	switch p.Kind {
	case Bond:
		unit *= max(1-p.Duration*shock.Rate+p.Convexity*shock.Rate*shock.Rate/2, 0)
	case Call, Put:
		unit = price(options.Option{
			Type: options.Type(p.Kind), Spot: unit, Strike: p.Strike, Years: max(p.Years-shock.Years, 0),
			Rate: p.Rate + shock.Rate, Yield: p.Yield, Vol: max(p.Vol+shock.Vol, 0),
		})
	}
	return p.Units * unit * p.FX * (1 + shock.FX[p.Currency])
}

// Outcome is the profit from a shock, split in two ways.
type Outcome struct {
	// Each factor is applied on top of those before it, so they add up.
	Price, Vol, Rate, Time, FX float64
	ByPosition                 []float64
}

// Run applies a shock. For European options, pass [options.Option.Price].
func Run(positions []Position, shock Shock, price options.Pricer) (outcome Outcome) {
	for _, position := range positions {
		var applied Shock
		start := position.Value(applied, price)
		value := start
		credit := func(factor *float64, moves bool) {
			if !moves {
				return
			}
			next := position.Value(applied, price)
			*factor += next - value
			value = next
		}
		applied.Market, applied.Prices = shock.Market, shock.Prices
		credit(&outcome.Price, shock.Market != 0 || len(shock.Prices) > 0)
		applied.Vol = shock.Vol
		credit(&outcome.Vol, shock.Vol != 0)
		applied.Rate = shock.Rate
		credit(&outcome.Rate, shock.Rate != 0)
		applied.Years = shock.Years
		credit(&outcome.Time, shock.Years != 0)
		applied.FX = shock.FX
		credit(&outcome.FX, len(shock.FX) > 0)
		outcome.ByPosition = append(outcome.ByPosition, value-start)
	}
	return outcome
}
