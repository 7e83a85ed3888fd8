package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/valuation"
)

// CompanyMultiple is a ratio, and the company's figure that it multiplies.
type CompanyMultiple struct {
	Kind     valuation.Multiple `json:"kind" enum:"ev_ebitda,ev_ebit,ev_sales,pe,pb"`
	Multiple float64            `json:"multiple"`
	Metric   float64            `json:"metric" doc:"Company total."`
}

// CompanyFigures are a forecast, multiples or both, in one unit of money.
type CompanyFigures struct {
	CashFlows      []float64         `json:"cash_flows,omitempty" max:"100" doc:"Unlevered, yearly."`
	DiscountRate   *float64          `json:"discount_rate,omitempty"`
	TerminalGrowth *float64          `json:"terminal_growth,omitempty"`
	MidYear        bool              `json:"mid_year,omitempty"`
	Multiples      []CompanyMultiple `json:"multiples,omitempty" max:"20"`
	NetDebt        float64           `json:"net_debt"`
	Shares         float64           `json:"shares"`
}

// CompanyWorth is a company's value by one method.
type CompanyWorth struct {
	Enterprise Money   `json:"enterprise_value"`
	Equity     Money   `json:"equity_value"`
	PerShare   float64 `json:"per_share"`
}

// CompanySensitivity is the value at other rates.
type CompanySensitivity struct {
	DiscountRate   float64 `json:"discount_rate"`
	TerminalGrowth float64 `json:"terminal_growth"`
	PerShare       float64 `json:"per_share"`
}

// CompanyDCF is the value of discounted cash flows.
type CompanyDCF struct {
	CompanyWorth
	Terminal    Money                `json:"terminal_present_value"`
	Sensitivity []CompanySensitivity `json:"sensitivity" doc:"A grid of five rates by five, less cells where growth reaches the discount rate."`
}

// CompanyComparable is the value at one multiple.
type CompanyComparable struct {
	Kind valuation.Multiple `json:"kind"`
	CompanyWorth
}

// CompanyValues are a company's values by each method.
type CompanyValues struct {
	DCF       *CompanyDCF         `json:"dcf,omitempty"`
	Multiples []CompanyComparable `json:"multiples,omitempty"`
	Caveats
}

// CompanyValuation values a company.
var CompanyValuation = &ops.Op[CompanyFigures, CompanyValues]{
	Name: "company_valuation", Pack: PackValuation, Effect: ops.Compute,
	Description: "Estimate what a share is worth, by discounted cash flow with a sensitivity grid, by multiples, or both.",
}
