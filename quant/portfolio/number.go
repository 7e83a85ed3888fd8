package portfolio

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/woodsbury/decimal128"
)

// num is the replay's number, which is exact to 34 digits. Nearly every amount, price and quantity is a whole
// number of billionths, and is reckoned as one, several times faster. Whatever is not goes through decimal128.
type num struct {
	billionths int64
	// wide is set instead, if the number is too large or too fine.
	wide *decimal128.Decimal
}

const (
	// places is the precision of a derived price or number of shares, and of billionths.
	places  = 9
	billion = 1_000_000_000
	// mostBillionths leaves room for the sum of two.
	mostBillionths = math.MaxInt64 / 2
)

var zero, one = num{}, num{billionths: billion}

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

func fits(billionths int64) bool {
	return -mostBillionths <= billionths && billionths <= mostBillionths
}

func (a num) Add(b num) num {
	if sum := a.billionths + b.billionths; a.wide == nil && b.wide == nil && fits(sum) {
		return num{billionths: sum}
	}
	return narrowed(a.widened().Add(b.widened()))
}

func (a num) Sub(b num) num { return a.Add(b.Neg()) }

func (a num) Mul(b num) num {
	if product, remainder, ok := mulDiv(a, b, one); ok && remainder == 0 {
		return product
	}
	return narrowed(a.widened().Mul(b.widened()))
}

// divide gives zero for a zero divisor.
func divide(a, b num) num {
	if b.IsZero() {
		return zero
	}
	return narrowed(a.widened().Quo(b.widened()))
}

// mulDiv returns a times b over c, cut to billionths. It reports false unless all three and the result fit in those.
func mulDiv(a, b, c num) (result num, remainder uint64, ok bool) {
	if a.wide != nil || b.wide != nil || c.wide != nil {
		return zero, 0, false
	}
	size := func(n num) uint64 { return uint64(max(n.billionths, -n.billionths)) }
	high, low := bits.Mul64(size(a), size(b))
	if high >= size(c) {
		return zero, 0, false
	}
	quotient, remainder := bits.Div64(high, low, size(c))
	result.billionths = int64(quotient)
	if a.billionths^b.billionths^c.billionths < 0 {
		result.billionths = -result.billionths
	}
	return result, remainder, quotient <= mostBillionths
}

func (a num) Neg() num {
	if a.wide != nil {
		return num{wide: new(a.wide.Neg())}
	}
	return num{billionths: -a.billionths}
}

func (a num) Abs() num {
	if a.IsNeg() {
		return a.Neg()
	}
	return a
}

// RoundHAZ rounds a half away from zero.
func (a num) RoundHAZ(decimals int) num {
	if a.wide == nil && decimals >= places {
		return a
	}
	if a.wide == nil && decimals >= 0 {
		unit := powersOfTen[places-decimals]
		rounded := (a.billionths + int64(a.Sign())*unit/2) / unit * unit
		if fits(rounded) {
			return num{billionths: rounded}
		}
	}
	return narrowed(a.widened().Round(decimals, decimal128.ToNearestAway))
}

func (a num) Trunc(decimals int) num {
	return narrowed(a.widened().Round(decimals, decimal128.ToZero))
}

func (a num) Floor() num { return narrowed(a.widened().Floor(0)) }

func (a num) Sign() int {
	if a.wide != nil {
		return a.wide.Sign()
	}
	return cmp.Compare(a.billionths, 0)
}

func (a num) compare(b num) int {
	if a.wide == nil && b.wide == nil {
		return cmp.Compare(a.billionths, b.billionths)
	}
	return decimal128.Compare(a.widened(), b.widened())
}

func (a num) IsZero() bool { return a == zero }
func (a num) IsNeg() bool  { return a.Sign() < 0 }
func (a num) IsPos() bool  { return a.Sign() > 0 }

func (a num) Equal(b num) bool              { return a.compare(b) == 0 }
func (a num) LessThan(b num) bool           { return a.compare(b) < 0 }
func (a num) LessThanOrEqual(b num) bool    { return a.compare(b) <= 0 }
func (a num) GreaterThan(b num) bool        { return a.compare(b) > 0 }
func (a num) GreaterThanOrEqual(b num) bool { return a.compare(b) >= 0 }

func (a num) String() string                    { return toDecimal(a).String() }
func (a num) StringFixed(decimals int32) string { return toDecimal(a).StringFixed(decimals) }
