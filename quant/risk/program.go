package risk

import (
	"context"
	"math"
	"slices"
)

// program minimises w·C·w/2 - reward·w within bounds, by the active-set method.
// It keeps its last solution, so a nearby problem takes few steps.
type program struct {
	covariance Covariance
	bounds     Bounds
	// invested keeps the weights' sum at 1.
	invested bool
	weights  []float64
	// free lists the assets that are not held at a bound.
	free []int
}

func newProgram(c Covariance, bounds Bounds, invested bool) (*program, error) {
	if _, ok := c.factor(c.all(), singular); !ok {
		return nil, ErrSingular
	}
	start := min(max(0, bounds.Min), bounds.Max)
	if invested {
		start = 1 / float64(len(c))
	}
	if start < bounds.Min || start > bounds.Max {
		return nil, ErrInfeasible
	}
	return &program{c, bounds, invested, slices.Repeat([]float64{start}, len(c)), c.all()}, nil
}

func (p *program) solve(ctx context.Context, reward []float64) ([]float64, error) {
	for range 100 + 20*len(p.weights) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step, price, ok := p.newtonStep(reward)
		if !ok {
			return nil, ErrSingular
		}
		if blocked := p.advance(step); !blocked && !p.release(reward, price) {
			return slices.Clone(p.weights), nil
		}
	}
	return nil, ErrNotConverged
}

func (p *program) gradient(asset int, reward []float64) float64 {
	return Dot(p.weights, p.covariance[asset]) - reward[asset]
}

// newtonStep leads the free assets to their optimum, where the gradient of each is price.
func (p *program) newtonStep(reward []float64) (step []float64, price float64, ok bool) {
	lower, ok := p.covariance.factor(p.free, 0)
	if !ok {
		return nil, 0, false
	}
	step = lower.solve(func(i int) float64 { return -p.gradient(p.free[i], reward) })
	if p.invested {
		correction := lower.solve(func(int) float64 { return 1 })
		price = -sum(step) / sum(correction)
		for i, c := range correction {
			step[i] += price * c
		}
	}
	return step, price, true
}

// advance takes the step as far as the bounds allow, and holds the asset that stops it.
func (p *program) advance(step []float64) (blocked bool) {
	if p.invested && len(p.free) == 1 {
		return false // the sum fixes the last weight, and its step is only rounding
	}
	limit := func(i int) float64 {
		if step[i] < 0 {
			return p.bounds.Min
		}
		return p.bounds.Max
	}
	reach, blocker := 1.0, -1
	for i, asset := range p.free {
		if room := math.Abs((limit(i) - p.weights[asset]) / step[i]); room < reach {
			reach, blocker = room, i
		}
	}
	for i, asset := range p.free {
		p.weights[asset] = min(max(p.weights[asset]+reach*step[i], p.bounds.Min), p.bounds.Max)
	}
	if blocker >= 0 {
		p.weights[p.free[blocker]] = limit(blocker)
		p.free = slices.Delete(p.free, blocker, blocker+1)
	}
	return blocker >= 0
}

// release frees the held asset that most wants to leave its bound, if any does.
func (p *program) release(reward []float64, price float64) bool {
	best, strongest := -1, 0.0
	for asset, w := range p.weights {
		pull := p.gradient(asset, reward) - price
		if w == p.bounds.Min {
			pull = -pull
		}
		noise := 1e-12 * (p.covariance[asset][asset] + math.Abs(reward[asset]) + math.Abs(price))
		if pull > max(strongest, noise) && p.bounds.Min < p.bounds.Max && !slices.Contains(p.free, asset) {
			best, strongest = asset, pull
		}
	}
	if best >= 0 {
		p.free = append(p.free, best)
	}
	return best >= 0
}
