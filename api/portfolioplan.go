package api

import (
	"time"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// RebalanceQuery asks for the trades that reach some weights by symbol, or else the owner's targets by class.
type RebalanceQuery struct {
	PricedLedger
	Weights      map[string]float64 `json:"weights,omitzero"`
	WholeShares  bool               `json:"whole_shares,omitempty" percent:"omit"`
	Cash         Money              `json:"cash,omitzero" doc:"To add; negative to raise."`
	CashFraction float64            `json:"cash_fraction,omitempty"`
	CashAccount  Name               `json:"cash_account,omitempty" until:"/"`
	Sell         *bool              `json:"sell,omitempty"`
	TaxRates
	BriefPage
}

// PlannedTrade is one step of a [RebalancePlan].
type PlannedTrade struct {
	Account     string        `json:"account,omitempty" doc:"If there are several."`
	Symbol      string        `json:"symbol"`
	Side        string        `json:"side" enum:"buy,sell"`
	Quantity    Shares        `json:"quantity"`
	Price       Money         `json:"price" percent:"keep"`
	Currency    string        `json:"currency" doc:"Of the price."`
	Amount      Money         `json:"amount" percent:"base" doc:"In the plan's currency."`
	WashesUntil calendar.Date `json:"washes_until,omitzero" doc:"Up to this day, the purchase washes a loss that was already taken."`
}

// PlannedCash is money that a plan pays into an account, or if it is negative takes out.
type PlannedCash struct {
	Account string `json:"account,omitempty"`
	Amount  Money  `json:"amount"`
}

// RebalancePlan lists its trades, sales first, then the weights after them, and then the lots to sell. The three are paged as one list.
type RebalancePlan struct {
	AsOf         calendar.Date      `json:"as_of"`
	Currency     string             `json:"currency"`
	Value        Money              `json:"value" doc:"Before the plan."`
	CashMoves    []PlannedCash      `json:"cash_moves,omitempty"`
	CashAfter    Money              `json:"cash_after"`
	Trades       []PlannedTrade     `json:"trades"`
	TotalTrades  int                `json:"total_trades,omitempty" doc:"Present if this page lacks some of the trades."`
	WeightsAfter map[string]float64 `json:"weights_after,omitempty" doc:"By symbol or class."`
	Realized     *GainTotals        `json:"realized,omitempty" doc:"What the trades would realize."`
	Tax          *Money             `json:"tax,omitempty" doc:"On the short- and long-term gains. Negative is a saving. Absent if part of it is unknown."`
	Lots         []GainLot          `json:"lots,omitempty" doc:"Outside sheltered accounts. Name them to the broker."`
	More
	TaxCoverage
	Disclosure
}

// KeptPlan is a plan that was made for stored portfolios. It has amounts even if its author saw only percentages.
type KeptPlan struct {
	ID         string        `json:"id"`
	At         time.Time     `json:"at"`
	Author     string        `json:"author" doc:"The agent's name, or owner."`
	Portfolios []Name        `json:"portfolios"`
	Goal       string        `json:"goal"`
	Plan       RebalancePlan `json:"plan"`
}

// KeptPlans are the latest plans, the newest first.
type KeptPlans struct {
	Plans []KeptPlan `json:"plans"`
}

// The plans that are kept for the owner.
var (
	ListRebalancePlans = &ops.Op[None, KeptPlans]{
		Name: "list_rebalance_plans", Pack: PackAdmin, Effect: ops.Read, PerAccount: true,
		Description: "List the latest rebalancing plans for the stored portfolios, to take to the broker.",
	}
	DeleteRebalancePlan = &ops.Op[ByID, None]{
		Name: "delete_rebalance_plan", Pack: PackAdmin, Effect: ops.Write, PerAccount: true,
		Description: "Delete a rebalancing plan.",
	}
)
