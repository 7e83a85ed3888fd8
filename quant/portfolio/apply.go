package portfolio

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"
)

func realized(p *Parts) *decimal.Decimal   { return &p.Realized }
func unrealized(p *Parts) *decimal.Decimal { return &p.Unrealized }

func (b *book) apply(e Entry) error {
	if e.movesCash() {
		b.cash[e.Currency] = b.cash[e.Currency].Add(e.Amount)
	}
	earn := func(part func(*Parts) *decimal.Decimal) { b.earn(part, e.Symbol, e.Amount, e.Currency) }
	switch e.Kind {
	case Buy, Sell:
		return b.trade(b.positions[e.Symbol], e)
	case Transfer:
		p := b.positions[e.Symbol]
		b.transfer(p, e.Quantity, b.convert(e.Amount.Abs(), e.Currency, p.Currency))
	case Dividend:
		earn(func(p *Parts) *decimal.Decimal { return &p.Dividends })
	case Interest:
		earn(func(p *Parts) *decimal.Decimal { return &p.Interest })
	case Fee:
		earn(func(p *Parts) *decimal.Decimal { return &p.Fees })
	case Tax:
		earn(func(p *Parts) *decimal.Decimal { return &p.Taxes })
	case Deposit, Withdrawal:
		b.flow(e.Amount, e.Currency)
	case Exchange:
		// Its other side may be left out of the totals, which must not look like a loss.
		if b.unconvertible {
			b.flow(e.Amount, e.Currency)
		}
	}
	return nil
}

func (b *book) trade(p *Position, e Entry) error {
	if b.rate(e.Currency, p.Currency).IsZero() {
		return fmt.Errorf("%s is traded in both %s and %s: give the rate %[2]s%[3]s among the prices", p.Symbol, e.Currency, p.Currency)
	}
	amount := b.convert(e.Amount, e.Currency, p.Currency)
	if e.Kind == Buy {
		p.add(Lot{b.day, e.Quantity, amount.Neg()})
	} else {
		sold := e.Quantity.Neg()
		if lacking := sold.Sub(p.Quantity); lacking.IsPositive() {
			b.hole("%s %s were sold that the ledger never acquired. They count as paid in at that price, with no gain.", lacking, p.Symbol)
			worth := amount.Mul(lacking).DivRound(sold, 2)
			p.add(Lot{b.day, lacking, worth})
			b.flow(worth, p.Currency)
		}
		_, cost := p.take(sold)
		b.earn(realized, p.Symbol, amount.Sub(cost), p.Currency)
	}
	b.revalue(p)
	return nil
}

// transfer moves shares across the portfolio's edge at their value. With no
// cost, those that arrive take their value as their cost.
func (b *book) transfer(p *Position, quantity, cost decimal.Decimal) {
	if lacking := p.Quantity.Add(quantity).Neg(); lacking.IsPositive() {
		b.hole("%s %s left that the ledger never acquired.", lacking, p.Symbol)
		quantity = p.Quantity.Neg()
	}
	value, gain := p.Value, p.Unrealized()
	if quantity.IsPositive() {
		if cost.IsZero() {
			cost = p.worth(quantity)
			b.hole("%s %s arrived with no known cost, so their value that day, %s, stands in.", quantity, p.Symbol, cost)
		}
		p.add(Lot{b.day, quantity, cost})
		p.unvalued = p.Source == ""
	} else {
		p.take(quantity.Neg())
	}
	b.revalue(p)
	b.flow(p.Value.Sub(value), p.Currency)
	b.carried[p.Symbol] = b.carried[p.Symbol].Add(gain.Sub(p.Unrealized()))
}

// reconcile makes the book agree with a day's balances. What differs came from outside, and is no profit.
func (b *book) reconcile(balances []Entry) {
	holdings, cash := sumBalances(balances)
	for _, currency := range slices.Sorted(maps.Keys(cash)) {
		if difference := cash[currency].Sub(b.cash[currency]); !difference.IsZero() {
			b.hole("the stated cash differs from the ledger's by %s %s, which counts as paid in or out.", difference, currency)
			b.cash[currency] = cash[currency]
			b.flow(difference, currency)
		}
	}
	if !slices.ContainsFunc(balances, Entry.ListsHoldings) {
		return
	}
	for _, symbol := range slices.Sorted(maps.Keys(b.positions)) {
		p, stated := b.positions[symbol], holdings[symbol]
		if difference := stated.Quantity.Sub(p.Quantity); !difference.IsZero() {
			b.hole("%s %s are stated and the ledger has %s. The difference counts as paid in or out.", stated.Quantity, symbol, p.Quantity)
			b.transfer(p, difference, decimal.Max(decimal.Zero, stated.Cost.Sub(p.Cost)))
		}
	}
}

// sumBalances adds up a statement, which may list a symbol more than once.
func sumBalances(balances []Entry) (holdings map[string]Lot, cash map[string]decimal.Decimal) {
	holdings, cash = map[string]Lot{}, map[string]decimal.Decimal{}
	for _, e := range balances {
		if sum := holdings[e.Symbol]; e.Symbol != "" {
			holdings[e.Symbol] = Lot{Quantity: sum.Quantity.Add(e.Quantity), Cost: sum.Cost.Add(e.Amount.Abs())}
		} else {
			cash[e.Currency] = cash[e.Currency].Add(e.Amount)
		}
	}
	return holdings, cash
}
