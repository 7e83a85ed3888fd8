package risk

import (
	"context"
	"errors"
	"math"
)

// The ways in which choosing weights can fail.
var (
	ErrSingular     = errors.New("the covariance is singular: some asset is a mix of the others")
	ErrInfeasible   = errors.New("no weights within the bounds sum to 1")
	ErrNoPremium    = errors.New("no portfolio within the bounds is expected to beat the risk-free rate")
	ErrNotConverged = errors.New("the optimiser did not converge")
)

// Bounds limit every weight. Either may be infinite.
type Bounds struct{ Min, Max float64 }

// MinVariance returns the fully invested weights with the least variance.
func MinVariance(ctx context.Context, c Covariance, bounds Bounds) ([]float64, error) {
	return MeanVariance(ctx, c, make([]float64, len(c)), 1, bounds)
}

// MeanVariance returns the fully invested weights that maximise return - aversion/2 * variance.
func MeanVariance(ctx context.Context, c Covariance, expected []float64, aversion float64, bounds Bounds) ([]float64, error) {
	p, err := newProgram(c, bounds, true)
	if err != nil {
		return nil, err
	}
	return p.solve(ctx, scaled(expected, 1/aversion))
}

// Kelly returns a fraction of the weights that maximise growth in continuous
// time, given returns in excess of the risk-free rate. The rest is cash or debt.
func Kelly(ctx context.Context, c Covariance, excess []float64, fraction float64, bounds Bounds) ([]float64, error) {
	p, err := newProgram(c, bounds, false)
	if err != nil {
		return nil, err
	}
	return p.solve(ctx, scaled(excess, fraction))
}

// MaxSharpe returns the fully invested weights with the highest Sharpe ratio,
// given returns in excess of the risk-free rate.
func MaxSharpe(ctx context.Context, c Covariance, excess []float64, bounds Bounds) ([]float64, error) {
	p, err := newProgram(c, bounds, true)
	if err != nil {
		return nil, err
	}
	// Along the efficient frontier the ratio rises until appetite*excess reaches
	// the variance, and then falls. Double the appetite to pass that, then bisect.
	const hopeless = 1e9
	low, high := 0.0, math.Inf(1)
	for appetite := 1.0; appetite < hopeless; appetite = min(2*appetite, (low+high)/2) {
		weights, err := p.solve(ctx, scaled(excess, appetite))
		if err != nil {
			return nil, err
		}
		if appetite*Dot(weights, excess) > c.Variance(weights) {
			high = appetite
		} else {
			low = appetite
		}
		if high-low <= 1e-13*low {
			return weights, nil
		}
	}
	return nil, ErrNoPremium
}

// Parity returns the long weights with which every asset adds the same risk.
func Parity(ctx context.Context, c Covariance) ([]float64, error) {
	if _, ok := c.factor(c.all(), singular); !ok {
		return nil, ErrSingular
	}
	// Newton's method on x·C·x/2 - Σ ln x, at whose minimum every x·(C·x) is 1.
	x := make([]float64, len(c))
	for i := range x {
		x[i] = 1 / math.Sqrt(c[i][i])
	}
	x = scaled(x, math.Sqrt(float64(len(x))/c.Variance(x)))
	for range 1000 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		curvature := NewCovariance(len(c), func(i, j int) float64 { return c[i][j] })
		descent := c.times(x)
		for i, v := range x {
			curvature[i][i] += 1 / (v * v)
			descent[i] = 1/v - descent[i]
		}
		lower, ok := curvature.factor(c.all(), 0)
		if !ok {
			break
		}
		step := lower.solve(func(i int) float64 { return descent[i] })
		distance := math.Sqrt(math.Abs(Dot(step, descent)))
		for i := range x {
			x[i] += step[i] / (1 + distance) // this damping keeps x positive
		}
		if distance < 1e-8 {
			return scaled(x, 1/sum(x)), nil
		}
	}
	return nil, ErrNotConverged
}
