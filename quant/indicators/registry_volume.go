package indicators

var volumeFamily = []Indicator{
	{
		Name: "vwap", Source: "hlc3", Columns: []string{"volume"},
		Summary: "Volume-weighted average price since the first bar given. It never resets.",
		one:     func(in input) []float64 { return VWAP(in.x, in.Volume) },
	},
	{
		Name: "obv", Columns: []string{"close", "volume"},
		Summary: "On-balance volume, counted from the second bar.",
		one:     func(in input) []float64 { return OBV(in.Close, in.Volume) },
	},
	{
		Name: "pvt", Columns: []string{"close", "volume"},
		Summary: "Price-volume trend.",
		one:     func(in input) []float64 { return PVT(in.Close, in.Volume) },
	},
	{
		Name: "accdist", Alias: "ad", Columns: []string{"high", "low", "close", "volume"},
		Summary: "Accumulation/distribution line.",
		one:     func(in input) []float64 { return AccDist(in.High, in.Low, in.Close, in.Volume) },
	},
	{
		Name: "adosc", Columns: []string{"high", "low", "close", "volume"},
		Summary: "Chaikin oscillator: the gap between two EMAs of accdist.",
		Params: []Param{
			{Name: "fast", Default: 3, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 10, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 {
			return ChaikinOscillator(in.High, in.Low, in.Close, in.Volume, in.n(0), in.n(1))
		},
	},
	{
		Name: "cmf", Columns: []string{"high", "low", "close", "volume"},
		Summary: "Chaikin money flow, -1 to 1.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return CMF(in.High, in.Low, in.Close, in.Volume, in.n(0)) },
	},
	{
		Name: "mfi", Source: "hlc3", Columns: []string{"volume"},
		Summary: "Money flow index, 0 to 100.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return MFI(in.x, in.Volume, in.n(0)) },
	},
	{
		Name: "efi", Columns: []string{"close", "volume"},
		Summary: "Elder's force index.",
		Params:  []Param{{Name: "length", Default: 13, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Force(in.Close, in.Volume, in.n(0)) },
	},
}
