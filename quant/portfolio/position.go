package portfolio

import (
	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Lot is shares that were acquired together. An opening balance has no date.
type Lot struct {
	Acquired       calendar.Date
	Quantity, Cost decimal.Decimal
}

// Source says where a price came from.
type Source string

// The sources of a price.
const (
	FromMarket    Source = "market"
	FromStatement Source = "statement"
	FromTrade     Source = "trade"
)

// Position is a holding, in its own currency. With no price, its value is its cost.
type Position struct {
	Symbol, Currency      string
	Lots                  []Lot
	Quantity, Cost, Value decimal.Decimal
	Price                 decimal.Decimal
	PricedOn              calendar.Date
	Source                Source

	listing string
	// unvalued is true while shares that came from outside have had no price.
	unvalued bool
}

// Unrealized returns the gain on the shares still held.
func (p *Position) Unrealized() decimal.Decimal { return p.Value.Sub(p.Cost) }

func (p *Position) worth(quantity decimal.Decimal) decimal.Decimal {
	return cents(quantity.Mul(p.Price))
}

func (p *Position) add(lots ...Lot) {
	for _, lot := range lots {
		p.Lots, p.Quantity, p.Cost = append(p.Lots, lot), p.Quantity.Add(lot.Quantity), p.Cost.Add(lot.Cost)
	}
}

// take removes the oldest shares. The position must hold that many.
func (p *Position) take(quantity decimal.Decimal) (taken []Lot, cost decimal.Decimal) {
	p.Quantity = p.Quantity.Sub(quantity)
	for quantity.IsPositive() {
		lot := p.Lots[0]
		if lot.Quantity.GreaterThan(quantity) {
			part := Lot{lot.Acquired, quantity, lot.Cost.Mul(quantity).DivRound(lot.Quantity, 2)}
			p.Lots[0], lot = Lot{lot.Acquired, lot.Quantity.Sub(quantity), lot.Cost.Sub(part.Cost)}, part
		} else {
			p.Lots = p.Lots[1:]
		}
		taken, cost, quantity = append(taken, lot), cost.Add(lot.Cost), quantity.Sub(lot.Quantity)
	}
	p.Cost = p.Cost.Sub(cost)
	return taken, cost
}

// rescale spreads a new number of shares over lots, which keep their cost and date.
func rescale(lots []Lot, from, to decimal.Decimal) {
	var before, given decimal.Decimal
	for i := range lots {
		// Rounding the running total leaves no remainder.
		before = before.Add(lots[i].Quantity)
		upTo := to
		if i < len(lots)-1 {
			upTo = decimal.Min(to, before.Mul(to).DivRound(from, places))
		}
		lots[i].Quantity, given = upTo.Sub(given), upTo
	}
}
