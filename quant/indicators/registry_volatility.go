package indicators

var volatilityFamily = []Indicator{
	{
		Name: "tr", Alias: "trange", Columns: []string{"high", "low", "close"},
		Summary: "True range. With first_bar 1 the first bar gets its own range, as in Pine's ta.tr(true).",
		Params:  []Param{{Name: "first_bar", Default: 0, Min: 0, Max: 1, Whole: true}},
		one:     func(in input) []float64 { return TrueRange(in.High, in.Low, in.Close, in.n(0) == 1) },
	},
	{
		Name: "atr", Columns: []string{"high", "low", "close"},
		Summary: "Average true range, in price units.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return ATR(in.High, in.Low, in.Close, in.n(0)) },
	},
	{
		Name: "natr", Columns: []string{"high", "low", "close"},
		Summary: "Average true range in percent of the close.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return percent(ATR(in.High, in.Low, in.Close, in.n(0)), in.Close) },
	},
	{
		Name: "bb", Alias: "bbands", Source: "close", Lines: []string{"upper", "middle", "lower"},
		Summary: "Bollinger bands, with the population standard deviation.",
		Params: []Param{
			{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true},
			{Name: "above", Default: 2, Min: 0, Max: 100},
			{Name: "below", Default: 2, Min: 0, Max: 100, Follows: true},
		},
		many: func(in input) [][]float64 { return three(Bollinger(in.x, in.n(0), in.p[1], in.p[2])) },
	},
	{
		Name: "bbw", Source: "close",
		Summary: "Width of the Bollinger bands in percent of the middle.",
		Params: []Param{
			{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true},
			{Name: "multiple", Default: 2, Min: 0, Max: 100},
		},
		one: func(in input) []float64 {
			upper, middle, lower := Bollinger(in.x, in.n(0), in.p[1], in.p[1])
			return percent(minus(upper, lower), middle)
		},
	},
	{
		Name: "percent_b", Source: "close",
		Summary: "Position in the Bollinger bands: 0 at the lower, 1 at the upper.",
		Params: []Param{
			{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true},
			{Name: "multiple", Default: 2, Min: 0, Max: 100},
		},
		one: func(in input) []float64 {
			upper, _, lower := Bollinger(in.x, in.n(0), in.p[1], in.p[1])
			return over(minus(in.x, lower), minus(upper, lower))
		},
	},
	{
		Name: "kc", Alias: "keltner", Source: "close", Columns: []string{"high", "low", "close"}, Lines: []string{"upper", "middle", "lower"},
		Summary: "Keltner channel as in Pine's ta.kc: EMAs of the source and of the true range.",
		Params: []Param{
			{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true},
			{Name: "multiple", Default: 2, Min: 0, Max: 100},
		},
		many: func(in input) [][]float64 { return three(Keltner(in.x, in.High, in.Low, in.Close, in.n(0), in.p[1])) },
	},
	{
		Name: "donchian", Columns: []string{"high", "low"}, Lines: []string{"upper", "middle", "lower"},
		Summary: "Highest high, lowest low and their midpoint. The current bar counts.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		many:    func(in input) [][]float64 { return three(Donchian(in.High, in.Low, in.n(0))) },
	},
	{
		Name: "chop", Columns: []string{"high", "low", "close"},
		Summary: "Choppiness index: near 100 in a range, near 0 in a trend.",
		Params:  []Param{{Name: "length", Default: 14, Min: 2, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Choppiness(in.High, in.Low, in.Close, in.n(0)) },
	},
}
