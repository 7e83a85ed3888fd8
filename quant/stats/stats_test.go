package stats

import (
	"math"
	"testing"
)

func TestKnownValues(t *testing.T) {
	x, y := []float64{2, 4, 4, 4, 5, 5, 7, 9}, []float64{7, 13, 13, 13, 16, 16, 22, 28}
	intercept, slope := Regress(x, y)
	skew, kurtosis := Shape(x)
	for name, c := range map[string][2]float64{
		"mean":        {Mean(x), 5},
		"deviation":   {StdDev(x), math.Sqrt(32.0 / 7)},
		"correlation": {Correlation(x, y), 1},
		"intercept":   {intercept, 1},
		"slope":       {slope, 3},
		"skew":        {skew, 42.0 / 64},
		"kurtosis":    {kurtosis, 356.0 / 128},
		"quantile":    {Quantile(x, 0.9), 7.6},
		"maximum":     {Quantile(x, 1), 9},
		"normal":      {NormalQuantile(0.975), 1.959963984540054},
		"inverse":     {NormalCDF(NormalQuantile(0.001)), 0.001},
		"cauchy":      {StudentP(1, 1), 0.5},
		"two":         {StudentP(-2, 2), 1 - 2/math.Sqrt(6)},
	} {
		if math.IsNaN(c[0]) || math.Abs(c[0]-c[1]) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
}

func TestStudentMatchesThePrintedTable(t *testing.T) {
	for df, critical := range map[int]float64{3: 3.182, 5: 2.571, 10: 2.228, 29: 2.045, 120: 1.980} {
		if p := StudentP(critical, df); math.IsNaN(p) || math.Abs(p-0.05) > 1e-4 {
			t.Errorf("with %d degrees of freedom, p is %v", df, p)
		}
	}
}

func TestEqualValuesHaveNoSpread(t *testing.T) {
	x := []float64{0.1, 0.1, 0.1}
	if skew, _ := Shape(x); StdDev(x) != 0 || !math.IsNaN(skew) || !math.IsNaN(Correlation(x, x)) {
		t.Errorf("deviation %v, skew %v", StdDev(x), skew)
	}
}
