package portfolio

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/woodsbury/decimal128"
)

// anyNumber is often at the edge of what billionths hold, or half-way between two cents.
func anyNumber(random *rand.Rand) decimal.Decimal {
	digits, exponent := random.Int64N(powersOfTen[random.IntN(19)]), int32(random.IntN(16)-13)
	switch random.IntN(8) {
	case 0:
		digits, exponent = mostBillionths-2+random.Int64N(5), -places
	case 1:
		digits, exponent = 5*random.Int64N(1000), -3
	}
	return decimal.New(digits*(1-2*random.Int64N(2)), exponent)
}

func TestBillionthsReckonAsDecimal128Does(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		first, second, third := anyNumber(random), anyNumber(random), anyNumber(random)
		a, b, c := toNum(first), toNum(second), toNum(third)
		x, y, z := decimal128.MustParse(first.String()), decimal128.MustParse(second.String()), decimal128.MustParse(third.String())
		check := func(what string, got num, want decimal128.Decimal) {
			if !decimal128.MustParse(got.String()).Equal(want) || got.Sign() != want.Sign() || got.IsZero() != want.IsZero() {
				t.Fatalf("the %s of %s, %s and %s is %s, want %s", what, first, second, third, got, want)
			}
		}
		check("sum", a.Add(b), x.Add(y))
		check("difference", a.Sub(b), x.Sub(y))
		check("difference from itself", a.Sub(a), x.Sub(x))
		check("product", a.Mul(b), x.Mul(y))
		check("size", a.Abs(), decimal128.Abs(x))
		check("floor", a.Floor(), x.Floor(0))
		for _, decimals := range []int{0, 2, places, 12} {
			check("rounding", a.RoundHAZ(decimals), x.Round(decimals, decimal128.ToNearestAway))
		}
		if !c.IsZero() && !b.Equal(c) {
			check("quotient", divide(a, c), x.Quo(z))
			check("portion", portion(a, b, c), x.Mul(y).Quo(z).Round(2, decimal128.ToNearestAway))
		}
		if a.compare(b) != first.Cmp(second) {
			t.Fatalf("%s and %s are out of order", first, second)
		}
		if want := first.InexactFloat64(); math.Abs(toFloat(a)-want) > 1e-15*math.Abs(want) {
			t.Fatalf("%s is %v as a float", first, toFloat(a))
		}
	}
}
