// Package bisect finds where a continuous function crosses zero.
package bisect

import "math"

// Root returns a zero of f between low and high, as closely as float64 allows.
// It reports false if f has the same sign at both ends, or is ever NaN.
func Root(f func(float64) float64, low, high float64) (float64, bool) {
	atLow, atHigh := f(low), f(high)
	switch {
	case atLow == 0:
		return low, true
	case atHigh == 0:
		return high, true
	case math.IsNaN(atLow + atHigh), (atLow < 0) == (atHigh < 0):
		return 0, false
	}
	for {
		middle := low + (high-low)/2
		switch value := f(middle); {
		case math.IsNaN(value + middle):
			return 0, false
		case value == 0, middle == low, middle == high:
			return middle, true
		case (value < 0) == (atLow < 0):
			low = middle
		default:
			high = middle
		}
	}
}
