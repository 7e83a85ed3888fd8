package risk

import (
	"math"
	"slices"
)

// HRP returns López de Prado's hierarchical risk parity weights, with single
// linkage on correlation. Every variance must be positive; the matrix may be singular.
func HRP(c Covariance) []float64 {
	weights := make([]float64, len(c))
	var divide func(assets []int, budget float64)
	divide = func(assets []int, budget float64) {
		if len(assets) == 1 {
			weights[assets[0]] = budget
			return
		}
		left, right := assets[:len(assets)/2], assets[len(assets)/2:]
		share := 0.5
		if a, b := c.clusterVariance(left), c.clusterVariance(right); a+b > 0 {
			share = b / (a + b)
		}
		divide(left, budget*share)
		divide(right, budget*(1-share))
	}
	divide(c.clustered(), 1)
	return weights
}

// clustered orders the assets so that similar ones are neighbours. Of two
// clusters that merge, the older goes first.
func (c Covariance) clustered() []int {
	clusters := slices.Collect(slices.Chunk(c.all(), 1))
	for len(clusters) > 1 {
		older, newer, closest := 0, 1, math.Inf(-1)
		for i := range clusters {
			for j := i + 1; j < len(clusters); j++ {
				if link := c.highestCorrelation(clusters[i], clusters[j]); link > closest {
					older, newer, closest = i, j, link
				}
			}
		}
		clusters = append(clusters, slices.Concat(clusters[older], clusters[newer]))
		clusters = slices.Delete(slices.Delete(clusters, newer, newer+1), older, older+1)
	}
	return clusters[0]
}

func (c Covariance) highestCorrelation(these, those []int) float64 {
	highest := math.Inf(-1)
	for _, a := range these {
		for _, b := range those {
			highest = max(highest, c[a][b]/math.Sqrt(c[a][a]*c[b][b]))
		}
	}
	return highest
}

// clusterVariance is that of the assets when weighted by inverse variance.
func (c Covariance) clusterVariance(assets []int) float64 {
	weights := make([]float64, len(c))
	for _, a := range assets {
		weights[a] = 1 / c[a][a]
	}
	return c.Variance(scaled(weights, 1/sum(weights)))
}
