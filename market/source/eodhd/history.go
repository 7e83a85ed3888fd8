package eodhd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

type row struct {
	Date                           calendar.Date
	Open, High, Low, Close, Volume float64
	Adjusted                       float64 `json:"adjusted_close"`
}

func (c client) History(ctx context.Context, q source.Query) (source.History, error) {
	var rows []row
	err := c.series(ctx, "eod/", q.Listing.Code, q.From, q.To, &rows)
	if err != nil {
		return source.History{}, err
	}
	// Beyond the free plan's year, the reply has a row with no date or with another day's.
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.Date < q.From || r.Date > q.To || r.Close <= 0 })
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.Date, b.Date) })
	var history source.History
	for _, r := range rows {
		history.Bars = append(history.Bars, source.NewBar(r.Date, r.Open, r.High, r.Low, r.Close, r.Volume))
	}
	if len(rows) == 0 || q.ActionsFrom.IsZero() && !hintsAtAction(rows, q.Known) {
		return history, nil
	}
	from := cmp.Or(q.ActionsFrom, q.From)
	// A plan may end before the days that were asked for, as the bars then show.
	history.Complete = market.Coverage{From: rows[0].Date, To: q.To}
	splits, err := c.splits(ctx, q.Listing, from, q.To)
	if err == nil {
		history.Complete.Kinds = append(history.Complete.Kinds, market.Split)
	} else if !notInPlan(err) {
		return source.History{}, err
	}
	dividends, complete, err := c.dividends(ctx, q.Listing, from, q.To, rows)
	if err != nil && !notInPlan(err) {
		return source.History{}, err
	}
	if complete {
		history.Complete.Kinds = append(history.Complete.Kinds, market.Dividend)
	}
	history.Actions = slices.DeleteFunc(append(splits, dividends...), func(a market.Action) bool { return a.ExDate < from || a.ExDate > q.To })
	return history, nil
}

// notInPlan reports a refusal of dividends or splits to a key that has just been given the bars.
func notInPlan(err error) bool {
	refused, _ := errors.AsType[source.KeyRefused](err)
	return refused.Doubtful
}

// hintsAtAction reports a day on which the adjusted close changes its share of the close, by more than its rounding.
func hintsAtAction(rows []row, known []calendar.Date) bool {
	for i := 1; i < len(rows); i++ {
		before, after := rows[i-1], rows[i]
		change := math.Abs(before.Adjusted/before.Close/(after.Adjusted/after.Close) - 1)
		isKnown := slices.ContainsFunc(known, func(day calendar.Date) bool { return day > before.Date && day <= after.Date })
		if change > max(1e-5, 2e-4/before.Adjusted) && !isKnown {
			return true
		}
	}
	return false
}

func (c client) series(ctx context.Context, path, code string, from, to calendar.Date, out any) error {
	return c.get(ctx, path+url.PathEscape(code), code, url.Values{"from": {from.String()}, "to": {to.String()}}, out)
}

// actionRows takes a 404 for "none in those days", as the API describes it.
func (c client) actionRows(ctx context.Context, path, code string, from, to calendar.Date, out any) error {
	if err := c.series(ctx, path, code, from, to, out); ops.CodeOf(err) != ops.NotFound {
		return err
	}
	return nil
}

func (c client) splits(ctx context.Context, listing source.Listing, from, to calendar.Date) (splits []market.Action, err error) {
	var rows []struct {
		Date  calendar.Date
		Split string
	}
	if err := c.actionRows(ctx, "splits/", listing.Code, from, to, &rows); err != nil {
		return nil, err
	}
	for _, r := range rows {
		if r.Date.IsZero() {
			continue
		}
		newText, oldText, _ := strings.Cut(r.Split, "/")
		split := market.Action{Kind: market.Split, ExDate: r.Date}
		split.NewShares, _ = decimal.NewFromString(newText) // zero is not valid
		split.OldShares, _ = decimal.NewFromString(oldText)
		if !split.Valid() {
			return nil, c.vendor.Malformed()
		}
		splits = append(splits, split)
	}
	return splits, nil
}

// dividends reports whether it returns all of them. If not, those that the owner has imported must stay.
func (c client) dividends(ctx context.Context, listing source.Listing, from, to calendar.Date, days []row) (dividends []market.Action, complete bool, err error) {
	var rows []struct {
		Date                   calendar.Date
		Value, UnadjustedValue decimal.Decimal
		Currency               string
	}
	if err := c.actionRows(ctx, "div/", listing.Code, from, to, &rows); err != nil {
		return nil, false, err
	}
	complete = true
	currency, unit := market.CurrencyAndUnit(listing.Currency)
	for _, r := range rows {
		amount := r.UnadjustedValue
		if amount.IsZero() {
			amount = r.Value
		}
		paidIn, paidUnit := market.CurrencyAndUnit(cmp.Or(r.Currency, listing.Currency))
		if paidIn == currency {
			amount = amount.Mul(decimal.NewFromFloat(paidUnit / unit)) // a share in pence pays in pounds
		} else {
			amount = impliedDividend(days, r.Date)
			complete = complete && amount.IsPositive()
		}
		if amount.IsPositive() {
			dividends = append(dividends, market.Action{Kind: market.Dividend, ExDate: r.Date, Amount: amount})
		}
	}
	return dividends, complete, nil
}

// impliedDividend reads a dividend, in the listing's currency, from the step in the adjusted close. It is zero if there is none to read.
func impliedDividend(days []row, exDate calendar.Date) decimal.Decimal {
	const largestYield = 0.15 // a larger step may be a split's
	at := slices.IndexFunc(days, func(day row) bool { return day.Date == exDate })
	if at < 1 {
		return decimal.Zero
	}
	before, after := days[at-1], days[at]
	yield := 1 - before.Adjusted/before.Close/(after.Adjusted/after.Close)
	if !(yield > 1e-5 && yield < largestYield) {
		return decimal.Zero
	}
	return decimal.NewFromFloat(yield * before.Close).Round(4)
}
