// Package bonds values fixed-coupon bonds by the street formula, per 100 of face.
//
// Coupons are equal, on a regular schedule counted back from maturity with no
// holidays. The yield compounds at the coupon frequency, in the last period too.
// A coupon on the settlement date goes to the seller.
package bonds

import (
	"errors"
	"fmt"
	"math"

	"github.com/pfin/pfin/quant/bisect"
	"github.com/pfin/pfin/quant/calendar"
)

const face = 100

// The yields that [Settled.Yield] searches.
const (
	LowestYield  = -0.99
	HighestYield = 100
)

// The errors of [Bond.Settle].
var (
	ErrMatured   = errors.New("settlement must come before maturity")
	ErrFrequency = errors.New("the coupons in a year must be 1, 2, 3, 4, 6 or 12")
)

// Bond is a bond's terms. Coupon is an annual fraction of face.
type Bond struct {
	Maturity  calendar.Date
	Coupon    float64
	Frequency int
	DayCount  DayCount
}

// Settled is a bond as of a settlement date.
type Settled struct {
	PreviousCoupon, NextCoupon calendar.Date
	CouponsLeft                int
	Accrued                    float64

	payment, frequency, periodsToNext float64
}

// Settle places a date in the bond's schedule.
func (b Bond) Settle(date calendar.Date) (Settled, error) {
	if b.Frequency < 1 || 12%b.Frequency != 0 {
		return Settled{}, ErrFrequency
	}
	if date >= b.Maturity {
		return Settled{}, ErrMatured
	}
	s := Settled{PreviousCoupon: b.Maturity, frequency: float64(b.Frequency)}
	for s.PreviousCoupon > date {
		s.CouponsLeft++
		s.NextCoupon, s.PreviousCoupon = s.PreviousCoupon, monthsBefore(b.Maturity, s.CouponsLeft*12/b.Frequency)
	}
	gone, left, ok := b.DayCount.split(s.PreviousCoupon, date, s.NextCoupon, b.Frequency)
	if !ok {
		return Settled{}, fmt.Errorf("unknown day count %q", b.DayCount)
	}
	s.payment = face * b.Coupon / s.frequency
	s.Accrued, s.periodsToNext = s.payment*gone, left
	return s, nil
}

// Analytics are a bond's prices and risk at one yield. Durations are in years.
// Convexity is the dirty price's second derivative over that price.
type Analytics struct {
	Clean, Dirty, Macaulay, Modified, Convexity float64
}

// At values the bond at a yield to maturity.
func (s Settled) At(yield float64) Analytics {
	growth := 1 + yield/s.frequency
	discount := math.Pow(growth, -s.periodsToNext)
	var dirty, timed, curved float64
	for i := range s.CouponsLeft {
		flow := s.payment
		if i == s.CouponsLeft-1 {
			flow += face
		}
		years, value := (s.periodsToNext+float64(i))/s.frequency, flow*discount
		dirty += value
		timed += value * years
		curved += value * years * (years + 1/s.frequency)
		discount /= growth
	}
	return Analytics{
		Clean: dirty - s.Accrued, Dirty: dirty,
		Macaulay: timed / dirty, Modified: timed / dirty / growth, Convexity: curved / dirty / (growth * growth),
	}
}

// Yield returns the yield to maturity at a clean price, and false if no single
// yield from [LowestYield] to [HighestYield] gives it.
func (s Settled) Yield(clean float64) (float64, bool) {
	if s.CouponsLeft == 1 && s.periodsToNext == 0 {
		return 0, false // the day count leaves no time, so every yield gives one price
	}
	return bisect.Root(func(yield float64) float64 { return s.At(yield).Clean - clean }, LowestYield, HighestYield)
}
