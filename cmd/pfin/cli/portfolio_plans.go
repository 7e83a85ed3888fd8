package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pfin/pfin/api"
)

func (a *app) rebalanceCommand() *cobra.Command {
	var in api.RebalanceQuery
	var choice api.StoredChoice
	var weights []string
	var cash string
	var noSales bool
	sell := true
	command := a.reportCommand("rebalance", "Plan the trades that reach your targets for the least tax; nothing is placed", &choice, func(v *view) (err error) {
		in.Name, in.Currency, in.Sell = choice.Name, choice.Currency, new(sell && !noSales)
		if in.Weights, err = parseWeights(weights); err != nil {
			return err
		}
		if err := setPlanCash(&in, cash); err != nil {
			return err
		}
		return runPaged(a, api.PortfolioRebalancePlan, &in, &in.BriefPage, func(p *api.RebalancePlan) *api.More { return &p.More },
			joinPlanPages, v.printRebalancePlan)
	})
	command.Example = "  pfin portfolio rebalance --cash 10000 --no-sell\n  pfin portfolio rebalance --weights VTI=60%,BND=40% --whole-shares"
	flags := command.Flags()
	flags.StringSliceVar(&weights, "weights", nil, "as SYMBOL=FRACTION; by default your targets by class")
	flags.StringVar(&cash, "cash", "", "to add, or if negative to raise: an amount, or a percentage of the value")
	flags.StringVar((*string)(&in.CashAccount), "cash-account", "", "where the cash goes or comes from; by default taxable accounts")
	flags.BoolVar(&sell, "sell", true, "allow sales")
	flags.BoolVar(&noSales, "no-sell", false, "only buy, as with --sell=false")
	flags.BoolVar(&in.WholeShares, "whole-shares", false, "trade no fractions")
	rateFlags(command, &in.TaxRates)
	return command
}

func joinPlanPages(whole *api.RebalancePlan, next api.RebalancePlan) {
	whole.Trades = append(whole.Trades, next.Trades...)
	whole.TotalTrades = 0
	if whole.WeightsAfter == nil {
		whole.WeightsAfter = map[string]float64{}
	}
	maps.Copy(whole.WeightsAfter, next.WeightsAfter)
	whole.Lots = append(whole.Lots, next.Lots...)
}

func parseWeights(pairs []string) (weights map[string]float64, err error) {
	if len(pairs) > 0 {
		weights = map[string]float64{}
	}
	for _, pair := range pairs {
		symbol, share, _ := strings.Cut(pair, "=")
		weight, err := parseFraction(share)
		if err != nil {
			return nil, usage("--weights takes pairs such as VTI=60%%,BND=0.4, not %q", pair)
		}
		weights[strings.TrimSpace(symbol)] += weight
	}
	return weights, nil
}

func setPlanCash(in *api.RebalanceQuery, text string) (err error) {
	size, raises := strings.CutPrefix(text, "-")
	if strings.HasSuffix(text, "%") {
		in.CashFraction, err = parseFraction(size)
		if raises {
			in.CashFraction = -in.CashFraction
		}
	} else if text != "" {
		in.Cash, err = api.ParseMoney(text)
	}
	if err != nil {
		return usage("--cash takes an amount such as 10000 or -2500.50, or a percentage such as 5%%, not %q", text)
	}
	return nil
}

func (v *view) printRebalancePlan(p api.RebalancePlan) {
	rows := []row{coverageRow(p.TaxCoverage), {"Value on " + p.AsOf.String(), p.Value.String() + " " + p.Currency}}
	for _, cash := range p.CashMoves {
		step := "Pay in"
		if cash.Amount.IsNegative() {
			step = "Take out"
		}
		rows = append(rows, row{step, strings.TrimSpace(cash.Amount.Abs().StringFixed(2) + " " + cash.Account)})
	}
	var weights []string
	for _, name := range slices.Sorted(maps.Keys(p.WeightsAfter)) {
		weights = append(weights, name+" "+percent(p.WeightsAfter[name]))
	}
	rows = append(rows, row{"Cash after", p.CashAfter}, row{"Weights after", strings.Join(weights, ", ")})
	if p.Realized != nil {
		rows = append(append(rows, gainRows(*p.Realized)...), row{"Tax", orUnknown(p.Tax)})
	}
	v.summary(rows...)
	v.print(v.tradeSheet(p))
	if len(p.Lots) > 0 && !v.asCSV {
		v.line("")
		v.print(sheetOf(p.Lots, "", lotHeader, lotRow))
	}
	v.printCaveats(p.Caveats)
}

// tradeSheet names each sale's lots in CSV, which has no second table.
func (v *view) tradeSheet(p api.RebalancePlan) sheet {
	lots := map[[2]string][]string{}
	for _, l := range p.Lots {
		if holding := [2]string{l.Account, l.Symbol}; v.asCSV {
			lots[holding] = append(lots[holding], fmt.Sprintf("%s of %s", l.Quantity.Abs(), cmp.Or(forPeople(l.Acquired), "unknown date")))
		}
	}
	header := row{"ACCOUNT", "SIDE", "SYMBOL", "SHARES", "PRICE", "IN", "AMOUNT", "WASHES A LOSS UNTIL", "LOTS"}
	return sheetOf(p.Trades, "No trades are needed.", header, func(t api.PlannedTrade) row {
		return row{t.Account, t.Side, t.Symbol, t.Quantity, t.Price, t.Currency, t.Amount, t.WashesUntil, strings.Join(lots[[2]string{t.Account, t.Symbol}], "; ")}
	})
}

func (a *app) plansCommand() *cobra.Command {
	var v *view
	command := a.command("plans [N]", "List the latest rebalancing plans, or show one", cobra.MaximumNArgs(1), func(args []string) error {
		o, err := a.asOwner()
		if err != nil {
			return err
		}
		kept, err := call(o, api.ListRebalancePlans, api.None{})
		if err != nil {
			return err
		}
		if len(args) == 0 {
			err = a.show(kept, func() { v.printPlans(kept.Plans) })
			return cmp.Or(err, v.failure)
		}
		n, err := strconv.Atoi(args[0])
		if err != nil || n < 1 || n > len(kept.Plans) {
			return usage("there is no plan %s", args[0]).WithHint("List them with: pfin portfolio plans")
		}
		plan := kept.Plans[n-1]
		err = a.show(plan, func() {
			v.summary(row{"Made", plan.At}, row{"By", plan.Author}, row{"Goal", plan.Goal})
			v.printRebalancePlan(plan.Plan)
		})
		return cmp.Or(err, v.failure)
	})
	v = a.newView(command)
	return command
}

func (v *view) printPlans(plans []api.KeptPlan) {
	list := sheet{header: row{"N", "MADE", "BY", "FOR", "TRADES", "TAX", "GOAL"}, none: "No plans. Make one with: pfin portfolio rebalance"}
	for i, p := range plans {
		list.rows = append(list.rows, row{i + 1, cell(p.At), p.Author, api.Join(p.Portfolios, " "), len(p.Plan.Trades), p.Plan.Tax, p.Goal})
	}
	v.print(list)
}
