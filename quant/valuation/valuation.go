// Package valuation values a company from its cash flows or by multiples.
package valuation

import "math"

// Forecast is a company's free cash flows to all investors, one for each coming
// year. After the last they grow for ever. Rates compound once a year.
type Forecast struct {
	CashFlows                    []float64
	DiscountRate, TerminalGrowth float64
	// MidYear has cash arrive in the middle of each year, the terminal years' too.
	MidYear bool
}

// Discount returns the present values of the forecast years and of all later
// ones. Their sum is the enterprise value. It reports false if there is no
// forecast, or growth is not below the discount rate.
func (f Forecast) Discount() (forecast, terminal float64, ok bool) {
	// Rates that differ only by rounding would give an absurd value.
	if len(f.CashFlows) == 0 || f.DiscountRate-f.TerminalGrowth < 1e-9 {
		return 0, 0, false
	}
	discount, last := 1.0, 0.0
	if f.MidYear {
		discount = math.Sqrt(1 + f.DiscountRate)
	}
	for _, flow := range f.CashFlows {
		discount /= 1 + f.DiscountRate
		last = flow * discount
		forecast += last
	}
	return forecast, last * (1 + f.TerminalGrowth) / (f.DiscountRate - f.TerminalGrowth), true
}

// Multiple is a ratio at which comparable companies trade.
type Multiple string

// The multiples. The first three price the enterprise, and the others its equity.
const (
	EVToEBITDA      Multiple = "ev_ebitda"
	EVToEBIT        Multiple = "ev_ebit"
	EVToSales       Multiple = "ev_sales"
	PriceToEarnings Multiple = "pe"
	PriceToBook     Multiple = "pb"
)

// Enterprise returns the enterprise value at a ratio of the company's total metric.
func (m Multiple) Enterprise(ratio, metric, netDebt float64) float64 {
	if m == PriceToEarnings || m == PriceToBook {
		return ratio*metric + netDebt
	}
	return ratio * metric
}
