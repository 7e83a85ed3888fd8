package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/chain"
)

// ChainContract is one row of an option chain.
type ChainContract struct {
	OptionStrike
	OptionExpiry
	Vol          float64 `json:"vol"`
	OpenInterest float64 `json:"open_interest"`
}

// ChainOpenInterest is the open options on one underlying.
type ChainOpenInterest struct {
	OptionMarket
	OptionAsOf
	OptionMultiplier
	Contracts  []ChainContract `json:"contracts" handle:"true" min:"1" max:"5000"`
	ShortCalls bool            `json:"dealers_short_calls,omitempty" doc:"Default: long calls, short puts."`
}

// ChainExposure is the dealers' assumed exposure, in money.
type ChainExposure struct {
	Gamma float64 `json:"gamma" doc:"Delta gained for a 1% rise."`
	Delta float64 `json:"delta"`
	Vanna float64 `json:"vanna" doc:"Delta gained for one point of volatility."`
}

// ChainLevel is the exposure at a strike.
type ChainLevel struct {
	Strike float64 `json:"strike"`
	ChainExposure
}

// ChainStructure is where a chain's exposure lies.
type ChainStructure struct {
	Total     ChainExposure `json:"total"`
	GammaFlip *float64      `json:"gamma_flip,omitempty" doc:"The nearest price, within 25%, at which total gamma changes sign."`
	CallWall  *float64      `json:"call_wall,omitempty" doc:"The strike with the most call gamma."`
	PutWall   *float64      `json:"put_wall,omitempty"`
	MaxPain   float64       `json:"max_pain" doc:"Where the first expiry would pay its holders least."`
	Strikes   []ChainLevel  `json:"strikes"`
	Caveats
}

// ChainExposures estimates dealers' exposure from open interest.
var ChainExposures = &ops.Op[ChainOpenInterest, ChainStructure]{
	Name: "chain_exposures", Pack: PackStructure, Effect: ops.Compute,
	Description: "See where dealers may hedge, from open interest: gamma, delta and vanna by strike, gamma flip, walls and max pain.",
}

// ChainTrade is one print.
type ChainTrade struct {
	OptionStrike
	Price        float64  `json:"price"`
	Size         float64  `json:"size"`
	Bid          *float64 `json:"bid,omitempty"`
	Ask          *float64 `json:"ask,omitempty"`
	OpenInterest *float64 `json:"open_interest,omitempty"`
}

// ChainTrades are the prints on one underlying.
type ChainTrades struct {
	OptionMultiplier
	Trades []ChainTrade `json:"trades" handle:"true" min:"1" max:"5000"`
}

// ChainTally adds up the trades in calls or in puts.
type ChainTally struct {
	Volume  float64 `json:"volume"`
	Premium Money   `json:"premium"`
	Bought  Money   `json:"bought" doc:"Premium traded above the middle of the quote."`
	Sold    Money   `json:"sold"`
}

// ChainPrint is a notable trade.
type ChainPrint struct {
	Index int `json:"index" doc:"Its place in trades, from 0."`
	OptionStrike
	Side    chain.Side `json:"side" enum:"bought,sold,unknown"`
	Premium Money      `json:"premium"`
}

// ChainLean is which way trading leans.
type ChainLean struct {
	Calls          ChainTally   `json:"calls"`
	Puts           ChainTally   `json:"puts"`
	NetBullish     Money        `json:"net_bullish_premium" doc:"Calls bought and puts sold, less the reverse."`
	PutCallVolume  *float64     `json:"put_call_volume,omitempty"`
	PutCallPremium *float64     `json:"put_call_premium,omitempty"`
	Largest        []ChainPrint `json:"largest" doc:"Up to ten, by premium."`
	Unusual        []ChainPrint `json:"unusual,omitempty" doc:"The ten largest whose size exceeds the open interest."`
	Caveats
}

// ChainFlow summarises option trades.
var ChainFlow = &ops.Op[ChainTrades, ChainLean]{
	Name: "chain_flow", Pack: PackStructure, Effect: ops.Compute,
	Description: "See which way option trades lean: premium bought and sold, put-call ratios, large and unusual prints. For open interest use chain_exposures.",
}
