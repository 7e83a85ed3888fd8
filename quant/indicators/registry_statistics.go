package indicators

var statisticsFamily = []Indicator{
	{
		Name: "highest", Source: "high",
		Summary: "Largest value in the window.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Highest(in.x, in.n(0)) },
	},
	{
		Name: "lowest", Source: "low",
		Summary: "Smallest value in the window.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Lowest(in.x, in.n(0)) },
	},
	{
		Name: "highestbars", Source: "high",
		Summary: "Offset to the largest value in the window: 0 or negative.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return HighestBars(in.x, in.n(0)) },
	},
	{
		Name: "lowestbars", Source: "low",
		Summary: "Offset to the smallest value in the window: 0 or negative.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return LowestBars(in.x, in.n(0)) },
	},
	{
		Name: "stdev", Alias: "stddev", Source: "close",
		Summary: "Population standard deviation.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return StdDev(in.x, in.n(0)) },
	},
	{
		Name: "variance", Alias: "var", Source: "close",
		Summary: "Population variance.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Variance(in.x, in.n(0)) },
	},
	{
		Name: "dev", Source: "close",
		Summary: "Mean absolute deviation.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return MeanDeviation(in.x, in.n(0)) },
	},
	{
		Name: "zscore", Source: "close",
		Summary: "Distance from the SMA in standard deviations.",
		Params:  []Param{{Name: "length", Default: 20, Min: 2, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return ZScore(in.x, in.n(0)) },
	},
	{
		Name: "median", Source: "close",
		Summary: "Median of the window.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Percentile(in.x, in.n(0), 50) },
	},
	{
		Name: "percentrank", Source: "close",
		Summary: "Percentage of the earlier values in the window that are at most the current one.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return PercentRank(in.x, in.n(0)) },
	},
	{
		Name: "correlation", Alias: "correl", Source: "close", Columns: []string{"other"},
		Summary: "Pearson's correlation with other.",
		Params:  []Param{{Name: "length", Default: 20, Min: 2, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Correlation(in.x, in.Other, in.n(0)) },
	},
	{
		Name: "sum", Source: "close",
		Summary: "Total of the window.",
		Params:  []Param{{Name: "length", Default: 20, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Sum(in.x, in.n(0)) },
	},
	{
		Name: "cum", Source: "close",
		Summary: "Running total.",
		one:     func(in input) []float64 { return Cumulative(in.x) },
	},
}
