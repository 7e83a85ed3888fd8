// Package eodhd fetches daily prices of exchanges worldwide from EODHD.
package eodhd

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
)

// Source is EODHD at a host.
type Source struct{ Host string }

// Host is that of EODHD itself.
const Host = "https://eodhd.com"

// Describe implements [source.Source].
func (s Source) Describe() source.Description {
	return source.Description{
		Name: "eodhd", Title: "EODHD", Host: s.Host, Key: source.OwnKey, KeyPage: "https://eodhd.com/register",
		Learns:       "the symbols and ISINs that you hold, trade or watch, and from which day you need each",
		Capabilities: []source.Capability{source.USListings, source.WorldListings, source.ISINSearch, source.Dividends, source.Splits},
		FreeLimits:   []source.Limit{{Most: 20, Per: 24 * time.Hour}},
		Delay:        3 * time.Hour,
	}
}

// Connect implements [source.Source].
func (s Source) Connect(_ context.Context, access source.Access) (source.Client, error) {
	return client{s.Describe(), access}, nil
}

type client struct {
	vendor source.Description
	access source.Access
}

func (c client) Check(ctx context.Context) error {
	var user struct{ DailyRateLimit *int }
	if err := c.get(ctx, "internal-user", "", url.Values{}, &user); err != nil {
		return err
	}
	if user.DailyRateLimit == nil {
		return c.vendor.Malformed()
	}
	return nil
}

type found struct {
	Code, Exchange, Name, Currency, ISIN string
	IsPrimary                            bool
}

func (c client) Search(ctx context.Context, instrument source.Instrument) ([]source.Listing, error) {
	if instrument.Rate {
		return nil, nil
	}
	// A plain US ticker needs none of the day's few requests.
	ticker, isUS := instrument.USTicker("-")
	if isUS && (instrument.ISIN == "" || strings.HasPrefix(instrument.ISIN, "US")) {
		return []source.Listing{{Code: ticker + ".US", Currency: "USD"}}, nil
	}
	ticker, exchange, _ := strings.Cut(instrument.Symbol, ".")
	var all []found
	if err := c.get(ctx, "search/"+url.PathEscape(cmp.Or(instrument.ISIN, ticker)), "", url.Values{"limit": {"50"}}, &all); err != nil {
		return nil, err
	}
	// The search matches parts of names too.
	all = slices.DeleteFunc(all, func(f found) bool {
		if instrument.ISIN != "" {
			return f.ISIN != instrument.ISIN
		}
		return f.Code != ticker
	})
	if named := slices.IndexFunc(all, func(f found) bool { return f.Exchange == exchange }); named >= 0 {
		all = all[named : named+1]
	}
	rank := func(f found) int {
		return slices.Index([]bool{f.Code == ticker && f.IsPrimary, f.Code == ticker, f.IsPrimary, true}, true)
	}
	slices.SortStableFunc(all, func(a, b found) int { return rank(a) - rank(b) })
	var listings []source.Listing
	for _, f := range all {
		if currency, err := market.NormalizeCurrency(f.Currency); err == nil && currency != "" {
			listings = append(listings, source.Listing{Code: f.Code + "." + f.Exchange, Name: f.Name, ISIN: f.ISIN, Currency: currency})
		}
	}
	return listings, nil
}

// get puts the key in the address, where EODHD wants it. [source.Description.Get] keeps addresses out of errors.
func (c client) get(ctx context.Context, path, code string, query url.Values, out any) error {
	if err := c.access.Spend(code); err != nil {
		return err
	}
	query.Set("api_token", c.access.Key.Reveal())
	query.Set("fmt", "json")
	reply, err := c.vendor.Get(ctx, "/api/"+path+"?"+query.Encode(), nil)
	switch {
	case err != nil:
		return err
	case reply.Status == http.StatusPaymentRequired: // the day's requests are used up, until midnight UTC
		midnight := c.access.Now.UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)
		return source.Limited{Title: c.vendor.Title, Wait: midnight.Sub(c.access.Now)}
	}
	return reply.Decode(code, out)
}
