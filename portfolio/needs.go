package portfolio

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/feeds"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// leadDays is how long before its first entry a holding needs a price, for a close to start from.
const leadDays = 7

var (
	isinPattern  = regexp.MustCompile(`^[A-Z]{2}[A-Z0-9]{9}\d$`)
	cusipPattern = regexp.MustCompile(`^\d[A-Z0-9]{7}\d$`)
)

// PriceNeeds returns the shares, funds and exchange rates of all of an owner's stored portfolios.
func (*Service) PriceNeeds(tx *store.Tx, ownerID string) ([]feeds.Need, error) {
	var needs []feeds.Need
	currencies := map[string]calendar.Date{}
	visit := func(row store.Row) error {
		var encoded []byte
		if err := row.Scan(&encoded); err != nil {
			return err
		}
		entries, err := portfolio.Decode(encoded)
		needs = append(needs, instrumentNeeds(entries)...)
		noteCurrencies(currencies, entries)
		return err
	}
	for _, query := range []string{
		`SELECT l.entries FROM portfolio_ledgers l JOIN accounts a ON a.id = l.account_id WHERE a.owner_id = $1 ORDER BY a.id, l.portfolio`,
		// What release 0.2.0 stored has no ledger until it is first read.
		`SELECT i.entries_json FROM portfolio_imports i JOIN accounts a ON a.id = i.account_id WHERE a.owner_id = $1 AND i.entries_json <> ''
			AND NOT EXISTS (SELECT 1 FROM portfolio_ledgers l WHERE l.account_id = i.account_id AND l.portfolio = i.portfolio)`,
	} {
		if err := tx.Each(visit, query, ownerID); err != nil {
			return nil, err
		}
	}
	library, err := market.List(tx, ownerID)
	return append(needs, rateNeeds(currencies, library)...), err
}

func noteCurrencies(firstDays map[string]calendar.Date, entries []portfolio.Entry) {
	for _, e := range entries {
		for _, code := range [...]string{e.Currency, e.Listing} {
			if currency, _ := market.CurrencyAndUnit(code); currency != "" {
				firstDays[currency] = min(cmp.Or(firstDays[currency], e.Date), e.Date)
			}
		}
	}
}

// rateNeeds asks for each currency against the euro, from the ledgers' first day, if there are several.
// Those of the library count too, since any of its series may be taken as a benchmark.
func rateNeeds(firstDays map[string]calendar.Date, library []market.Series) (needs []feeds.Need) {
	currencies := slices.Collect(maps.Keys(firstDays))
	for _, series := range library {
		currency, _ := market.CurrencyAndUnit(series.Currency)
		if currency != "" && !slices.Contains(currencies, currency) {
			currencies = append(currencies, currency)
		}
	}
	if len(firstDays) == 0 || len(currencies) < 2 {
		return nil
	}
	from := slices.Min(slices.Collect(maps.Values(firstDays))).AddDays(-leadDays)
	for _, currency := range currencies {
		if currency == "EUR" {
			continue
		}
		_, inLedger := firstDays[currency]
		rate := source.Instrument{Symbol: "EUR" + currency, Currency: currency, Rate: true}
		needs = append(needs, feeds.Need{Instrument: rate, From: from, Worth: math.MaxFloat32, Optional: !inLedger || len(firstDays) == 1})
	}
	return needs
}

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
