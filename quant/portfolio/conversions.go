package portfolio

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/shopspring/decimal"
	"github.com/woodsbury/decimal128"
)

const (
	// mostDigits bounds the whole part of a number that is given, and numPlaces the rest.
	mostDigits = 30
	numPlaces  = 19
)

// digitsOf returns a number of billionths as digits and their power of ten: cents, if it can.
func digitsOf(billionths int64) (digits int64, exponent int32) {
	const inCent = billion / 100
	if billionths%inCent == 0 {
		return billionths / inCent, -2
	}
	digits, exponent = billionths, -places
	for digits%10 == 0 {
		digits /= 10
		exponent++
	}
	return digits, exponent
}

// wideDigits returns a number's digits, as 128 bits without a sign, and their power of ten.
func wideDigits(d decimal128.Decimal) (high, low uint64, exponent int32) {
	var buffer, digits [16]byte
	_, _, significant, exponent := d.Decompose(buffer[:])
	copy(digits[len(digits)-len(significant):], significant)
	return binary.BigEndian.Uint64(digits[:8]), binary.BigEndian.Uint64(digits[8:]), exponent
}

// asBillionths reports false if digits times a power of ten are too many billionths, or are written with more places.
func asBillionths(digits int64, exponent int32) (n num, ok bool) {
	shift := int(exponent) + places
	if shift < 0 || shift >= len(powersOfTen) {
		return zero, digits == 0
	}
	if max(digits, -digits) > mostBillionths/powersOfTen[shift] {
		return zero, false
	}
	return num{billionths: digits * powersOfTen[shift]}, true
}

func (a num) widened() decimal128.Decimal {
	if a.wide != nil {
		return *a.wide
	}
	digits, exponent := digitsOf(a.billionths)
	return decimal128.New(digits, int(exponent))
}

// narrowed uses billionths for every number that they can hold.
func narrowed(d decimal128.Decimal) num {
	if rounded := d.Round(places, decimal128.ToZero); rounded.Equal(d) {
		high, low, exponent := wideDigits(rounded)
		n, ok := asBillionths(int64(d.Sign())*int64(low), exponent)
		if ok && high == 0 && low <= math.MaxInt64 {
			return n
		}
	}
	return num{wide: new(d)}
}

// toNum converts a number that is not [tooLarge].
func toNum(d decimal.Decimal) num {
	if isZero(d) {
		return zero
	}
	digits := d.NumDigits()
	if digits+int(d.Exponent()) < -numPlaces {
		return zero
	}
	if digits > 18 || d.Exponent() < -numPlaces {
		return narrowed(decimal128.MustParse(d.Round(numPlaces).String()))
	}
	if n, ok := asBillionths(d.CoefficientInt64(), d.Exponent()); ok {
		return n
	}
	return narrowed(decimal128.New(d.CoefficientInt64(), int(d.Exponent())))
}

// isZero is quick for a field that was never set, as most of an entry's are.
func isZero(d decimal.Decimal) bool { return d == (decimal.Decimal{}) || d.IsZero() }

func tooLarge(d *decimal.Decimal) bool {
	return !isZero(*d) && wholeDigits(d) > mostDigits
}

// worthTooLarge reports a product that [num] could not hold to the cent.
func worthTooLarge(quantity, price *decimal.Decimal) bool {
	if isZero(*quantity) || isZero(*price) {
		return false
	}
	return wholeDigits(quantity)+wholeDigits(price) > mostDigits
}

func wholeDigits(d *decimal.Decimal) int { return d.NumDigits() + int(d.Exponent()) }

func toDecimal(n num) decimal.Decimal {
	if n.IsZero() {
		return decimal.Zero
	}
	if n.wide == nil {
		return decimal.New(digitsOf(n.billionths))
	}
	high, low, exponent := wideDigits(*n.wide)
	if high != 0 || low > math.MaxInt64 {
		return decimal.RequireFromString(n.wide.String())
	}
	return decimal.New(int64(n.Sign())*int64(low), exponent)
}

func toFloat(n num) float64 {
	if n.wide == nil {
		digits, exponent := digitsOf(n.billionths)
		return float64(digits) / float64(powersOfTen[-exponent])
	}
	high, low, exponent := wideDigits(*n.wide)
	return float64(n.Sign()) * (float64(high)*(1<<64) + float64(low)) / math.Pow10(-int(exponent))
}

// fromFloat keeps 14 digits of a price or a rate, which drops the noise of binary arithmetic. What is no price gives zero.
func fromFloat(value float64) num {
	if !(value > 0 && value < 1e30) {
		return zero
	}
	decimals := min(numPlaces, max(1, 13-int(math.Floor(math.Log10(value)))))
	return narrowed(decimal128.MustParse(strconv.FormatFloat(value, 'f', decimals, 64)).Canonical())
}
