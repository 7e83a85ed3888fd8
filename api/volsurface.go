package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/options"
)

// VolPoint is a place on a surface.
type VolPoint struct {
	OptionExpiry
	Strike float64 `json:"strike"`
}

// VolQuote is a volatility, or a price that implies one.
type VolQuote struct {
	VolPoint
	Vol   *float64     `json:"vol,omitempty" doc:"Or price with type."`
	Price *float64     `json:"price,omitempty"`
	Type  options.Type `json:"type,omitempty" enum:"call,put"`
}

// VolQuotes are the quotes of one underlying.
type VolQuotes struct {
	OptionMarket
	OptionAsOf
	Quotes []VolQuote `json:"quotes" handle:"true" min:"1" max:"5000"`
	At     []VolPoint `json:"at,omitempty" max:"50" doc:"Points to interpolate."`
}

// VolSmile summarises one expiry. A figure that its quotes do not reach is left out.
type VolSmile struct {
	Years        float64  `json:"years"`
	Forward      float64  `json:"forward"`
	Strikes      int      `json:"strikes"`
	ATMVol       *float64 `json:"atm_vol,omitempty" doc:"At the forward."`
	ForwardVol   *float64 `json:"forward_vol,omitempty" doc:"From the previous expiry that has an atm_vol."`
	RiskReversal *float64 `json:"risk_reversal_25,omitempty" doc:"The 25-delta call's volatility less the put's."`
	Butterfly    *float64 `json:"butterfly_25,omitempty" doc:"Their mean less atm_vol."`
}

// VolReading is a volatility read from a surface.
type VolReading struct {
	Years        float64 `json:"years"`
	Strike       float64 `json:"strike"`
	Vol          float64 `json:"vol"`
	Extrapolated bool    `json:"extrapolated,omitempty"`
}

// VolShape is a surface's term structure and skew.
type VolShape struct {
	Expiries []VolSmile   `json:"expiries"`
	At       []VolReading `json:"at,omitempty"`
	Caveats
}

// VolSurface builds a surface from quotes.
var VolSurface = &ops.Op[VolQuotes, VolShape]{
	Name: "vol_surface", Pack: PackVolatility, Effect: ops.Compute,
	Description: "Get term structure, skew and arbitrage warnings from many option quotes, or a vol between the quoted strikes and expiries.",
}
