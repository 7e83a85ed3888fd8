package screen

import (
	"math"
	"slices"
	"testing"
)

func TestComparisons(t *testing.T) {
	for comparison, want := range map[Comparison][4]bool{
		"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
		"!=": {true, false, true}, ">=": {false, true, true}, ">": {false, false, true},
	} {
		for i, value := range []float64{1, 2, 3, math.NaN()} {
			if comparison.Holds(value, 2) != want[i] {
				t.Errorf("%v %s 2 is not %v", value, comparison, want[i])
			}
		}
	}
}

func TestRankSharesTiesAndSkipsMissingValues(t *testing.T) {
	got := Rank([]float64{5, math.NaN(), 9, 5, 1})
	if want := []Standing{{2, 1, 1}, {0, 2, 0.5}, {3, 2, 0.5}, {4, 4, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestScore(t *testing.T) {
	factors := []Factor{{[]float64{1, 2, 3}, 2}, {[]float64{10, 20, 30}, -1}, {[]float64{7, 7, 7}, 1}}
	if got, parts := Score(factors, ZScores); !slices.Equal(got, []float64{-0.25, 0, 0.25}) || parts[1][0] != 0.25 {
		t.Errorf("z-scores: %v from %v", got, parts)
	}
	if got, _ := Score(factors, Percentiles); !slices.Equal(got, []float64{0.375, 0.5, 0.625}) {
		t.Errorf("percentiles: %v", got)
	}
	if got := ZScores(append(make([]float64, 50), 1e6)); got[50] != 3 {
		t.Errorf("an outlier scores %v", got[50])
	}
}
