package stats

import "math"

// NormalPDF returns the standard normal density.
func NormalPDF(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }

// NormalCDF returns the probability that a standard normal value is below z.
func NormalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// NormalQuantile undoes [NormalCDF].
func NormalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

// StudentP returns the two-sided p-value of a t statistic. With whole degrees
// of freedom the distribution is a finite series in the angle atan(t/√df).
func StudentP(t float64, df int) float64 {
	angle := math.Atan(math.Abs(t) / math.Sqrt(float64(df)))
	sin, cos := math.Sincos(angle)
	sum, term := 0.0, 1.0
	for k := df % 2; k <= df-2; k += 2 {
		sum += term
		term *= cos * cos * float64(k+1) / float64(k+2)
	}
	if df%2 == 0 {
		return max(0, 1-sin*sum)
	}
	return max(0, 1-(angle+sin*cos*sum)*2/math.Pi)
}
