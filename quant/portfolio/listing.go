package portfolio

import (
	"cmp"
	"slices"
)

// list gives a position its currency and its instrument, from its first event with shares.
func (b *book) list(p *position, e *event) {
	p.currency = e.cashBalance.currency
	listing, unit := b.listingOf(e)
	if b.rateOn(p.currency, listing, e.date).rate == 0 {
		listing, unit = p.currency, 0 // its prices cannot be converted, so the amounts must serve
	}
	p.instrument = b.instrumentOf(p.security, listing)
	p.instrument.quoteUnit = cmp.Or(p.instrument.quoteUnit, unit)
	p.instrument.positions = append(p.instrument.positions, p)
}

func (b *book) instrumentOf(s *security, c *currency) *instrument {
	if i := slices.IndexFunc(s.listings, func(in *instrument) bool { return in.currency == c }); i >= 0 {
		return s.listings[i]
	}
	in := &instrument{security: s, currency: c}
	s.listings = append(s.listings, in)
	b.instruments = append(b.instruments, in)
	return in
}

// worth is what an event's shares came to in its own currency, before charges, or zero if it does not say.
func (e *event) worth() num {
	if e.kind != Buy && e.kind != Sell && e.kind != Redemption {
		return e.money(toNum(e.Value)).Abs()
	}
	if !e.hasCharges {
		return e.amount.Abs()
	}
	charges := e.money(toNum(e.Fee).Add(toNum(e.Tax)))
	return e.amount.Sub(e.accrued()).Add(charges).Abs()
}

// accrued is the interest within a trade's amount, negative if it was paid.
func (e *event) accrued() num {
	return withSign(e.money(toNum(e.Accrued)), e.quantity.Neg())
}

// learnMultiplier takes the stated multiplier, or else the one that an event's price and worth show.
func (in *instrument) learnMultiplier(e *event) {
	if !in.multiplier.IsZero() {
		return
	}
	if in.Multiplier.IsPositive() {
		in.multiplier = toNum(in.Multiplier)
		return
	}
	product, worth := toFloat(e.money(e.quantity.Abs().Mul(e.statedPrice))), toFloat(e.worth())
	if e.hasListing || product == 0 || worth == 0 {
		return
	}
	for _, multiplier := range []float64{1, 100, 0.01} {
		if apart(product*multiplier, worth) < 1.1 {
			in.multiplier = fromFloat(multiplier)
		}
	}
}

// unitPrice returns what an event says that one unit was worth in the instrument's currency, or zero.
func (b *book) unitPrice(e *event) num {
	hasShares := !e.quantity.IsZero() && (e.kind.movesShares() || e.kind == Balance)
	if !hasShares || e.cancels || e.kind == Split || e.stage() == stageOptionEnd {
		return zero
	}
	in := e.position.instrument
	listing, unit := b.listingOf(e)
	price, worth := e.statedPrice, e.worth()
	if unit != 1 {
		price = price.Mul(hundredth)
	}
	// A bond's price near 1, with nothing to check it against, is per unit already.
	perUnit := worth.IsZero() && in.multiplier.LessThan(one) && toFloat(price) < 2
	if !perUnit && in.multiplier != one {
		price = price.Mul(in.multiplier)
	}
	disagrees := listing == e.cashBalance.currency && !comesTo(toFloat(price)*toFloat(e.quantity.Abs()), toFloat(worth))
	if !worth.IsZero() && (price.IsZero() || disagrees || listing != in.currency) {
		price, listing = divide(worth, e.quantity.Abs()).RoundHAZ(places), e.cashBalance.currency
	}
	if listing != in.currency {
		price = price.Mul(fromFloat(b.rateOn(listing, in.currency, e.date).rate)).RoundHAZ(places)
	}
	return price
}

// addQuotes schedules the query's quotes, and lists the symbols that are wanted though no ledger has them.
func (b *book) addQuotes() {
	listings := map[string][]*instrument{}
	for _, in := range b.instruments {
		for _, symbol := range in.names() {
			listings[symbol] = append(listings[symbol], in)
		}
	}
	unheld := func(symbol, currency string) {
		if listings[symbol] == nil {
			in := b.instrumentOf(&security{symbol: symbol, symbols: []string{symbol}}, b.currency(cmp.Or(currency, b.base.code)))
			in.multiplier, in.quoteUnit = one, 1
			listings[symbol] = []*instrument{in}
		}
	}
	for _, quote := range b.query.Quotes {
		unheld(quote.Symbol, quote.Currency)
		for _, in := range listings[quote.Symbol] {
			e := b.schedule(quote.Date, quoted)
			e.link().instrument, e.price = in, b.quotedPrice(in, quote)
		}
	}
	for _, symbol := range b.query.Symbols {
		unheld(symbol, "")
	}
	for _, option := range b.instruments {
		if b.openAtExpiry(option) {
			unheld(option.Option.Underlying, option.currency.code)
			e := b.schedule(option.Option.Expiry, lastPrice).link()
			e.instrument, e.underlying = option, listings[option.Option.Underlying][0]
		}
	}
}

// names returns all that an instrument may be priced under, the likeliest first.
func (in *instrument) names() []string {
	names := []string{in.symbol}
	for _, name := range slices.Backward(slices.Concat([]string{in.CUSIP, in.ISIN}, in.symbols)) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// quotedPrice returns a quote as the price of one unit. Bonds and pence are quoted both ways, and the ledger shows which.
func (b *book) quotedPrice(in *instrument, quote Quote) num {
	price, listing := toNum(quote.Price), in.currency
	unit := in.multiplier.Mul(fromFloat(cmp.Or(in.quoteUnit, 1)))
	switch {
	case quote.Currency == pence:
		listing, unit = b.currency(pounds), in.multiplier.Mul(hundredth)
	case quote.Currency != "":
		listing, unit = b.currency(quote.Currency), in.multiplier
	case in.quoteUnit == 0 && len(in.positions) > 0:
		return zero // it is listed in a currency that has no rate
	}
	if listing != in.currency {
		price = price.Mul(fromFloat(b.rateOn(listing, in.currency, quote.Date).rate)).RoundHAZ(places)
	}
	if unit.LessThan(one) {
		if known := toFloat(in.anyPrice()); apart(toFloat(price), known) < apart(toFloat(price.Mul(unit)), known) {
			return price
		}
	}
	return price.Mul(unit)
}

// anyPrice returns a price that the ledger shows, or zero.
func (in *instrument) anyPrice() num {
	for _, p := range in.positions {
		for _, e := range p.events {
			if e.price.IsPos() {
				return e.price
			}
		}
	}
	return zero
}
