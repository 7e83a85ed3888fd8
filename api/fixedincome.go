package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/bonds"
	"github.com/pfin/pfin/quant/calendar"
)

// BondTerms is a fixed-coupon bond with a yield, a price or both.
type BondTerms struct {
	Settle    calendar.Date  `json:"settle"`
	Maturity  calendar.Date  `json:"maturity"`
	Coupon    float64        `json:"coupon" doc:"Annual; 0.05 is 5%."`
	Frequency int            `json:"frequency" doc:"Coupons a year."`
	DayCount  bonds.DayCount `json:"day_count" enum:"30/360 US,30E/360,ACT/ACT ICMA,ACT/365F,ACT/360"`
	YTM       *float64       `json:"ytm,omitempty"`
	Quote     *float64       `json:"quote,omitempty" doc:"Clean price per 100."`
}

// BondFigures are a bond's prices per 100 of face, and its risk, all at ytm.
type BondFigures struct {
	YTM         float64       `json:"ytm" doc:"As given, or else ytm_at_quote."`
	YTMAtQuote  *float64      `json:"ytm_at_quote,omitempty"`
	Clean       float64       `json:"clean"`
	Accrued     float64       `json:"accrued"`
	Dirty       float64       `json:"dirty"`
	Macaulay    float64       `json:"macaulay" doc:"In years."`
	Modified    float64       `json:"modified"`
	Convexity   float64       `json:"convexity" doc:"In years squared, not divided by 100."`
	DV01        float64       `json:"dv01" doc:"The price lost for one basis point more of yield."`
	PrevCoupon  calendar.Date `json:"prev_coupon"`
	NextCoupon  calendar.Date `json:"next_coupon"`
	CouponsLeft int           `json:"coupons_left"`
	Caveats
}

// BondAnalytics values a bond.
var BondAnalytics = &ops.Op[BondTerms, BondFigures]{
	Name: "bond_analytics", Pack: PackFixedIncome, Effect: ops.Compute,
	Description: "Price a fixed-coupon or zero bond from ytm, or find its yield from quote, with accrued interest, duration and convexity.",
}
