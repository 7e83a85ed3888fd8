package feeds

import (
	"fmt"
	"strconv"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/anomaly"
)

// importPrices stores all of a file's symbols, or none.
func (s *Service) importPrices(stage *Stage, caller ops.Caller, in api.PriceFile) (out api.Imported, err error) {
	file, err := stage.File(in.Text)
	if err != nil {
		return out, err
	}
	all, err := market.Parse(file, market.ParseOptions{
		Source: in.Source, Adjustment: market.Adjustment(in.Adjustment), Currency: in.Currency,
		DateOrder: tabular.DateOrder(in.DateOrder), Decimal: tabular.DecimalMark(in.Decimal),
	})
	if err != nil {
		return out, err
	}
	named, _ := market.SymbolFromFileName(in.FileName)
	if all, err = market.Pick(all, string(in.Symbol), named); err != nil {
		return out, err
	}
	err = stage.Write(func(tx *store.Tx) error {
		var imported []api.Imported
		for _, parsed := range all {
			one, err := importSeries(tx, caller, parsed, in.Replace)
			if err != nil {
				return err
			}
			imported = append(imported, one)
		}
		out = imported[0]
		for _, i := range imported[1:] {
			out.Others = append(out.Others, api.AlsoImported{Symbol: i.Symbol, Series: i.Series, BarsAdded: i.BarsAdded, ActionsAdded: i.ActionsAdded, Warnings: i.Warnings})
		}
		noteImported(caller, imported...)
		return s.Changed(tx, caller.OwnerID())
	})
	return out, err
}

func importSeries(tx *store.Tx, caller ops.Caller, parsed *market.Parsed, replace bool) (api.Imported, error) {
	saved, err := market.Save(tx, caller.OwnerID(), parsed.Symbol, parsed, replace)
	if err != nil || parsed.Interval != market.Daily {
		return describeSave(caller, parsed.Symbol, saved), err
	}
	// The owner's file wins over whatever a sync had planned for the symbol.
	state, err := loadSymbolState(tx, caller.OwnerID(), parsed.Symbol)
	if err == nil && !state.Declined && (saved.Replaced || state.Source != parsed.Source) {
		err = forgetSyncs(tx, caller.OwnerID(), parsed.Symbol, state)
	}
	return describeSave(caller, parsed.Symbol, saved), err
}

// forgetSyncs keeps of a symbol's state only that the owner watches it.
func forgetSyncs(tx *store.Tx, ownerID, symbol string, state symbolState) error {
	if state.Watched {
		return symbolState{Watched: true}.save(tx, ownerID, symbol)
	}
	return deleteSymbolState(tx, ownerID, symbol)
}

func noteImported(caller ops.Caller, all ...api.Imported) {
	var symbols []string
	bars := 0
	for _, imported := range all {
		symbols = append(symbols, string(imported.Symbol))
		bars += imported.BarsAdded
	}
	caller.Note("symbol", someOf(symbols))
	caller.Note("bars_added", strconv.Itoa(bars))
}

func describeSave(caller ops.Caller, symbol string, saved market.SaveResult) api.Imported {
	imported := api.Imported{
		Symbol: api.Symbol(symbol), Series: saved.Series.Describe(),
		BarsAdded: saved.BarsAdded, ActionsAdded: saved.ActionsAdded, Warnings: saved.Warnings,
	}
	const most = 10
	for _, a := range saved.Anomalies[:min(len(saved.Anomalies), most)] {
		imported.Warnings = append(imported.Warnings, explain(caller, symbol, a))
	}
	if more := len(saved.Anomalies) - most; more > 0 {
		imported.Warnings = append(imported.Warnings, fmt.Sprintf("there are %d more wild bars, jumps or holes", more))
	}
	return imported
}

func explain(caller ops.Caller, symbol string, a market.Anomaly) string {
	text := a.String()
	if a.Kind != anomaly.WildBar {
		text += ", so no return spans it"
	}
	return text + ". " + caller.Advise(a.Remedy(symbol))
}

func removePrices(tx *store.Tx, caller ops.Caller, in api.SymbolChoice) (api.None, error) {
	caller.Note("symbol", string(in.Symbol))
	state, err := loadSymbolState(tx, caller.OwnerID(), string(in.Symbol))
	if err != nil {
		return api.None{}, err
	}
	err = market.Remove(tx, caller.OwnerID(), string(in.Symbol))
	awaited := ops.CodeOf(err) == ops.NotFound && state.Problem != nil
	if err != nil && !awaited {
		return api.None{}, err
	}
	return api.None{}, deleteSymbolState(tx, caller.OwnerID(), string(in.Symbol))
}

func (s *Service) confirmMove(tx *store.Tx, caller ops.Caller, in api.PriceMove) (api.None, error) {
	caller.Note("symbol", string(in.Symbol))
	caller.Note("date", in.Date.String())
	if err := market.Confirm(tx, caller.OwnerID(), string(in.Symbol), in.Date); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.Changed(tx, caller.OwnerID())
}
