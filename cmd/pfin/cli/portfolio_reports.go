package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pfin/pfin/api"
)

// portfolioReports are the commands that explain a portfolio.
func (a *app) portfolioReports() []*cobra.Command {
	var period api.LedgerPeriod
	report := func(use, short string, show func() error) *cobra.Command {
		command := a.command(use+" [NAME[/1234]]", short, cobra.MaximumNArgs(1), func(args []string) error {
			period.Name = api.Name(cmp.Or(args...))
			return show()
		})
		command.Flags().StringVar(&period.Currency, "currency", "", "of the totals; by default that of most entries")
		command.Flags().Var(dayFlag{&period.To}, "to", "the last close")
		return command
	}
	show := report("show", "Show the holdings of one portfolio or account, or of all", func() error {
		in := api.HoldingsQuery{PricedLedger: period.PricedLedger, AsOf: period.To}
		join := func(whole *api.Holdings, next api.Holdings) {
			whole.Holdings = append(whole.Holdings, next.Holdings...)
		}
		return runPaged(a, api.PortfolioSnapshot, &in, &in.BriefPage, func(h *api.Holdings) *api.More { return &h.More }, join, a.printHoldings)
	})
	pnl := report("pnl", "Explain the change in value between two closes", func() error {
		in := api.ProfitQuery{LedgerPeriod: period}
		join := func(whole *api.Profit, next api.Profit) { whole.Symbols = append(whole.Symbols, next.Symbols...) }
		return runPaged(a, api.PortfolioExplainPnL, &in, &in.BriefPage, func(p *api.Profit) *api.More { return &p.More }, join, a.printProfit)
	})
	var benchmark string
	returns := report("returns", "Show the returns after deposits, and against a benchmark", func() error {
		return a.showReturns(api.ReturnsQuery{LedgerPeriod: period, Benchmark: api.Symbol(benchmark)})
	})
	returns.Flags().StringVar(&benchmark, "benchmark", "", "a symbol such as SPY, which a price source then keeps current")
	for _, command := range []*cobra.Command{pnl, returns} {
		command.Flags().Var(dayFlag{&period.From}, "from", "the first close")
	}
	return append([]*cobra.Command{show, pnl, returns}, a.portfolioRiskReports()...)
}

func optionalPercent(fraction *float64) string {
	if fraction == nil {
		return "-"
	}
	return percent(*fraction)
}

func (a *app) printHoldings(h api.Holdings) {
	rows := []row{{"Portfolio", coverage(h.Name, h.Covers)}, {"As of", h.AsOf}, {"Value", h.Value.String() + " " + h.Currency}}
	for _, cash := range cashAmounts(h.Cash) {
		rows = append(rows, row{"Cash", cash})
	}
	a.rows(append(rows, row{"Realized", realizedText(h.Realized, h.UnknownGains)}, row{"Dividends", h.Dividends})...)
	a.line("")
	if len(h.Accounts) > 0 {
		table(a, h.Accounts, "", row{"ACCOUNT", "NAME", "TAX", "LOTS", "CASH", "REALIZED", "VALUE"}, func(v api.AccountValue) row {
			return row{v.Name, v.Label, cmp.Or(v.Tax, "unknown"), v.Lots, strings.Join(cashAmounts(v.Cash), ", "), v.Realized, v.Value}
		})
		a.line("")
	}
	header, from := row{"ACCOUNT", "SYMBOL", "SHARES", "PRICE", "PRICED ON", "COST", "GAIN", "VALUE", "IN", "WEIGHT", "NOTE"}, 0
	if len(h.Accounts) < 2 {
		from = 1
	}
	to := len(header)
	if !slices.ContainsFunc(h.Holdings, func(p api.Holding) bool { return holdingNote(p, h.Holdings) != "" }) {
		to--
	}
	table(a, h.Holdings, "No holdings.", header[from:to], func(p api.Holding) row {
		var price any = p.Price
		if p.PriceSource == "" {
			price = "-"
		}
		return row{
			p.Account, p.Symbol, p.Quantity, price, p.PricedOn, orUnknown(p.Cost), orUnknown(p.Unrealized),
			p.Value, p.Currency, optionalPercent(p.Weight), holdingNote(p, h.Holdings),
		}[from:to]
	})
	a.printReconciliations(h.Reconciliations)
	a.printCaveats(h.Caveats)
}

func coverage(name api.Name, covers []api.Name) string {
	names := make([]string, len(covers))
	for i, covered := range covers {
		names[i] = string(covered)
	}
	return cmp.Or(string(name), strings.Join(names, ", "))
}

func cashAmounts(cash map[string]api.Money) (amounts []string) {
	for _, currency := range slices.Sorted(maps.Keys(cash)) {
		amounts = append(amounts, cash[currency].String()+" "+currency)
	}
	return amounts
}

func orUnknown(amount *api.Money) string {
	if amount == nil {
		return "unknown"
	}
	return amount.String()
}

func realizedText(realized api.Money, unknownGains int) string {
	if unknownGains == 0 {
		return realized.String()
	}
	return realized.String() + ", and an unknown gain on " + count(unknownGains, "lot")
}

