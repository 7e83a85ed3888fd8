package portfolio

import (
	"math"

	"github.com/shopspring/decimal"
)

// cents rounds twice, so that a price which a split has divided gives the value that it gave before.
func cents(amount num) num { return amount.RoundHAZ(places).RoundHAZ(2) }

// portion returns the share of an amount that part is of whole, in cents.
func portion(amount, part, whole num) num {
	if part.Equal(whole) {
		return amount
	}
	if share, _, ok := mulDiv(amount, part, whole); ok {
		return share.RoundHAZ(2)
	}
	return divide(amount.Mul(part), whole).RoundHAZ(2)
}

// withSign returns the size of a number, with the sign of another.
func withSign(n, like num) num {
	if like.IsNeg() {
		return n.Abs().Neg()
	}
	return n.Abs()
}

// apart returns the factor, at least 1, by which two positive numbers differ.
func apart(a, b float64) float64 { return max(a/b, b/a) }

// UnitPrice returns price, unless worth shows that it is not per unit: a bond's is per 100.
func UnitPrice(quantity, price, worth decimal.Decimal) decimal.Decimal {
	if worth.IsZero() || quantity.IsZero() || comesTo(quantity.Mul(price).InexactFloat64(), worth.InexactFloat64()) {
		return price
	}
	return worth.DivRound(quantity, places)
}

// comesTo reports whether quantity times price is a stated worth, but for rounding and unlisted charges.
func comesTo(product, worth float64) bool { return math.Abs(product-worth) <= math.Abs(worth)/10+0.01 }
