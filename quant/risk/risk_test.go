package risk

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
)

var longOnly, unbounded = Bounds{0, 1}, Bounds{math.Inf(-1), math.Inf(1)}

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}

func TestTails(t *testing.T) {
	if got := Historical([]float64{5, 4, 3, 2, 1, 0, -1, -2, -3, -4, -5}, 0.9); !near([]float64{got.VaR, got.CVaR}, []float64{-4, -4.5}, 1e-12) {
		t.Errorf("historical: %+v", got)
	}
	period := Normal{0.001, 0.02}
	exact := period.Tail(0.95)
	if !near([]float64{exact.VaR, exact.CVaR}, []float64{0.001 - 0.02*1.6448536270, 0.001 - 0.02*2.0627128075}, 1e-10) {
		t.Errorf("normal: %+v", exact)
	}
	outcomes, err := period.Simulate(t.Context(), 1, 200_000, 7)
	if got := Historical(outcomes, 0.95); err != nil || !near([]float64{got.VaR, got.CVaR}, []float64{exact.VaR, exact.CVaR}, 3e-4) {
		t.Errorf("simulated: %+v, %v", got, err)
	}
	if got := Compound([]float64{0.1, -0.5, 1}, 2); !near(got, []float64{-0.45, 0}, 1e-15) {
		t.Errorf("compounded: %v", got)
	}
}

func TestClosedForms(t *testing.T) {
	ctx, c, excess := t.Context(), Covariance{{0.04, 0.006}, {0.006, 0.01}}, []float64{0.08, 0.03}
	const determinant = 0.04*0.01 - 0.006*0.006
	kelly := []float64{0.00062 / determinant, 0.00072 / determinant}
	expect := func(want ...float64) func([]float64, error) {
		return func(got []float64, err error) {
			t.Helper()
			if err != nil || !near(got, want, 1e-10) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	}
	expect(4.0/38, 34.0/38)(MinVariance(ctx, c, longOnly))
	expect(0.3, 0.7)(MinVariance(ctx, c, Bounds{0, 0.7}))
	expect(0.5, 0.5)(MinVariance(ctx, c, Bounds{0, 0.5}))
	expect(62.0/134, 72.0/134)(MaxSharpe(ctx, c, excess, longOnly))
	expect(14.0/38, 24.0/38)(MeanVariance(ctx, c, excess, 5, longOnly))
	expect(scaled(kelly, 0.5)...)(Kelly(ctx, c, excess, 0.5, unbounded))
	expect(1, 1)(Kelly(ctx, c, excess, 1, longOnly))
	expect(1.0/3, 2.0/3)(Parity(ctx, c))
	expect(0.2, 0.8)(HRP(c), nil)
}

func TestHRPSplitsBetweenClusters(t *testing.T) {
	// The pairs 0-2 and 1-3 have variances 0.95 and 3, so they get 3 parts and 0.95.
	got := HRP(Covariance{{1, 0, 0.9, 0}, {0, 4, 0, 2}, {0.9, 0, 1, 0}, {0, 2, 0, 4}})
	if want := scaled([]float64{3, 0.95, 3, 0.95}, 1/7.9); !near(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFailures(t *testing.T) {
	ctx, c := t.Context(), Covariance{{0.04, 0}, {0, 0.01}}
	stopped, stop := context.WithCancel(ctx)
	stop()
	expect := func(want error) func([]float64, error) {
		return func(got []float64, err error) {
			t.Helper()
			if got != nil || !errors.Is(err, want) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	}
	expect(ErrSingular)(MinVariance(ctx, Covariance{{1, 1}, {1, 1}}, longOnly))
	expect(ErrSingular)(Parity(ctx, Covariance{{1, -1}, {-1, 1}}))
	expect(ErrInfeasible)(MinVariance(ctx, c, Bounds{0, 0.4}))
	expect(ErrNoPremium)(MaxSharpe(ctx, c, []float64{-0.01, -0.02}, longOnly))
	expect(ErrNoPremium)(MaxSharpe(ctx, c, []float64{0, 0}, longOnly))
	expect(context.Canceled)(MinVariance(stopped, c, longOnly))
	expect(context.Canceled)(Normal{0, 1}.Simulate(stopped, 1, 10, 1))
}

func randomMarket(seed uint64, assets int) (c Covariance, excess []float64) {
	random, returns := rand.New(rand.NewPCG(seed, 0)), make([][]float64, assets)
	for range 3*assets + 5 {
		market := random.NormFloat64()
		for i := range returns {
			returns[i] = append(returns[i], 0.005*float64(1+i%3)*(float64(i%4-1)*market+random.NormFloat64()))
		}
	}
	for range assets {
		excess = append(excess, 0.01+0.1*random.Float64())
	}
	return SampleCovariance(returns, 252), excess
}

func TestNoTransferImprovesAnOptimum(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "assets")
		c, excess := randomMarket(rapid.Uint64().Draw(t, "seed"), n)
		bounds := Bounds{rapid.SampledFrom([]float64{-0.3, 0, 0.05}).Draw(t, "min"), float64(rapid.IntRange(1, 4).Draw(t, "max")) / float64(n)}
		check := func(merit func([]float64) float64) func([]float64, error) {
			return func(weights []float64, err error) {
				if err != nil || !near([]float64{sum(weights)}, []float64{1}, 1e-9) || slices.Min(weights) < bounds.Min || slices.Max(weights) > bounds.Max {
					t.Fatalf("weights %v: %v", weights, err)
				}
				for pair := range n * n {
					moved := slices.Clone(weights)
					moved[pair/n] += 1e-5
					moved[pair%n] -= 1e-5
					if moved[pair/n] <= bounds.Max && moved[pair%n] >= bounds.Min && merit(moved) > merit(weights)+1e-13 {
						t.Fatalf("%v beats %v", moved, weights)
					}
				}
			}
		}
		ctx := t.Context()
		check(func(w []float64) float64 { return -c.Variance(w) })(MinVariance(ctx, c, bounds))
		check(func(w []float64) float64 { return Dot(w, excess) - c.Variance(w) })(MeanVariance(ctx, c, excess, 2, bounds))
		check(func(w []float64) float64 { return Dot(w, excess) / math.Sqrt(c.Variance(w)) })(MaxSharpe(ctx, c, excess, bounds))
	})
}

func TestRiskParityEqualisesRisk(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 100).Draw(t, "assets")
		c, _ := randomMarket(rapid.Uint64().Draw(t, "seed"), n)
		weights, err := Parity(t.Context(), c)
		if err != nil || slices.Min(weights) <= 0 || !near(c.RiskShares(weights), slices.Repeat([]float64{1 / float64(n)}, n), 1e-10) {
			t.Fatalf("weights %v: %v", weights, err)
		}
	})
}
