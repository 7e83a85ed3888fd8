package performance

import "slices"

// Outline picks at most so many of a curve's points for drawing, and returns their indexes in order.
// They are evenly spaced, and include the first, the last, and the lowest and highest of the curve and of each of the others,
// which are as long. most is at least 4, and 2 more for each other curve.
func Outline(values []float64, most int, others ...[]float64) []int {
	if len(values) == 0 {
		return nil
	}
	picked := []int{0}
	for _, curve := range append([][]float64{values}, others...) {
		picked = append(picked, slices.Index(curve, slices.Min(curve)), slices.Index(curve, slices.Max(curve)))
	}
	last, step := len(values)-1, 1
	if len(values) > most {
		step = last/(most-len(picked)) + 1
	}
	for i := last; i > 0; i -= step {
		picked = append(picked, i)
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}
