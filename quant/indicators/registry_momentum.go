package indicators

var momentumFamily = []Indicator{
	{
		Name: "rsi", Source: "close",
		Summary: "Relative strength index, 0 to 100. With no loss at all it is 100.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return RSI(in.x, in.n(0)) },
	},
	{
		Name: "macd", Source: "close", Lines: []string{"macd", "signal", "hist"},
		Summary: "Gap between two EMAs, with its signal line and histogram.",
		Params: []Param{
			{Name: "fast", Default: 12, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 26, Min: 1, Max: MaxLength, Whole: true},
			{Name: "signal", Default: 9, Min: 1, Max: MaxLength, Whole: true},
		},
		many: func(in input) [][]float64 { return three(MACD(in.x, in.n(0), in.n(1), in.n(2))) },
	},
	{
		Name: "ppo", Source: "close",
		Summary: "Gap between two EMAs in percent of the slow one.",
		Params: []Param{
			{Name: "fast", Default: 12, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 26, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return PPO(in.x, in.n(0), in.n(1)) },
	},
	{
		Name: "stoch", Source: "close", Columns: []string{"high", "low"}, Lines: []string{"k", "d"},
		Summary: "Stochastic oscillator, 0 to 100. With smooth_k 1, k is Pine's ta.stoch.",
		Params: []Param{
			{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smooth_k", Default: 1, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smooth_d", Default: 3, Min: 1, Max: MaxLength, Whole: true},
		},
		many: func(in input) [][]float64 {
			return smoothTwice(Stochastic(in.x, in.High, in.Low, in.n(0)), in.n(1), in.n(2))
		},
	},
	{
		Name: "stochrsi", Source: "close", Lines: []string{"k", "d"},
		Summary: "Stochastic oscillator of the RSI, 0 to 100.",
		Params: []Param{
			{Name: "rsi_length", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smooth_k", Default: 3, Min: 1, Max: MaxLength, Whole: true},
			{Name: "smooth_d", Default: 3, Min: 1, Max: MaxLength, Whole: true},
		},
		many: func(in input) [][]float64 {
			rsi := RSI(in.x, in.n(0))
			return smoothTwice(Stochastic(rsi, rsi, rsi, in.n(1)), in.n(2), in.n(3))
		},
	},
	{
		Name: "wpr", Alias: "willr", Columns: []string{"high", "low", "close"},
		Summary: "Williams %R, -100 to 0.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return WilliamsR(in.High, in.Low, in.Close, in.n(0)) },
	},
	{
		Name: "cci", Source: "hlc3",
		Summary: "Commodity channel index.",
		Params:  []Param{{Name: "length", Default: 20, Min: 2, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return CCI(in.x, in.n(0)) },
	},
	{
		Name: "cmo", Source: "close",
		Summary: "Chande's momentum oscillator, -100 to 100, from plain sums of the moves.",
		Params:  []Param{{Name: "length", Default: 9, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return CMO(in.x, in.n(0)) },
	},
	{
		Name: "change", Source: "close",
		Summary: "Difference from length bars ago.",
		Params:  []Param{{Name: "length", Default: 1, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Change(in.x, in.n(0)) },
	},
	{
		Name: "mom", Source: "close",
		Summary: "Momentum: the difference from length bars ago.",
		Params:  []Param{{Name: "length", Default: 10, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Change(in.x, in.n(0)) },
	},
	{
		Name: "roc", Source: "close",
		Summary: "Rate of change from length bars ago, in percent.",
		Params:  []Param{{Name: "length", Default: 9, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return ROC(in.x, in.n(0)) },
	},
	{
		Name: "trix", Source: "close",
		Summary: "One-bar change of an EMA taken three times, in percent.",
		Params:  []Param{{Name: "length", Default: 18, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return TRIX(in.x, in.n(0)) },
	},
	{
		Name: "tsi", Source: "close",
		Summary: "True strength index, -1 to 1.",
		Params: []Param{
			{Name: "short", Default: 13, Min: 1, Max: MaxLength, Whole: true},
			{Name: "long", Default: 25, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return TSI(in.x, in.n(0), in.n(1)) },
	},
	{
		Name: "ao", Source: "hl2",
		Summary: "Awesome oscillator: the gap between two SMAs.",
		Params: []Param{
			{Name: "fast", Default: 5, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 34, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return Awesome(in.x, in.n(0), in.n(1)) },
	},
	{
		Name: "ultosc", Alias: "uo", Columns: []string{"high", "low", "close"},
		Summary: "Ultimate oscillator, 0 to 100.",
		Params: []Param{
			{Name: "fast", Default: 7, Min: 1, Max: MaxLength, Whole: true},
			{Name: "middle", Default: 14, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 28, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return Ultimate(in.High, in.Low, in.Close, in.n(0), in.n(1), in.n(2)) },
	},
	{
		Name: "cog", Source: "close",
		Summary: "Ehlers's centre of gravity.",
		Params:  []Param{{Name: "length", Default: 10, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return CenterOfGravity(in.x, in.n(0)) },
	},
}
