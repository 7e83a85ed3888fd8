package owner

import (
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/paper/ledger"
	"github.com/pfin/pfin/quant/calendar"
)

const selectForecasts = `SELECT forecast FROM forecasts WHERE account_id = $1 AND `

func scanForecast(row store.Row) (f api.Forecast, err error) {
	err = row.Scan(store.JSON(&f))
	return f, err
}

func recordForecast(e *edit, in api.NewForecast) error {
	// It starts at the next close, so nothing that has already happened counts.
	from := calendar.Next(calendar.LastClosed(e.tx.Now))
	f := api.Forecast{Revision: e.Number + 1, Symbol: in.Symbol, Direction: in.Direction, Probability: in.Probability, From: from, To: from, Basis: in.ForecastBasis}
	for range in.HorizonDays {
		f.To = calendar.Next(f.To)
	}
	e.differs("forecasts", nil, f)
	_, priced, err := market.LastTradedBar(e.tx, e.OwnerID, string(in.Symbol), 0)
	if err != nil {
		return err
	}
	if !priced {
		e.warn("The library has no prices for " + string(in.Symbol) + ", and the forecast cannot be scored without them.")
	}
	err = e.tx.Exec(`INSERT INTO forecasts (account_id, revision, matures_on, scored_on, forecast) VALUES ($1, $2, $3, 0, $4)`,
		e.ID, f.Revision, f.To, store.JSON(f))
	if err != nil {
		return err
	}
	return e.RequestRun(e.tx)
}

func listForecasts(tx *store.Tx, caller ops.Caller, query api.Listing) (page api.ForecastList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	found, err := store.All(tx, scanForecast, selectForecasts+`revision < $2 ORDER BY revision DESC LIMIT $3`, caller.AccountID(), cursor.Number, query.Size()+1)
	page.Forecasts, page.More = api.Trim(found, query.Size(), func(f api.Forecast) string { return store.Cursor{Number: int64(f.Revision)}.String() })
	return page, err
}

// UnscoredForecasts returns those that wait for their day or their prices.
func (a *Account) UnscoredForecasts(tx *store.Tx) ([]api.Forecast, error) {
	return a.ForecastsScoredOn(tx, 0)
}

// ForecastsScoredOn returns those that were scored with a day's digest.
func (a *Account) ForecastsScoredOn(tx *store.Tx, day calendar.Date) ([]api.Forecast, error) {
	return store.All(tx, scanForecast, selectForecasts+`scored_on = $2 ORDER BY matures_on, revision`, a.ID, day)
}

// ScoreForecasts scores those that have matured by a day, once their prices can be trusted.
func (a *Account) ScoreForecasts(tx *store.Tx, day calendar.Date) error {
	forecasts, err := a.UnscoredForecasts(tx)
	if err != nil {
		return err
	}
	for _, f := range forecasts {
		if f.To > day {
			break
		}
		change, known, err := a.priceReturn(tx, f.Symbol, f.From, f.To)
		if err != nil {
			return err
		}
		if !known {
			continue
		}
		f.Score = score(f, change)
		err = tx.Exec(`UPDATE forecasts SET scored_on = $3, forecast = $4 WHERE account_id = $1 AND revision = $2`, a.ID, f.Revision, day, store.JSON(f))
		if err != nil {
			return err
		}
	}
	return nil
}

// priceReturn is what a share held from one close to another gained, with its splits and spin-offs. It is
// not known without both closes, across an unexplained jump, or across a spin-off of unknown worth.
func (a *Account) priceReturn(tx *store.Tx, symbol api.Symbol, from, to calendar.Date) (change float64, known bool, err error) {
	first, found, err := market.TradedBar(tx, a.OwnerID, string(symbol), from)
	if !found {
		return 0, false, err
	}
	last, found, err := market.TradedBar(tx, a.OwnerID, string(symbol), to)
	if !found {
		return 0, false, err
	}
	jump, err := ledger.FindJump(tx, a.OwnerID, symbol, from.AddDays(1), to)
	if err != nil || jump != nil {
		return 0, false, err
	}
	actions, err := market.AllActions(tx, a.OwnerID, string(symbol), from.AddDays(1), to)
	if err != nil {
		return 0, false, err
	}
	worth := last.Close
	for _, action := range slices.Backward(actions) {
		switch {
		case action.Kind == market.Split:
			worth = action.SharesAfter(worth)
		case action.Kind != market.SpinOff || last.Adjustment == market.TotalReturn:
		case action.Amount.IsZero():
			return 0, false, nil
		default:
			worth = worth.Add(action.Amount)
		}
	}
	return worth.Sub(first.Close).DivRound(first.Close, 6).InexactFloat64(), true, nil
}

func score(f api.Forecast, change float64) *api.Score {
	correct := (f.Direction == "up" && change > 0) || (f.Direction == "down" && change < 0)
	miss := f.Probability
	if correct {
		miss = 1 - f.Probability
	}
	return &api.Score{Return: change, Correct: correct, Brier: round(miss * miss)}
}
