package bench

import (
	"fmt"

	"github.com/pfin/pfin/api"
)

const alpacaSource = `{"name": "alpaca"}`

var sourceRows = []row{
	{op: api.ConfirmPriceMove, input: func(w *world, _ int) string {
		do(w, api.ImportPrices, `{"symbol": "JUMP", "adjustment": "raw", "text": "date,close\n2024-01-02,100\n2024-01-03,40"}`)
		return `{"symbol": "JUMP", "date": "2024-01-03"}`
	}},
	{op: api.ListPriceSources},
	{op: api.AddPriceSource, shows: `"on":true`, input: func(w *world, _ int) string {
		w.link()
		return alpacaSource
	}},
	{op: api.ChooseListing, input: func(w *world, _ int) string {
		return fmt.Sprintf(`{"symbol": "NEW%d", "listing": "none"}`, w.next())
	}},
	{op: api.WatchPrices, input: func(w *world, _ int) string { return fmt.Sprintf(`{"symbol": "NEW%d"}`, w.next()) }},
	{op: api.RemovePriceSource, input: func(w *world, _ int) string {
		w.link()
		do(w, api.AddPriceSource, alpacaSource)
		return alpacaSource
	}},
}
