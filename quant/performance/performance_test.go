package performance

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/calendar"
)

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}

// yearly spaces amounts 365 days apart, which makes them a polynomial in 1+r.
func yearly(amounts ...float64) (flows []Flow) {
	for i, amount := range amounts {
		flows = append(flows, Flow{calendar.NewDate(2000, 1, 1).AddDays(365 * i), amount})
	}
	return flows
}

func TestXIRRFindsEveryPlantedRoot(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		amounts, want := []float64{-1000}, []float64{}
		for _, tenths := range rapid.SliceOfNDistinct(rapid.IntRange(-9, 30), 1, 4, rapid.ID).Draw(t, "roots") {
			rate := float64(tenths) / 10
			want, amounts = append(want, rate), append(amounts, 0)
			for i := len(amounts) - 1; i > 0; i-- {
				amounts[i] -= (1 + rate) * amounts[i-1]
			}
		}
		slices.Sort(want)
		if got, err := XIRR(t.Context(), yearly(amounts...)); err != nil || !near(got, want, 1e-8) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestXIRRHardCases(t *testing.T) {
	for name, c := range map[string]struct {
		flows []Flow
		roots []float64
		err   error
	}{
		"touching":      {flows: yearly(-100, 220, -121), roots: []float64{0.1}},
		"touching at 0": {flows: yearly(-100, 200, -100), roots: []float64{0}},
		"close":         {flows: yearly(-1, 2.2001, -1.21011), roots: []float64{0.1, 0.1001}},
		"centuries":     {flows: yearly(slices.Concat([]float64{-1}, make([]float64, 299), []float64{math.Pow(1.05, 300)})...), roots: []float64{0.05}},
		"near miss":     {flows: yearly(-100, 220, -121.0001), err: ErrNoRoot},
		"all zero":      {flows: yearly(0, 0), err: ErrOneDirection},
		"netted away":   {flows: slices.Concat(yearly(0.1, -5), yearly(0.2), yearly(-0.3)), err: ErrOneDirection},
	} {
		if got, err := XIRR(t.Context(), c.flows); !errors.Is(err, c.err) || !near(got, c.roots, 1e-8) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := XIRR(stopped, yearly(-1, 2)); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}

func TestSteadyGrowthHasNoRatios(t *testing.T) {
	s := Summarize(Returns([]float64{100, 110, 121, 133.1}), 1, 0)
	if !near([]float64{s.CAGR, s.Volatility, s.MaxDrawdown}, []float64{0.1, 0, 0}, 1e-12) {
		t.Errorf("got %+v", s)
	}
	for _, undefined := range []float64{s.Sharpe, s.Sortino, s.Calmar, s.Skew} {
		if !math.IsNaN(undefined) {
			t.Errorf("got %+v", s)
		}
	}
}

func TestCompareRecoversAlphaAndBeta(t *testing.T) {
	// Each return is 0.01 + 0.002 + 2*(benchmark - 0.01).
	r := Compare([]float64{0.032, -0.028, 0.092}, []float64{0.02, -0.01, 0.05}, 12, 0.12)
	tracking := 0.03 * math.Sqrt(12)
	if !near([]float64{r.Alpha, r.Beta, r.Correlation, r.TrackingError, r.InformationRatio}, []float64{0.024, 2, 1, tracking, 0.144 / tracking}, 1e-12) {
		t.Errorf("got %+v", r)
	}
}

func TestThePapersDeflatedSharpe(t *testing.T) {
	estimate := Estimate{Sharpe: 2.5 / math.Sqrt(250), Observations: 1250, Skew: -3, Kurtosis: 10}
	if got := estimate.Deflated(100, 0.5/250); !near([]float64{got}, []float64{0.9004}, 5e-5) {
		t.Errorf("got %v", got)
	}
}
