package calc

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

func ifFound(value float64, found bool) *float64 {
	if !found {
		return nil
	}
	return &value
}

// rowField is the start of the path to a field of a list's row.
func rowField(list string, i int) string { return rowPath(list, i) + "." }

func rowPath(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

// significant rounds away digits that are only noise, and the sign of zero.
func significant(value float64, digits int) float64 {
	if value == 0 {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it reads whatever it wrote
	return rounded
}

// largestFirst returns the places of the sizes farthest from zero.
func largestFirst(sizes []float64, most int) []int {
	places := make([]int, len(sizes))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int {
		return cmp.Or(cmp.Compare(math.Abs(sizes[b]), math.Abs(sizes[a])), a-b)
	})
	return places[:min(most, len(places))]
}
