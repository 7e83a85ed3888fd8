package bonds_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/bonds"
	"github.com/pfin/pfin/quant/calendar"
)

func TestSchedulesAndAccrualAtMonthEnds(t *testing.T) {
	for _, c := range []struct {
		maturity, settle, previous, next string
		count                            bonds.DayCount
		days                             float64
	}{
		{"2030-02-28", "2024-03-15", "2024-02-29", "2024-08-31", bonds.Thirty360US, 15},
		{"2030-02-28", "2024-03-15", "2024-02-29", "2024-08-31", bonds.Thirty360European, 16},
		{"2030-02-28", "2024-02-29", "2024-02-29", "2024-08-31", bonds.Thirty360US, 0},
		{"2030-02-28", "2023-03-31", "2023-02-28", "2023-08-31", bonds.Thirty360US, 31},
		{"2030-08-30", "2023-03-01", "2023-02-28", "2023-08-30", bonds.Actual360, 1},
		{"2030-06-30", "2025-01-31", "2024-12-31", "2025-06-30", bonds.Thirty360US, 30},
		{"2030-07-15", "2025-01-31", "2025-01-15", "2025-07-15", bonds.Thirty360US, 16},
		{"2030-07-15", "2025-01-31", "2025-01-15", "2025-07-15", bonds.Thirty360European, 15},
	} {
		maturity, _ := calendar.ParseDate(c.maturity)
		settle, _ := calendar.ParseDate(c.settle)
		// This coupon accrues 0.01 a day.
		got, err := bonds.Bond{Maturity: maturity, Coupon: 0.036, Frequency: 2, DayCount: c.count}.Settle(settle)
		if err != nil || got.PreviousCoupon.String() != c.previous || got.NextCoupon.String() != c.next || math.Abs(got.Accrued*100-c.days) > 1e-9 {
			t.Errorf("%+v gave %+v, %v", c, got, err)
		}
	}
}

func TestYieldUndoesPriceAndRiskIsItsSlope(t *testing.T) {
	counts := []bonds.DayCount{bonds.Thirty360US, bonds.Thirty360European, bonds.ActualActualICMA, bonds.Actual360, bonds.Actual365Fixed}
	testenv.Property(t, func(t *rapid.T) {
		settle := calendar.NewDate(2024, 1, rapid.IntRange(1, 1500).Draw(t, "settle"))
		bond, err := bonds.Bond{
			Maturity: settle.AddDays(rapid.IntRange(5, 20_000).Draw(t, "days")), Coupon: rapid.Float64Range(0, 0.15).Draw(t, "coupon"),
			Frequency: rapid.SampledFrom([]int{1, 2, 4, 12}).Draw(t, "frequency"), DayCount: rapid.SampledFrom(counts).Draw(t, "count"),
		}.Settle(settle)
		if err != nil {
			t.Fatal(err)
		}
		const h = 1e-5
		yield := rapid.Float64Range(-0.05, 0.5).Draw(t, "yield")
		at, below, above := bond.At(yield), bond.At(yield-h).Dirty, bond.At(yield+h).Dirty
		if solved, ok := bond.Yield(at.Clean); !ok || math.Abs(solved-yield) > 1e-9 {
			t.Errorf("solved %v, %v", solved, ok)
		}
		if slope := (below - above) / (2 * h * at.Dirty); math.Abs(slope-at.Modified) > 1e-4 {
			t.Errorf("modified is %v, and the slope %v", at.Modified, slope)
		}
		if curve := (below + above - 2*at.Dirty) / (h * h * at.Dirty); math.Abs(curve-at.Convexity) > 1e-2 {
			t.Errorf("convexity is %v, and the curve %v", at.Convexity, curve)
		}
	})
}
