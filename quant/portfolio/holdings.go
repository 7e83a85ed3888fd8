package portfolio

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

// pricedIn returns a position without shares that has an instrument's quoted price in some currency.
func (b *book) pricedIn(in *instrument, c *currency) *Position {
	price := divide(in.price, in.multiplier)
	if c != in.currency {
		price = price.Mul(fromFloat(b.rateOn(in.currency, c, b.day).rate))
	}
	p := &Position{
		Symbol: in.symbol, Currency: c.code, Instrument: in.Instrument,
		Price: toDecimal(price.RoundHAZ(places)), PricedOn: in.pricedOn, Source: in.source, gaps: in.gaps(b.day),
	}
	p.Instrument.Multiplier = toDecimal(in.multiplier)
	p.Listing = in.currency.code
	if in.feed != nil {
		p.Series = in.feed.symbol
	}
	return p
}

func (b *book) reportPositions(held []*position) {
	r := b.report
	r.known = map[string]*Position{}
	for _, in := range b.instruments {
		if slices.Contains(b.query.Symbols, in.symbol) {
			b.refresh(in)
			r.known[in.symbol] = b.pricedIn(in, in.currency)
			r.known[in.symbol].recent = b.reportRecent(in.security)
		}
	}
	for _, p := range held {
		in, known := p.instrument, p.known()
		value := b.convert(p.value(), in.currency, p.currency)
		if in.source == "" {
			value = p.held.cost
		}
		out := b.pricedIn(in, p.currency)
		out.Account, out.Quantity, out.UnknownCost = p.account.name, toDecimal(p.held.quantity), toDecimal(p.unknown.quantity)
		out.Cost, out.Value, out.worth = toDecimal(known.cost), toDecimal(value), toDecimal(b.convert(p.value(), in.currency, b.base))
		if in.source != "" {
			out.unrealized = toDecimal(portion(value, known.quantity, p.held.quantity).Sub(known.cost))
		}
		if b.query.Records {
			for _, l := range p.list() {
				out.Lots = append(out.Lots, l.exported())
			}
		}
		if b.query.Taxes {
			b.reportTaxLots(p, out)
		}
		r.Positions = append(r.Positions, out)
	}
	slices.SortStableFunc(r.Positions, func(x, y *Position) int {
		return cmp.Or(cmp.Compare(x.Symbol, y.Symbol), cmp.Compare(x.Account, y.Account))
	})
}

func (b *book) reportAccounts(held []*position) {
	r := b.report
	r.Cash, r.Rates = map[string]decimal.Decimal{}, map[string]decimal.Decimal{}
	for _, c := range b.currencies {
		r.Rates[c.code] = toDecimal(fromFloat(b.rateOn(c, b.base, b.day).rate))
	}
	values := map[*account]num{}
	for _, p := range held {
		values[p.account] = values[p.account].Add(b.convert(p.value(), p.instrument.currency, b.base))
	}
	for _, a := range b.accounts {
		if !a.counted || a.opened > r.To {
			continue
		}
		summary := AccountSummary{Account: a.Account, Name: a.name, Realized: toDecimal(a.realized), Cash: map[string]decimal.Decimal{}}
		for _, p := range a.cashBalances {
			values[a] = values[a].Add(b.convert(p.cash, p.currency, b.base))
			summary.Cash[p.currency.code], r.Cash[p.currency.code] = toDecimal(p.cash), toDecimal(p.currency.cash)
		}
		summary.Value = toDecimal(values[a])
		r.Accounts = append(r.Accounts, summary)
	}
}

// noteLapsed flags the options and bonds that are still held after their last day.
func (b *book) noteLapsed(held []*position) {
	for _, p := range held {
		if last := cmp.Or(p.security.Option.Expiry, p.security.Maturity); !last.IsZero() && b.day > last+postingDays {
			b.hole(p.account, "%s is still held, though it ended on %s. A later export will say how.", p.security.symbol, last)
		}
	}
}
