package alpaca_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca"
	"github.com/pfin/pfin/broker/alpaca/alpacatest"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/market/source/sourcetest"
)

type fields = map[string]any

func startPrices(t *testing.T) (*alpacatest.Server, sourcetest.Vendor) {
	server := alpacatest.Start(t, sourcetest.Now)
	keys := server.Open(api.ModePaperAlpaca, 0).Keys
	server.SetPrice("ACME", sourcetest.First, sourcetest.Last, 100)
	server.SetPrice("ACME", sourcetest.SplitOn, sourcetest.Last, 50)
	linked := func(context.Context, source.Access) (api.Mode, alpaca.Keys, error) {
		return keys.Mode, alpaca.Keys{ID: keys.KeyID, Secret: keys.Secret}, nil
	}
	return server, sourcetest.Vendor{
		Source: alpaca.Prices{Hosts: server.Hosts, Keys: linked}, Key: keys.Secret, Has: source.Instrument{Symbol: "ACME"}, Lacks: "NONE",
		Intercept: server.Intercept,
	}
}

func TestAlpacaConformsAsASource(t *testing.T) {
	server, vendor := startPrices(t)
	server.AddAction("ACME", "cash_dividends", sourcetest.DividendOn, fields{"rate": 0.25})
	server.AddAction("ACME", "forward_splits", sourcetest.SplitOn, fields{"new_rate": 2, "old_rate": 1})
	sourcetest.Conform(t, vendor)
}

func TestEveryTypeOfActionIsReadOnce(t *testing.T) {
	for list, c := range map[string]struct {
		row  fields
		want string
	}{
		"cash_dividends":         {fields{"rate": 0.5}, "dividend 0.5 0:0 "},
		"forward_splits":         {fields{"new_rate": 4, "old_rate": 1}, "split 0 4:1 "},
		"reverse_splits":         {fields{"new_rate": 1, "old_rate": 50}, "split 0 1:50 "},
		"stock_dividends":        {fields{"rate": 0.05}, "split 0 1.05:1 "},
		"spin_offs":              {fields{"new_symbol": "KID", "new_rate": 1, "source_rate": 2}, "spin_off 40 1:2 KID"},
		"rights_distributions":   {fields{"new_symbol": "ACME.RT", "rate": 1}, "spin_off 0 1:1 ACME.RT"},
		"cash_mergers":           {fields{"rate": 5.37}, "merger 5.37 0:0 "},
		"stock_mergers":          {fields{"acquirer_symbol": "BIG", "acquirer_rate": 0.895, "acquiree_rate": 1}, "merger 0 0.895:1 BIG"},
		"stock_and_cash_mergers": {fields{"acquirer_symbol": "BIG", "acquirer_rate": 2, "acquiree_rate": 1, "cash_rate": 7.8}, "merger 7.8 2:1 BIG"},
		"redemptions":            {fields{"rate": 0.14}, "merger 0.14 0:0 "},
		"worthless_removals":     {fields{}, "merger 0 0:0 "},
		"name_changes":           {fields{"new_symbol": "BIG"}, "merger 0 1:1 BIG"},
		"unit_splits":            {fields{"new_symbol": "BIG", "new_rate": 1, "old_rate": 1}, "reorganization 0 0:0 "},
		"partial_calls":          {fields{"price": 25}, "reorganization 0 0:0 "},
		"reorganizations":        {fields{"cash_rate": 1}, "reorganization 0 0:0 "},
	} {
		server, vendor := startPrices(t)
		server.SetPrice("KID", sourcetest.SplitOn, sourcetest.Last, 80)
		server.SetPrice("BIG", sourcetest.First, sourcetest.Last, 10)
		for _, id := range []string{"one", "one", "the same under another id"} {
			c.row["id"] = id
			server.AddAction("ACME", list, sourcetest.SplitOn, c.row)
		}
		client, err := vendor.Source.Connect(t.Context(), source.Access{Spend: func(string) error { return nil }})
		testenv.Must(t, err)
		for symbol, want := range map[string]string{"ACME": c.want, "BIG": "", "KID": ""} {
			// The bars are asked for long after the action.
			q := source.Query{Listing: source.Listing{Code: symbol}, From: sourcetest.Last, To: sourcetest.Last, ActionsFrom: sourcetest.First}
			history, err := client.History(t.Context(), q)
			got := ""
			for _, a := range history.Actions {
				got += fmt.Sprintf("%s %s %s:%s %s", a.Kind, a.Amount, a.NewShares, a.OldShares, a.NewSymbol)
			}
			if err != nil || got != want {
				t.Errorf("%s of %s: %q, %v", list, symbol, got, err)
			}
		}
	}
}
