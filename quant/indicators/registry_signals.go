package indicators

var signalsFamily = []Indicator{
	{
		Name: "crossover", Source: "close", Columns: []string{"other"},
		Summary: "1 where the source crosses above other, else 0.",
		one:     func(in input) []float64 { return CrossOver(in.x, in.Other) },
	},
	{
		Name: "crossunder", Source: "close", Columns: []string{"other"},
		Summary: "1 where the source crosses below other, else 0.",
		one:     func(in input) []float64 { return CrossOver(in.Other, in.x) },
	},
	{
		Name: "cross", Source: "close", Columns: []string{"other"},
		Summary: "1 where the source crosses other either way, else 0.",
		one:     func(in input) []float64 { return Cross(in.x, in.Other) },
	},
	{
		Name: "rising", Source: "close",
		Summary: "1 where the source rose on each of the last length bars, else 0.",
		Params:  []Param{{Name: "length", Default: 3, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Rising(in.x, in.n(0)) },
	},
	{
		Name: "falling", Source: "close",
		Summary: "1 where the source fell on each of the last length bars, else 0.",
		Params:  []Param{{Name: "length", Default: 3, Min: 1, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return Falling(in.x, in.n(0)) },
	},
	{
		Name: "barssince", Source: "close",
		Summary: "Bars since the source was last other than 0.",
		one:     func(in input) []float64 { return BarsSince(in.x) },
	},
	{
		Name: "valuewhen", Source: "close", Columns: []string{"other"},
		Summary: "The source when other was last not 0, or that many occurrences before.",
		Params:  []Param{{Name: "occurrence", Default: 0, Min: 0, Max: MaxLength, Whole: true}},
		one:     func(in input) []float64 { return ValueWhen(in.Other, in.x, in.n(0)) },
	},
	{
		Name: "pivothigh", Source: "high",
		Summary: "A peak's value, on the bar that confirms it, right bars later.",
		Params: []Param{
			{Name: "left", Default: 5, Min: 0, Max: MaxLength, Whole: true},
			{Name: "right", Default: 5, Min: 0, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return PivotHigh(in.x, in.n(0), in.n(1)) },
	},
	{
		Name: "pivotlow", Source: "low",
		Summary: "A trough's value, on the bar that confirms it, right bars later.",
		Params: []Param{
			{Name: "left", Default: 5, Min: 0, Max: MaxLength, Whole: true},
			{Name: "right", Default: 5, Min: 0, Max: MaxLength, Whole: true},
		},
		one: func(in input) []float64 { return PivotLow(in.x, in.n(0), in.n(1)) },
	},
}