// holdingNote says what a holding's symbol and numbers do not.
func holdingNote(p api.Holding, all []api.Holding) string {
	var notes []string
	if o := p.Option; o != nil {
		side := "bought"
		if p.Quantity.IsNegative() {
			side = "written"
		}
		notes = append(notes, fmt.Sprintf("%s %s on %s at %s, to %s", side, o.Right, o.Underlying, o.Strike, o.Expiry))
	} else if p.Quantity.IsNegative() {
		notes = append(notes, "short")
	}
	if p.Option == nil && !p.Multiplier.IsZero() {
		notes = append(notes, "price times "+p.Multiplier.String())
	}
	if p.ISIN != "" && slices.ContainsFunc(all, func(other api.Holding) bool { return other.Symbol == p.Symbol && other.ISIN != p.ISIN }) {
		notes = append(notes, p.ISIN)
	}
	if p.Cost != nil && !p.UnknownCost.IsZero() {
		notes = append(notes, p.UnknownCost.String()+" of unknown cost")
	}
	return strings.Join(notes, "; ")
}

func (a *app) printReconciliations(list []api.Reconciliation) {
	if len(list) == 0 {
		return
	}
	a.line("")
	table(a, list, "", row{"RECONCILED", "ACCOUNT", "UP TO", "CHECKED", "RESULT"}, func(r api.Reconciliation) row {
		result := "agrees"
		if r.Differed > 0 {
			first := r.Differences[0]
			result = fmt.Sprintf("%s; on %s the ledger has %s %s and the broker %s",
				count(r.Differed, "difference"), first.Date, first.Ledger, cmp.Or(first.Symbol, first.Currency), first.Stated)
		} else if r.Inferred {
			result = "agrees, with an opening balance inferred from it"
		}
		return row{strings.ReplaceAll(r.Of, "_", " "), r.Account, r.Date, r.Checked, result}
	})
}

func (a *app) printCaveats(c api.Caveats) {
	for _, assumption := range c.Assumptions {
		a.say("%s", assumption)
	}
	a.warn(c.Warnings)
}

func changeRows(c api.ValueChange) []row {
	return []row{
		{"Value on " + c.From.String(), c.StartValue}, {"Deposits", c.Deposits}, {"Withdrawals", c.Withdrawals}, {"Profit", c.Profit},
		{"Value on " + c.To.String(), c.EndValue.String() + " " + c.Currency},
	}
}

func (a *app) printProfit(p api.Profit) {
	a.rows(append(changeRows(p.ValueChange), row{"Profit from currencies", p.CurrencyEffect})...)
	a.line("")
	header := row{"SYMBOL", "PROFIT", "REALIZED", "UNREALIZED", "DIVIDENDS", "INTEREST", "FEES", "TAXES"}
	if p.UnknownGains > 0 {
		header = append(header, "SOLD AT UNKNOWN COST")
	}
	total := api.SymbolProfit{Symbol: "(all)", Profit: api.Money{Decimal: p.Profit.Sub(p.CurrencyEffect.Decimal)}, ProfitParts: p.ProfitParts}
	table(a, append(p.Symbols, total), "", header, func(s api.SymbolProfit) row {
		return row{cmp.Or(s.Symbol, "(account)"), s.Profit, s.Realized, s.Unrealized, s.Dividends, s.Interest, s.Fees, s.Taxes, s.UnknownCost}[:len(header)]
	})
	a.printCaveats(p.Caveats)
}

func (a *app) printReturns(m api.PortfolioMeasures) {
	rows := append(changeRows(m.ValueChange),
		row{"Time-weighted", optionalPercent(m.TimeWeighted)},
		row{"Time-weighted, a year", optionalPercent(m.TimeWeightedAnnual)},
		row{"Money-weighted, a year", optionalPercent(m.MoneyWeighted)},
		row{"Largest drawdown", optionalPercent(m.MaxDrawdown)},
	)
	if m.Volatility != nil {
		rows = append(rows, row{"Volatility", percent(*m.Volatility)}, row{"Sharpe ratio", optionalRatio(m.Sharpe)})
	}
	if b := m.Benchmark; b != nil {
		rows = append(rows,
			row{string(b.Symbol) + ", time-weighted", percent(b.TimeWeighted)},
			row{"The same money in " + string(b.Symbol), orUnknown(b.EndValue)},
			row{"Beta", optionalRatio(m.Beta)},
		)
	}
	a.rows(rows...)
	if len(m.ByYear) > 0 {
		a.line("")
		header := row{"YEAR", "ALL", "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}
		table(a, slices.Sorted(maps.Keys(m.ByYear)), "", header, func(year string) row { return yearRow(year, m) })
	}
	a.printCaveats(m.Caveats)
}

func yearRow(year string, m api.PortfolioMeasures) row {
	cells := row{year, percent(m.ByYear[year])}
	for month := 1; month <= 12; month++ {
		if change, known := m.ByMonth[fmt.Sprintf("%s-%02d", year, month)]; known {
			cells = append(cells, percent(change))
		} else {
			cells = append(cells, "")
		}
	}
	return cells
}
