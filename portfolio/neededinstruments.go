package portfolio

import (
	"cmp"
	"regexp"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/feeds"
	"github.com/pfin/pfin/quant/portfolio"
)

var (
	isinPattern  = regexp.MustCompile(`^[A-Z]{2}[A-Z0-9]{9}\d$`)
	cusipPattern = regexp.MustCompile(`^\d[A-Z0-9]{7}\d$`)
)

// heldInstrument is what a ledger says of one instrument, under its latest ticker.
type heldInstrument struct {
	feeds.Need
	quantity  decimal.Decimal
	lastPrice float64
	// unpriceable marks a bond, an option or a sweep fund, which no source has.
	unpriceable bool
}

func instrumentNeeds(entries []portfolio.Entry) (needs []feeds.Need) {
	var all []*heldInstrument
	byName := map[string]*heldInstrument{}
	for _, e := range entries {
		if e.Symbol == "" || e.Quantity.IsZero() {
			continue
		}
		isin := isinOf(e)
		held := cmp.Or(byName[isin], byName[e.Symbol])
		if held == nil || isin != "" && held.ISIN != "" && held.ISIN != isin && e.Kind != portfolio.Split {
			held = &heldInstrument{Need: feeds.Need{From: e.Date.AddDays(-leadDays)}}
			all = append(all, held)
		}
		held.add(e, isin)
		byName[e.Symbol], byName[cmp.Or(isin, e.Symbol)] = held, held
	}
	for _, held := range all {
		if held.unpriceable || cusipPattern.MatchString(held.Symbol) {
			continue
		}
		if !held.quantity.IsZero() {
			held.Until, held.Worth = 0, held.quantity.Abs().InexactFloat64()*held.lastPrice
		}
		needs = append(needs, held.Need)
	}
	return needs
}

func isinOf(e portfolio.Entry) string {
	if e.Instrument != nil && e.Instrument.ISIN != "" {
		return e.Instrument.ISIN
	}
	if len(e.Symbol) == len("US0378331005") && isinPattern.MatchString(e.Symbol) {
		return e.Symbol
	}
	return ""
}

func (h *heldInstrument) add(e portfolio.Entry, isin string) {
	if h.Symbol == "" || e.Symbol != isin {
		h.Symbol = e.Symbol
	}
	h.ISIN, h.Until = cmp.Or(isin, h.ISIN), e.Date
	h.quantity = h.quantity.Add(e.Quantity)
	if e.Instrument != nil && e.Instrument.Kind != "" {
		h.unpriceable = e.Instrument.Kind != portfolio.KindShare && e.Instrument.Kind != portfolio.KindFund
	}
	if _, isOption := portfolio.ParseOption(e.Symbol); isOption {
		h.unpriceable = true
	}
	currency := cmp.Or(e.Listing, e.Currency)
	h.Currency = cmp.Or(h.Currency, currency)
	if !e.Price.IsPositive() || currency != h.Currency {
		return
	}
	_, unit := market.CurrencyAndUnit(currency)
	h.lastPrice = e.Price.InexactFloat64() * unit
	if e.Kind == portfolio.Buy || e.Kind == portfolio.Sell {
		h.Trades = append(h.Trades, feeds.Trade{Date: e.Date, Price: e.Price.InexactFloat64()})
	}
}
