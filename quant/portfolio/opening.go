package portfolio

import (
	"context"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// statement is a ledger's first balances. Undoing the entries before them gives the opening balances.
type statement struct {
	day      calendar.Date
	before   []Entry
	balances []Entry
	holdings map[string]Lot
	cash     map[string]decimal.Decimal
}

func firstStatement(entries []Entry) (s statement) {
	if start := slices.IndexFunc(entries, func(e Entry) bool { return e.Kind == Balance }); start >= 0 {
		s.day, s.before = entries[start].Date, entries[:start]
		s.balances, _ = cutDay(entries[start:], s.day)
		s.holdings, s.cash = sumBalances(s.balances)
	}
	return s
}

func (s statement) openingShares() map[string]decimal.Decimal {
	shares := map[string]decimal.Decimal{}
	for symbol, stated := range s.holdings {
		shares[symbol] = stated.Quantity
	}
	listed := slices.ContainsFunc(s.balances, Entry.ListsHoldings)
	for _, e := range s.before {
		if e.MovesShares() && listed {
			shares[e.Symbol] = shares[e.Symbol].Sub(e.Quantity)
		}
	}
	maps.DeleteFunc(shares, func(_ string, quantity decimal.Decimal) bool { return !quantity.IsPositive() })
	return shares
}

// open gives the book what was there before the ledger's first entry.
func (b *book) open(ctx context.Context, s statement) error {
	maps.Copy(b.cash, s.cash)
	for _, e := range s.before {
		if _, stated := s.cash[e.Currency]; stated && e.movesCash() {
			b.cash[e.Currency] = b.cash[e.Currency].Sub(e.Amount)
		}
	}
	shares := s.openingShares()
	costs, err := b.openingCosts(ctx, s, shares)
	prices := firstPrices(slices.Concat(s.before, s.balances), shares)
	for _, symbol := range slices.Sorted(maps.Keys(shares)) {
		p, cost := b.positions[symbol], costs[symbol]
		if p.Source == "" && prices[symbol].IsPositive() { // valued at cost, all their earlier gain would fall into the period
			p.Price, p.Source = prices[symbol], FromTrade
		}
		if p.unvalued = p.Source == ""; !cost.IsPositive() {
			cost = p.worth(shares[symbol])
			b.hole("%s %s were already held at an unknown cost, so their first known value, %s, stands in.", shares[symbol], symbol, cost)
		}
		p.add(Lot{Quantity: shares[symbol], Cost: cost})
		b.revalue(p)
	}
	return err
}

// openingCosts finds the costs at which the opening shares lead to the stated
// costs. A trial run shows what part of each opening lot survives until then.
func (b *book) openingCosts(ctx context.Context, s statement, shares map[string]decimal.Decimal) (map[string]decimal.Decimal, error) {
	costs, trialCost := map[string]decimal.Decimal{}, decimal.New(1, 18)
	if len(shares) == 0 {
		return costs, nil
	}
	trial := newBook(slices.Concat(s.before, s.balances), b.base, b.rates)
	for symbol, quantity := range shares {
		trial.positions[symbol].add(Lot{Quantity: quantity, Cost: trialCost})
	}
	for rest := s.before; len(rest) > 0; {
		var today []Entry
		trial.day = rest[0].Date
		today, rest = cutDay(rest, trial.day)
		if _, err := trial.pass(ctx, today, nil); err != nil {
			return nil, err
		}
	}
	for symbol := range shares {
		unexplained, surviving := s.holdings[symbol].Cost, decimal.Zero
		for _, lot := range trial.positions[symbol].Lots {
			if lot.Acquired.IsZero() {
				surviving = surviving.Add(lot.Cost)
			} else {
				unexplained = unexplained.Sub(lot.Cost)
			}
		}
		if surviving.IsPositive() {
			costs[symbol] = unexplained.Mul(trialCost).DivRound(surviving, 2)
		}
	}
	return costs, nil
}

// firstPrices returns the first price that the ledger shows for each symbol, per opening share.
func firstPrices(entries []Entry, opening map[string]decimal.Decimal) map[string]decimal.Decimal {
	prices, held := map[string]decimal.Decimal{}, maps.Clone(opening)
	for _, e := range entries {
		if _, priced := prices[e.Symbol]; priced || !opening[e.Symbol].IsPositive() {
			continue
		}
		if price := e.sharePrice(); price.IsPositive() {
			prices[e.Symbol] = price.Mul(held[e.Symbol]).Div(opening[e.Symbol])
		} else if e.Kind == Split || e.Kind == Merger {
			held[e.Symbol] = held[e.Symbol].Add(e.Quantity)
		}
	}
	return prices
}
