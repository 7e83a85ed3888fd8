package chain

import "github.com/pfin/pfin/quant/options"

// Trade is a print in one option. Size is in contracts. Ask is zero if the
// quote at the time is unknown.
type Trade struct {
	Type                  options.Type
	Price, Size, Bid, Ask float64
}

// Side is what a trade's initiator did.
type Side string

// The sides.
const (
	Bought  Side = "bought"
	Sold    Side = "sold"
	Unknown Side = "unknown"
)

// Side applies the quote rule: bought above the middle of the quote, sold below.
func (t Trade) Side() Side {
	middle := (t.Bid + t.Ask) / 2
	switch slack := 1e-9 * middle; {
	case t.Ask == 0:
		return Unknown
	case t.Price > middle+slack:
		return Bought
	case t.Price < middle-slack:
		return Sold
	}
	return Unknown
}

// Premium returns the money that changed hands.
func (t Trade) Premium(multiplier float64) float64 { return t.Price * t.Size * multiplier }

// Tally adds up trades. Bought and Sold are the parts of Premium with a known side.
type Tally struct{ Volume, Premium, Bought, Sold float64 }

// Flow is the tallies of calls and of puts.
type Flow struct{ Calls, Puts Tally }

// Sum tallies trades.
func Sum(trades []Trade, multiplier float64) (flow Flow) {
	for _, trade := range trades {
		tally := &flow.Calls
		if trade.Type == options.Put {
			tally = &flow.Puts
		}
		premium := trade.Premium(multiplier)
		tally.Volume += trade.Size
		tally.Premium += premium
		switch trade.Side() {
		case Bought:
			tally.Bought += premium
		case Sold:
			tally.Sold += premium
		}
	}
	return flow
}

// NetBullish is the premium of calls bought and puts sold, less the reverse.
func (f Flow) NetBullish() float64 {
	return f.Calls.Bought - f.Calls.Sold + f.Puts.Sold - f.Puts.Bought
}
