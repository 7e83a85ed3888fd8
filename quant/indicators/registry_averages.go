package indicators

var averagesFamily = []Indicator{
	{
		Name: "sma", Source: "close",
		Summary: "Simple moving average.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return SMA(in.x, in.n(0)) },
	},
	{
		Name: "ema", Source: "close",
		Summary: "Exponential moving average, started from the SMA of the first values.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return EMA(in.x, in.n(0)) },
	},
	{
		Name: "rma", Alias: "smma", Source: "close",
		Summary: "Wilder's moving average: an EMA with alpha 1/length.",
		Params:  []Param{{Name: "length", Default: 14, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return RMA(in.x, in.n(0)) },
	},
	{
		Name: "wma", Source: "close",
		Summary: "Linearly weighted moving average.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return WMA(in.x, in.n(0)) },
	},
	{
		Name: "hma", Source: "close",
		Summary: "Hull moving average, which lags little.",
		Params:  []Param{{Name: "length", Default: 9, Min: 2, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return HMA(in.x, in.n(0)) },
	},
	{
		Name: "dema", Source: "close",
		Summary: "Double exponential moving average.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return DEMA(in.x, in.n(0)) },
	},
	{
		Name: "tema", Source: "close",
		Summary: "Triple exponential moving average.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return TEMA(in.x, in.n(0)) },
	},
	{
		Name: "swma", Source: "close",
		Summary: "Average of the last four values, weighted 1, 2, 2, 1.",
		one:     func(in input) []float64 { return SWMA(in.x) },
	},
	{
		Name: "alma", Source: "close",
		Summary: "Arnaud Legoux moving average, with Gaussian weights.",
		Params: []Param{
			{Name: "length", Default: 9, Min: 1, Max: MaxLength, Whole: true},
			{Name: "offset", Default: 0.85, Min: 0, Max: 1},
			{Name: "sigma", Default: 6, Min: 0.01, Max: 50},
		},
		one: func(in input) []float64 { return ALMA(in.x, in.n(0), in.p[1], in.p[2]) },
	},
	{
		Name: "kama", Source: "close",
		Summary: "Kaufman's adaptive moving average: fast in a trend, slow in noise.",
		Params: []Param{
			{Name: "length", Default: 10, Min: 1, Max: MaxLength, Whole: true},
			{Name: "fast", Default: 2, Min: 1, Max: MaxLength, Whole: true},
			{Name: "slow", Default: 30, Min: 1, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return KAMA(in.x, in.n(0), in.n(1), in.n(2)) },
	},
	{
		Name: "vwma", Source: "close", Columns: []string{"volume"},
		Summary: "Volume-weighted moving average.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return VWMA(in.x, in.Volume, in.n(0)) },
	},
	{
		Name: "linreg", Alias: "linearreg", Source: "close",
		Summary: "Least-squares line through the window, read offset bars ago.",
		Params: []Param{
			{Name: "length", Default: 14, Min: 2, Max: MaxLength, Whole: true},
			{Name: "offset", Default: 0, Min: 0, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return LinReg(in.x, in.n(0), in.n(1)) },
	},
}
