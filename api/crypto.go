package api

import "github.com/pfin/pfin/ops"

// CryptoFundingRates are a perpetual's funding rates, and a position in it.
type CryptoFundingRates struct {
	Rates         []float64 `json:"rates" min:"1" doc:"One for each interval; 0.0001 is 0.01%."`
	IntervalHours float64   `json:"interval_hours,omitempty" min:"1" max:"24" doc:"Default 8."`
	Notional      *float64  `json:"notional,omitempty" doc:"The position's value. Negative is short."`
}

// CryptoFunding is what funding costs.
type CryptoFunding struct {
	MeanRate       float64 `json:"mean_rate"`
	TotalRate      float64 `json:"total_rate"`
	Annualized     float64 `json:"annualized" doc:"Simple."`
	Compounded     float64 `json:"annualized_compounded"`
	PositiveShare  float64 `json:"positive_share" doc:"The share of intervals in which longs paid."`
	Received       *Money  `json:"received,omitempty" doc:"Over all the intervals. Negative if paid."`
	ReceivedPerDay *Money  `json:"received_per_day,omitempty"`
	Caveats
}

// CryptoPerpetualFunding annualises funding rates.
var CryptoPerpetualFunding = &ops.Op[CryptoFundingRates, CryptoFunding]{
	Name: "crypto_perpetual_funding", Pack: PackCrypto, Effect: ops.Compute,
	Description: "Annualise a perpetual swap's funding rates, and get what a position pays or receives. For a dated future use crypto_futures_basis.",
}

// CryptoFuture is a dated future and its underlying.
type CryptoFuture struct {
	Spot   float64 `json:"spot"`
	Future float64 `json:"future" doc:"Its price."`
	OptionTerm
	Rate *float64 `json:"rate,omitempty" doc:"Cost of financing; 0.05 is 5%."`
}

// CryptoBasis is a future's premium over spot.
type CryptoBasis struct {
	Basis         float64  `json:"basis"`
	BasisFraction float64  `json:"basis_fraction"`
	Annualized    float64  `json:"annualized" doc:"Simple."`
	ImpliedRate   float64  `json:"implied_rate" doc:"Continuous."`
	Structure     string   `json:"structure" enum:"backwardation,flat,contango"`
	FairValue     *float64 `json:"fair_value,omitempty" doc:"Spot grown at rate."`
	ExcessCarry   *float64 `json:"excess_carry,omitempty" doc:"implied_rate less rate."`
	Years         float64  `json:"years"`
	Caveats
}

// CryptoFuturesBasis annualises a future's basis.
var CryptoFuturesBasis = &ops.Op[CryptoFuture, CryptoBasis]{
	Name: "crypto_futures_basis", Pack: PackCrypto, Effect: ops.Compute,
	Description: "Annualise a dated future's premium over spot. Choose it to weigh a cash-and-carry trade.",
}
