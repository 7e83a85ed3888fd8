package owner

import (
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market/feeds"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
)

// forecastWaitDays is how long after its end a forecast's prices are still asked for.
const forecastWaitDays = 14

// TradedSymbols returns those that the account holds, orders or aims at, on paper or in its mode.
func (a *Account) TradedSymbols(tx *store.Tx) ([]api.Symbol, error) {
	onPaper, err := a.Symbols(tx, api.ModePaper, true)
	if err != nil {
		return nil, err
	}
	atBroker, err := a.Symbols(tx, a.Mode, true)
	return sorted(append(onPaper, atBroker...)), err
}

// PriceNeeds returns what the account trades, and what its forecasts wait for.
func (a *Account) PriceNeeds(tx *store.Tx) (needs []feeds.Need, err error) {
	traded, err := a.TradedSymbols(tx)
	if err != nil {
		return nil, err
	}
	book, err := a.PaperBook(tx)
	if err != nil {
		return nil, err
	}
	for _, symbol := range traded {
		// The pipeline waits for all of its symbols, so each is worth a share of the account.
		worth := book.Equity().InexactFloat64() / float64(len(traded))
		needs = append(needs, feeds.Need{Instrument: source.Instrument{Symbol: string(symbol)}, Worth: worth, Traded: true})
	}
	forecasts, err := a.UnscoredForecasts(tx)
	for _, forecast := range forecasts {
		if forecast.To.AddDays(forecastWaitDays) >= Today(tx.Now) {
			needs = append(needs, feeds.Need{Instrument: source.Instrument{Symbol: string(forecast.Symbol)}, Traded: true})
		}
	}
	return needs, err
}

// PriceNeeds returns those of all of an owner's accounts.
func (s *Service) PriceNeeds(tx *store.Tx, ownerID string) (needs []feeds.Need, err error) {
	accounts, err := LoadAll(tx, ownerID)
	if err != nil {
		return nil, err
	}
	for _, a := range accounts {
		more, err := a.PriceNeeds(tx)
		if err != nil {
			return nil, err
		}
		needs = append(needs, more...)
	}
	return needs, nil
}

// PriceKeys is [Service.LinkedKeys] of one account or, if none is named, of the first of an owner's that has any.
func (s *Service) PriceKeys(tx *store.Tx, ownerID, accountID, vendor string) (mode api.Mode, keys broker.Keys, err error) {
	accounts, err := accountsOf(tx, ownerID)
	if err != nil {
		return "", keys, err
	}
	for _, a := range slices.DeleteFunc(accounts, func(a api.AccountRef) bool { return accountID != "" && a.ID != accountID }) {
		mode, keys, err = s.LinkedKeys(tx, a.ID, vendor)
		if ops.CodeOf(err) != ops.NotFound {
			break
		}
	}
	return mode, keys, err
}

// RequestRuns wakes the owner's accounts that may have been waiting for prices.
func RequestRuns(tx *store.Tx, ownerID string) error {
	return tx.Exec(`UPDATE account_states SET due_at = $2, nudges = nudges + 1
		WHERE due_at IS NOT NULL AND account_id IN (SELECT id FROM accounts WHERE owner_id = $1)`, ownerID, tx.Now)
}
