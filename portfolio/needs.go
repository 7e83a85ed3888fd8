package portfolio

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/feeds"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// leadDays is how long before its first entry a holding needs a price, for a close to start from.
const leadDays = 7

// mostCachedTrades bounds the cached needs, to about 16 MiB.
const mostCachedTrades = 1_000_000

// ledgerNeeds is what one ledger needs: its instruments, and each currency from its first day.
type ledgerNeeds struct {
	instruments []feeds.Need
	currencies  map[string]calendar.Date
	entries     int
}

// PriceNeeds returns the shares, funds and exchange rates of all of an owner's stored portfolios.
func (s *Service) PriceNeeds(tx *store.Tx, ownerID string) ([]feeds.Need, error) {
	ledgers, err := s.needsOfLedgers(tx, ownerID)
	if err != nil {
		return nil, err
	}
	// What release 0.2.0 stored has no ledger until it is first read.
	older, err := store.All(tx, scanNeeds, `SELECT i.entries_json FROM portfolio_imports i JOIN accounts a ON a.id = i.account_id
		WHERE a.owner_id = $1 AND i.entries_json <> ''
		AND NOT EXISTS (SELECT 1 FROM portfolio_ledgers l WHERE l.account_id = i.account_id AND l.portfolio = i.portfolio)`, ownerID)
	if err != nil {
		return nil, err
	}
	var needs []feeds.Need
	firstDays := map[string]calendar.Date{}
	for _, l := range slices.Concat(ledgers, older) {
		needs = append(needs, l.instruments...)
		for currency, day := range l.currencies {
			firstDays[currency] = min(cmp.Or(firstDays[currency], day), day)
		}
	}
	library, err := market.List(tx, ownerID)
	return append(needs, rateNeeds(firstDays, library)...), err
}

// needsOfLedgers reads only the ledgers that have changed since an earlier sync.
func (s *Service) needsOfLedgers(tx *store.Tx, ownerID string) ([]ledgerNeeds, error) {
	type storedLedger struct{ accountID, name, revision string }
	scan := func(row store.Row) (l storedLedger, err error) {
		err = row.Scan(&l.accountID, &l.name, &l.revision)
		return l, err
	}
	ledgers, err := store.All(tx, scan, `SELECT l.account_id, l.portfolio, l.revision FROM portfolio_ledgers l JOIN accounts a ON a.id = l.account_id
		WHERE a.owner_id = $1 ORDER BY a.id, l.portfolio`, ownerID)
	if err != nil {
		return nil, err
	}
	all := make([]ledgerNeeds, len(ledgers))
	for i, l := range ledgers {
		needs, isCached := s.needs.get(l.revision)
		if !isCached {
			needs, err = scanNeeds(tx.Row(`SELECT entries FROM portfolio_ledgers WHERE account_id = $1 AND portfolio = $2`, l.accountID, l.name))
			if err != nil {
				return nil, err
			}
			s.needs.put(l.revision, needs, needs.entries, mostCachedTrades)
		}
		all[i] = needs
	}
	return all, nil
}

func scanNeeds(row store.Row) (ledgerNeeds, error) {
	var encoded []byte
	if err := row.Scan(&encoded); err != nil {
		return ledgerNeeds{}, err
	}
	entries, err := portfolio.Decode(encoded)
	return ledgerNeeds{instrumentNeeds(entries), firstDaysOfCurrencies(entries), len(entries)}, err
}

func firstDaysOfCurrencies(entries []portfolio.Entry) map[string]calendar.Date {
	firstDays := map[string]calendar.Date{}
	for _, e := range entries {
		for _, code := range [...]string{e.Currency, e.Listing} {
			if currency, _ := market.CurrencyAndUnit(code); currency != "" {
				firstDays[currency] = min(cmp.Or(firstDays[currency], e.Date), e.Date)
			}
		}
	}
	return firstDays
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
