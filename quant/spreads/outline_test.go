package spreads_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/options"
	"github.com/pfin/pfin/quant/spreads"
)

func TestOutlineAgreesWithAScan(t *testing.T) {
	leg := rapid.Custom(func(t *rapid.T) spreads.Leg {
		return spreads.Leg{
			Type:     rapid.SampledFrom([]options.Type{options.Call, options.Put, spreads.Stock}).Draw(t, "type"),
			Quantity: float64(rapid.IntRange(-3, 3).Draw(t, "quantity")), Price: float64(rapid.IntRange(0, 20).Draw(t, "price")),
			Strike: float64(rapid.IntRange(80, 120).Draw(t, "strike")), Years: rapid.SampledFrom([]float64{0.1, 0.5}).Draw(t, "years"), Vol: 0.3,
		}
	})
	testenv.Property(t, func(t *rapid.T) {
		p := spreads.Position{Spot: 100, Rate: 0.03, Legs: rapid.SliceOfN(leg, 1, 5).Draw(t, "legs")}
		outline := p.Outline()
		for _, spot := range outline.BreakEvens {
			if profit := p.Profit(spot); math.Abs(profit) > 1e-8 {
				t.Errorf("the profit at the break-even %v is %v", spot, profit)
			}
		}
		for spot := 0.0; spot < 400; spot++ {
			profit := p.Profit(spot)
			if profit > outline.Highest+1e-8 || profit < outline.Lowest-1e-8 {
				t.Fatalf("the profit at %v is %v, outside %+v", spot, profit, outline)
			}
			within := func(breakEven float64) bool { return spot <= breakEven && breakEven <= spot+1 }
			if profit*p.Profit(spot+1) < -1e-8 && !slices.ContainsFunc(outline.BreakEvens, within) {
				t.Fatalf("a break-even after %v is missing from %v", spot, outline.BreakEvens)
			}
		}
	})
}
