package events

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pfin/pfin/quant/stats"
)

func TestEachModelsAbnormalReturn(t *testing.T) {
	// The returns are 0.001 + 2*benchmark, with 0.05 more on the last day.
	study := Study{Returns: []float64{0.021, -0.019, 0.001, 0.091}, Benchmark: []float64{0.01, -0.01, 0, 0.02}, Estimation: 3}
	for model, want := range map[Model]float64{Market: 0.05, MarketAdjusted: 0.071, MeanAdjusted: 0.09} {
		study.Model = model
		if got, ok := study.Measure(3); !ok || math.Abs(got.Total-want) > 1e-12 || math.IsNaN(got.T) != (model == Market) {
			t.Errorf("%s: got %+v", model, got)
		}
	}
	for _, event := range []int{-1, 2, 4} {
		if _, ok := study.Measure(event); ok {
			t.Errorf("the windows of event %d do not fit", event)
		}
	}
}

func TestNoiseIsSignificantOneTimeInTwenty(t *testing.T) {
	const runs = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for _, model := range []Model{Market, MarketAdjusted, MeanAdjusted} {
		var alone, together float64
		for range runs {
			study := Study{Model: model, Before: 2, After: 3, Estimation: 10}
			for range 48 {
				market := random.NormFloat64()
				study.Benchmark, study.Returns = append(study.Benchmark, market), append(study.Returns, market+random.NormFloat64())
			}
			var reactions []Reaction
			for _, event := range []int{12, 28, 44} {
				reaction, _ := study.Measure(event)
				reactions = append(reactions, reaction)
			}
			if stats.StudentP(reactions[0].T, reactions[0].Freedom) < 0.05 {
				alone++
			}
			if mean := Average(reactions); stats.StudentP(mean.T, mean.Freedom) < 0.05 {
				together++
			}
		}
		if math.Abs(alone/runs-0.05) > 0.012 || math.Abs(together/runs-0.05) > 0.012 {
			t.Errorf("%s: %v of single events and %v of means", model, alone/runs, together/runs)
		}
	}
}
