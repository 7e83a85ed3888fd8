package portfolio

import (
	"slices"
	"strings"
)

// holdingGivenUp returns the position that a merger or a redemption takes shares from, when the broker
// names them by a CUSIP that the ledger has not seen. Brokers do so once shares have lost their ticker.
// It returns nil unless exactly one holding fits.
func (b *book) holdingGivenUp(e *event) *position {
	if e.kind != Merger && e.kind != Redemption {
		return nil
	}
	account, today := e.cashBalance.account, between(b.events, e.date, e.date)
	leaving, tickersArriving := zero, map[string]bool{}
	for _, other := range today[:min(len(today), mostRowsSearched)] {
		switch {
		case other.cashBalance.account != account || other.kind != e.kind:
		case other.Symbol == e.Symbol:
			leaving = leaving.Sub(other.quantity)
		case other.quantity.IsPos():
			tickersArriving[other.Symbol] = true
		}
	}
	if !leaving.IsPos() {
		return nil
	}
	var candidates []*position
	for _, p := range account.positions {
		// A reverse split brings the ticker back on the same day.
		if p.running.Equal(leaving) && (tickersArriving[p.security.symbol] || namesAgree(p.security, e)) {
			candidates = append(candidates, p)
		}
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(p *position) bool { return !tickersArriving[p.security.symbol] })
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// mostRowsSearched keeps a day with very many rows from taking quadratic time.
const mostRowsSearched = 2000

// namesAgree reports whether a security and an entry start their names with the same word, if both have one.
func namesAgree(s *security, e *event) bool {
	if s.Name == "" || e.Instrument == nil || e.Instrument.Name == "" {
		return true
	}
	known, _, _ := strings.Cut(s.Name, " ")
	written, _, _ := strings.Cut(e.Instrument.Name, " ")
	return strings.EqualFold(known, written)
}
