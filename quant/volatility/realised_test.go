package volatility

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRollingEqualsEachWindowByItself(t *testing.T) {
	random, returns := rand.New(rand.NewPCG(1, 2)), make([]float64, 20_000)
	for i := range returns {
		returns[i] = 0.001 + 0.02*random.NormFloat64()
	}
	for _, window := range []int{5, 252, len(returns)} {
		vols := Rolling(returns, window, 252)
		if len(vols) != len(returns)-window+1 {
			t.Fatalf("%d windows of %d", len(vols), window)
		}
		for i, got := range vols {
			if want := CloseToClose(returns[i:i+window], 252); math.Abs(got-want) > 1e-9 {
				t.Fatalf("window %d at %d: %v, want %v", window, i, got, want)
			}
		}
	}
}
