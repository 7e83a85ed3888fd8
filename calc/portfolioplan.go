package calc

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/portfolio"
)

func (c ledgerCall[T]) plan(ctx context.Context, in api.RebalanceQuery) (out api.RebalancePlan, err error) {
	req, err := c.planRequest(in)
	if err != nil {
		return out, err
	}
	r, err := c.replay(ctx, in.PricedLedger, req.query)
	if err != nil {
		return out, err
	}
	whole, err := c.makePlan(r, req)
	if err != nil {
		return out, err
	}
	out = whole
	if in.Transactions == nil && c.caller.Kind() == ops.Agent {
		out.Assumptions = append(slices.Clip(out.Assumptions), "Nothing is placed. The owner can read this plan, with amounts, in the console.")
	}
	err = pagePlan(&out, in.BriefPage)
	if err != nil || in.Transactions != nil || in.Cursor != "" {
		return out, err
	}
	return out, c.keepPlan(ctx, r, req, whole)
}

// keepPlan stores a plan for the owner. One that was made in percentages is made again with the real amounts.
func (c ledgerCall[T]) keepPlan(ctx context.Context, r replayed, req planRequest, plan api.RebalancePlan) error {
	if r.whole != nil {
		actual, q := r.unscaled, req.query
		q.Currency = r.Currency
		err := c.stored.WithPrices(c.stage, c.caller, func(library Prices) (err error) {
			r, err = actual.explain(ctx, q, library)
			if err != nil {
				return err
			}
			plan, err = c.makePlan(r, req)
			return err
		})
		if ops.CodeOf(err) == ops.InvalidInput {
			return nil // a refusal that only the real amounts meet would tell of their size
		}
		if err != nil {
			return err
		}
	}
	if len(req.Prices) > 0 {
		plan.Warnings = append(slices.Clip(plan.Warnings), "Its author supplied some of the prices.")
	}
	const mostLots = 1000
	if len(plan.Lots) > mostLots {
		plan.Lots, plan.Warnings = plan.Lots[:mostLots], append(slices.Clip(plan.Warnings), "Only the first 1,000 lots are kept.")
	}
	kept := api.KeptPlan{Author: "owner", Goal: req.describe(), Plan: plan}
	if c.caller.Kind() == ops.Agent {
		kept.Author = c.caller.Name()
	}
	for _, l := range r.ledgers {
		kept.Portfolios = append(kept.Portfolios, l.Name)
	}
	return c.stored.KeepPlan(c.stage, c.caller, kept)
}

// makePlan returns a plan with all its lots.
func (c ledgerCall[T]) makePlan(r replayed, req planRequest) (out api.RebalancePlan, err error) {
	goal := req.goal
	goal.Day = r.tradingDay()
	if req.CashFraction != 0 {
		goal.Cash = r.End.Mul(decimal.NewFromFloat(req.CashFraction)).Round(2)
	}
	plan, err := r.Plan(goal)
	if err != nil {
		return out, r.planError(err)
	}
	out = api.RebalancePlan{
		AsOf: r.To, Currency: r.Currency, Value: exactly(r.End), CashAfter: exactly(plan.CashAfter), Trades: []api.PlannedTrade{},
		WeightsAfter: map[string]float64{}, TaxCoverage: r.taxCoverage(),
	}
	for _, move := range plan.Moves {
		out.CashMoves = append(out.CashMoves, api.PlannedCash{Account: r.account(move.Account), Amount: exactly(move.Amount)})
	}
	for name, weight := range plan.WeightsAfter {
		weight = weight.Round(4)
		if !weight.IsZero() {
			out.WeightsAfter[name] = weight.InexactFloat64()
		}
	}
	for _, t := range plan.Trades {
		out.Trades = append(out.Trades, r.plannedTrade(t, goal))
		if len(t.Lots) > 0 {
			out.Realized, out.Tax = new(gainTotals(plan.Gains)), new(exactly(goal.Rates.TaxOn(plan.Gains)))
		}
		if !t.Position.Tax.IsSheltered() {
			out.Lots = append(out.Lots, rowsOf(t.Lots, 0, len(t.Lots), r.lotToSell)...)
		}
	}
	if plan.UnknownTax {
		out.Tax = nil // it would pass for the whole
	}
	r.Gaps = append(r.closingGaps(), plan.Gaps...)
	out.Disclosure = c.planDisclosure(r, req, plan, out.Realized != nil)
	return out, nil
}

func (r replayed) planError(err error) error {
	switch {
	case errors.Is(err, portfolio.ErrCash):
		return ops.Invalid("cash", "%v", err)
	case errors.Is(err, portfolio.ErrNoAccount):
		var names []string
		for _, a := range r.Accounts {
			names = append(names, a.Name)
		}
		return ops.Invalid("cash_account", "cash_account must be one of the plan's accounts: %s", firstFew(names))
	}
	return ops.Invalid("prices", "%v", err)
}

func (r replayed) plannedTrade(t portfolio.Trade, goal portfolio.Goal) api.PlannedTrade {
	row := api.PlannedTrade{
		Account: r.account(t.Account), Symbol: t.Position.Symbol, Side: "sell", Quantity: shares(t.Quantity.Abs()),
		Price: exactly(t.Position.Price), Currency: t.Position.Currency, Amount: exactly(t.Cash.Abs()),
	}
	if t.Quantity.IsPositive() {
		row.Side, row.WashesUntil = "buy", t.Position.WashesUntil(goal.Day)
	}
	return row
}

func (c ledgerCall[T]) planDisclosure(r replayed, req planRequest, plan portfolio.Plan, sells bool) (d api.Disclosure) {
	rules := []string{"Trades are at the last prices, before fees and tax."}
	if !req.goal.NoSales {
		rules = append(rules, "Holdings without a weight are sold, and the rest stays in cash.")
	}
	if slices.ContainsFunc(r.Positions, func(p *portfolio.Position) bool { return p.Instrument.Kind == portfolio.KindOption }) {
		rules = append(rules, "Options are kept, and so are the shares that cover written calls.")
	}
	if len(r.Accounts) > 1 {
		rules = append(rules, "Each account pays for its own purchases.")
	}
	if sells {
		d = c.taxDisclosure(r, plan.Gains, strings.Join(rules, " "), "The lots are those that cost least tax now. "+describeRates(req.goal.Rates))
	} else {
		d = r.briefDisclosure(strings.Join(rules, " "))
	}
	if req.known != nil {
		d.Warnings = append(d.Warnings, c.warnUnclassified(r, *req.known, "These have no class, so they are kept and the targets apply to the rest")...)
	}
	if plan.NothingToBuy != nil {
		advice := ops.Run("pfin portfolio targets CLASS=WEIGHT... --buy CLASS=SYMBOL").To("name a symbol")
		advice.Note = "Nothing is held of these classes, so their part stays in cash: " + firstFew(plan.NothingToBuy)
		d.Warnings = append(d.Warnings, c.caller.Advise(advice)+".")
	}
	for _, move := range plan.Moves {
		at := slices.IndexFunc(r.Accounts, func(a portfolio.AccountSummary) bool { return a.Name == move.Account })
		if r.Accounts[at].Tax.IsSheltered() {
			d.Warnings = append(d.Warnings, move.Account+" is sheltered. Limits on paying in, and tax or penalties on taking out, are left out.")
		}
	}
	return d
}
