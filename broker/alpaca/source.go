package alpaca

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// Prices is Alpaca as a source of prices.
type Prices struct {
	Hosts Hosts
	// Keys returns keys that an owner has linked, or fails with [ops.NotFound] or [ops.Locked].
	Keys func(context.Context, source.Access) (api.Mode, Keys, error)
}

// Describe implements [source.Source]. It has no limits, since the client waits out the one a minute.
func (p Prices) Describe() source.Description {
	return source.Description{
		Name: "alpaca", Title: "Alpaca", Host: p.Hosts.Data, Key: source.BrokerKey,
		Learns:       "the US symbols that you hold, trade or watch, also at other brokers",
		Capabilities: []source.Capability{source.USListings, source.Dividends, source.Splits, source.Reorganizations},
		Begins:       calendar.NewDate(2016, time.January, 1),
		Delay:        market.SettleDelay,
	}
}

// Connect implements [source.Source].
func (p Prices) Connect(ctx context.Context, access source.Access) (source.Client, error) {
	mode, keys, err := p.Keys(ctx, access)
	if err != nil {
		return nil, err
	}
	client, err := New(p.Hosts, mode, keys)
	return priceClient{client, p.Describe(), access}, err
}

type priceClient struct {
	client *Client
	vendor source.Description
	access source.Access
}

func (c priceClient) Check(ctx context.Context) error {
	if err := c.access.Spend("SPY"); err != nil {
		return err
	}
	today := market.Today(c.access.Now)
	_, err := c.client.Bars(ctx, "SPY", today, today)
	return c.explain(err, "SPY")
}

// Search asks nothing: Alpaca's code is the ticker. One that no ledger describes is tried as it is written.
func (c priceClient) Search(_ context.Context, instrument source.Instrument) ([]source.Listing, error) {
	ticker, ok := instrument.USTicker(".")
	if !ok && (instrument.Rate || instrument.Currency != "") {
		return nil, nil
	}
	return []source.Listing{{Code: cmp.Or(ticker, instrument.Symbol), Currency: "USD"}}, nil
}

func (c priceClient) History(ctx context.Context, q source.Query) (source.History, error) {
	symbol := api.Symbol(q.Listing.Code)
	if err := c.access.Spend(q.Listing.Code); err != nil {
		return source.History{}, err
	}
	bars, err := c.client.Bars(ctx, symbol, max(q.From, c.vendor.Begins), q.To)
	if err != nil || len(bars) == 0 {
		return source.History{}, c.explain(err, q.Listing.Code)
	}
	// Ahead of the prices, since orders for the next open must know of its splits and dividends.
	complete := market.Coverage{From: max(cmp.Or(q.ActionsFrom, q.From), c.vendor.Begins), To: calendar.Next(calendar.Next(q.To)), Kinds: market.ActionKinds()}
	actions, err := c.client.Actions(ctx, symbol, complete.From, complete.To)
	for i := 0; err == nil && i < len(actions); i++ {
		if actions[i].Kind == market.SpinOff && actions[i].ExDate <= q.To {
			err = c.client.price(ctx, &actions[i])
		}
	}
	return source.History{Bars: bars, Actions: actions, Complete: complete}, c.explain(err, q.Listing.Code)
}

// explain gives a failure the meaning that [source.Client] promises.
func (c priceClient) explain(err error, code string) error {
	refused, isRefusal := errors.AsType[*refusal](err)
	if !isRefusal {
		return err
	}
	switch refused.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return source.KeyRefused{Cause: ops.Public(err), Doubtful: refused.status == http.StatusForbidden}
	case http.StatusTooManyRequests:
		return source.Limited{Title: c.vendor.Title, Wait: time.Minute}
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return c.vendor.Unknown(code)
	}
	return err
}
