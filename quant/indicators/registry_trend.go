package indicators

var trendFamily = []Indicator{
	{
		Name: "dmi", Columns: []string{"high", "low", "close"}, Lines: []string{"plus_di", "minus_di", "adx"},
		Summary: "Wilder's directional indicators and ADX.",
		Params: []Param{
			{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smoothing", Default: 14, Min: 1, Max: MaxLength, Whole: true, Follows: true},
		},
		many: func(in input) [][]float64 { return three(DMI(in.High, in.Low, in.Close, in.n(0), in.n(1))) },
	},
	{
		Name: "adx", Columns: []string{"high", "low", "close"},
		Summary: "Average directional index: the strength of a trend, 0 to 100.",
		Params: []Param{
			{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smoothing", Default: 14, Min: 1, Max: MaxLength, Whole: true, Follows: true},
		},
		one: func(in input) []float64 { return three(DMI(in.High, in.Low, in.Close, in.n(0), in.n(1)))[2] },
	},
	{
		Name: "plus_di", Columns: []string{"high", "low", "close"},
		Summary: "Upward directional indicator.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return three(DMI(in.High, in.Low, in.Close, in.n(0), 1))[0] },
	},
	{
		Name: "minus_di", Columns: []string{"high", "low", "close"},
		Summary: "Downward directional indicator.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return three(DMI(in.High, in.Low, in.Close, in.n(0), 1))[1] },
	},
	{
		Name: "aroon", Columns: []string{"high", "low"}, Lines: []string{"up", "down"},
		Summary: "How recent the highest high and the lowest low are, 0 to 100.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		many:    func(in input) [][]float64 { return two(Aroon(in.High, in.Low, in.n(0))) },
	},
	{
		Name: "vortex", Columns: []string{"high", "low", "close"}, Lines: []string{"plus", "minus"},
		Summary: "Vortex indicator.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		many:    func(in input) [][]float64 { return two(Vortex(in.High, in.Low, in.Close, in.n(0))) },
	},
	{
		Name: "sar", Alias: "psar", Columns: []string{"high", "low", "close"},
		Summary: "Parabolic stop and reverse.",
		Params: []Param{
			{Name: "start", Default: 0.02, Min: 0, Max: 1},
			{Name: "step", Default: 0.02, Min: 0, Max: 1},
			{Name: "maximum", Default: 0.2, Min: 0, Max: 1},
		},
		one: func(in input) []float64 { return SAR(in.High, in.Low, in.Close, in.p[0], in.p[1], in.p[2]) },
	},
	{
		Name: "supertrend", Columns: []string{"high", "low", "close"}, Lines: []string{"value", "direction"},
		Summary: "ATR trailing line. As in Pine, direction is -1 in an uptrend and 1 in a downtrend.",
		Params: []Param{
			{Name: "factor", Default: 3, Min: 0, Max: 100},
			{Name: "length", Default: 10, Min: 1, Max: MaxLength, Whole: true},
		},
		many: func(in input) [][]float64 { return two(Supertrend(in.High, in.Low, in.Close, in.p[0], in.n(1))) },
	},
	{
		Name: "ichimoku", Columns: []string{"high", "low"}, Lines: []string{"conversion", "base", "span_a", "span_b"},
		Summary: "Ichimoku lines, with the spans from shift bars ago. TradingView's displacement of 26 is a shift of 25.",
		Params: []Param{
			{Name: "conversion", Default: 9, Min: 1, Max: MaxLength, Whole: true},
			{Name: "base", Default: 26, Min: 1, Max: MaxLength, Whole: true},
			{Name: "span_b", Default: 52, Min: 1, Max: MaxLength, Whole: true},
			{Name: "shift", Default: 25, Min: 0, Max: MaxLength, Whole: true},
		},
		many: func(in input) [][]float64 {
			conversion, base, spanA, spanB := Ichimoku(in.High, in.Low, in.n(0), in.n(1), in.n(2), in.n(3))
			return [][]float64{conversion, base, spanA, spanB}
		},
	},
}
