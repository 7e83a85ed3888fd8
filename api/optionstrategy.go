package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/options"
	"github.com/pfin/pfin/quant/spreads"
)

// OptionMultiplier is how many units of the underlying one contract covers.
type OptionMultiplier struct {
	Multiplier *float64 `json:"multiplier,omitempty" doc:"Default 100."`
}

// OptionLeg is one part of a strategy.
type OptionLeg struct {
	Type     options.Type `json:"type" enum:"call,put,stock"`
	Quantity float64      `json:"quantity" doc:"Contracts, or shares of stock. Negative is short."`
	Strike   float64      `json:"strike,omitempty"`
	Price    *float64     `json:"price,omitempty" doc:"Per share. Default: the model's."`
	Vol      *float64     `json:"vol,omitempty"`
	OptionExpiry
}

// OptionPosition is legs on one underlying.
type OptionPosition struct {
	OptionMarket
	OptionTerm
	OptionMultiplier
	Vol  *float64    `json:"vol,omitempty"`
	Legs []OptionLeg `json:"legs" min:"1" max:"20" doc:"A leg may have its own vol and expiry."`
}

// OptionPayoff is the profit at one price of the underlying.
type OptionPayoff struct {
	Spot   float64 `json:"spot"`
	Profit Money   `json:"profit"`
}

// OptionAnalysis describes a whole position at its first expiry.
type OptionAnalysis struct {
	NetCost         Money                `json:"net_cost" doc:"Negative for a credit."`
	LegPrices       []float64            `json:"leg_prices"`
	BreakEvens      []float64            `json:"break_evens"`
	MaxProfit       *Money               `json:"max_profit,omitempty" doc:"Absent if unlimited."`
	MaxLoss         *Money               `json:"max_loss,omitempty" doc:"Positive for a loss. Absent if unlimited."`
	UnlimitedProfit bool                 `json:"unlimited_profit"`
	UnlimitedLoss   bool                 `json:"unlimited_loss"`
	ProbProfit      *float64             `json:"prob_profit,omitempty"`
	Greeks          *OptionSensitivities `json:"greeks,omitempty" doc:"Today's, for the whole position."`
	Payoff          []OptionPayoff       `json:"payoff"`
	Caveats
}

// OptionStrategyAnalyze analyses legs.
var OptionStrategyAnalyze = &ops.Op[OptionPosition, OptionAnalysis]{
	Name: "option_strategy_analyze", Pack: PackStrategy, Effect: ops.Compute,
	Description: "Weigh a spread or any option and stock legs on one underlying: cost, payoff, break-evens, best and worst case, odds and Greeks.",
}

// OptionOutlook narrows the list of strategies.
type OptionOutlook struct {
	Outlook spreads.Outlook `json:"outlook,omitempty" enum:"bullish,bearish,neutral,volatile"`
}

// OptionStrategy is a well-known position.
type OptionStrategy struct {
	Name    string          `json:"name"`
	Outlook spreads.Outlook `json:"outlook"`
	Summary string          `json:"summary"`
	Legs    []OptionLeg     `json:"legs"`
}

// OptionStrategies lists well-known positions.
type OptionStrategies struct {
	Strategies []OptionStrategy `json:"strategies"`
	Caveats
}

// OptionStrategyList lists the well-known strategies.
var OptionStrategyList = &ops.Op[OptionOutlook, OptionStrategies]{
	Name: "option_strategy_list", Pack: PackStrategy, Effect: ops.Compute,
	Description: "Pick an option strategy for a view. Each comes with example legs for option_strategy_analyze.",
}
