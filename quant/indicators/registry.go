package indicators

// MaxLength is the longest window that an [Indicator] accepts.
const MaxLength = 5000

// Family is a group of indicators with one purpose.
type Family struct {
	Name       string
	Indicators []Indicator
}

// Families lists every indicator. The entries are plain literals, so that the
// linker lays them out and a program does no work for them when it starts.
var Families = []Family{
	{"averages", averagesFamily},
	{"momentum", momentumFamily},
	{"trend", trendFamily},
	{"volatility", volatilityFamily},
	{"volume", volumeFamily},
	{"statistics", statisticsFamily},
	{"signals", signalsFamily},
}

func two(a, b []float64) [][]float64 { return [][]float64{a, b} }

func three(a, b, c []float64) [][]float64 { return [][]float64{a, b, c} }

// smoothTwice returns the k and d lines of a stochastic oscillator.
func smoothTwice(raw []float64, smoothK, smoothD int) [][]float64 {
	k := SMA(raw, smoothK)
	return two(k, SMA(k, smoothD))
}
