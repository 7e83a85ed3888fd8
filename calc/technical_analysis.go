package calc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/indicators"
)

const pineWarmUp = "The warm-up is Pine's. Exponential and Wilder averages depend on where the data starts, so early values can differ from another tool's."

// maxIndicatorWork keeps every indicator to about a second, since none can be stopped midway.
const maxIndicatorWork = 100_000_000

func findIndicator(name string) (indicators.Indicator, error) {
	indicator, ok := indicators.Find(name)
	if !ok {
		return indicator, ops.Invalid("name", "there is no indicator %s", schema.Quote(name)).WithAdvice(ops.Use(api.IndicatorList.Name, "").To("list them"))
	}
	return indicator, nil
}

func calculateIndicator(_ context.Context, in api.IndicatorInput) (out api.IndicatorValues, err error) {
	indicator, err := findIndicator(in.Name)
	if err != nil {
		return out, err
	}
	out.Name, out.Outputs = indicator.Name, indicator.Outputs()
	if out.Params, err = indicator.Complete(in.Params); err != nil {
		return out, ops.Invalid("params", "%v", err)
	}
	bars := max(len(in.Open), len(in.High), len(in.Low), len(in.Close), len(in.Volume))
	if longest := slices.Max(append([]float64{1}, out.Params...)); float64(bars)*min(longest, float64(bars)) > maxIndicatorWork {
		return out, ops.Errorf(ops.InputTooLarge, "%d bars with a length of %v is too much work", bars, longest).
			WithHint("Keep bars times length under %d", maxIndicatorWork)
	}
	lines, err := indicatorLines(indicator, in)
	if err != nil {
		return out, err
	}
	if err := checkSeriesDates(in.Dates, "each column", len(lines[0])); err != nil {
		return out, err
	}
	out.Assumptions = []string{indicator.Summary, pineWarmUp}
	if source := cmp.Or(in.Source, indicator.Source); source != "" {
		out.Assumptions = append(out.Assumptions, "The source is "+source+".")
	}
	tabulateIndicator(&out, in, lines)
	return out, nil
}

func indicatorLines(indicator indicators.Indicator, in api.IndicatorInput) (lines [][]float64, err error) {
	for i := range min(len(in.High), len(in.Low)) {
		if in.High[i] < in.Low[i] {
			return nil, ops.Invalid(fmt.Sprintf("high[%d]", i), "on bar %d the high, %v, is below the low, %v", i, in.High[i], in.Low[i])
		}
	}
	if i := slices.IndexFunc(in.Volume, func(v float64) bool { return v < 0 }); i >= 0 {
		return nil, ops.Invalid(fmt.Sprintf("volume[%d]", i), "on bar %d the volume is negative", i)
	}
	bars := indicators.Bars{Open: in.Open, High: in.High, Low: in.Low, Close: in.Close, Volume: in.Volume, Other: in.Other}
	var source []float64
	if in.Source != "" {
		if source, err = bars.Series(in.Source); err != nil {
			return nil, ops.Invalid("source", "the source is %s, and %v", in.Source, err)
		}
	}
	if lines, err = indicator.Calculate(bars, source, in.Params); err != nil {
		return nil, ops.Errorf(ops.InvalidInput, "%v", err)
	}
	return lines, nil
}

// tabulateIndicator turns columns into the page of rows that was asked for.
func tabulateIndicator(out *api.IndicatorValues, in api.IndicatorInput, lines [][]float64) {
	valued := make([]int, 0, len(lines[0]))
	for bar := range lines[0] {
		count := 0
		for _, line := range lines {
			if isFinite(line[bar]) {
				count++
			}
		}
		if count > 0 {
			valued = append(valued, bar)
		}
		if count == len(lines) && out.FirstIndex == nil {
			out.FirstIndex = new(bar)
		}
	}
	switch bars := len(lines[0]); {
	case out.FirstIndex == nil:
		out.Warnings = append(out.Warnings, fmt.Sprintf("No bar has a value for every output: %d bars are too few or too flat for these parameters.", bars))
	case valued[len(valued)-1] < bars-1:
		out.Warnings = append(out.Warnings, fmt.Sprintf("The last value is on bar %d, and the data runs to bar %d.", valued[len(valued)-1], bars-1))
	}

	limit := cmp.Or(in.Limit, 100)
	start := max(0, len(valued)-limit)
	if in.Cursor != "" {
		start, _ = slices.BinarySearch(valued, in.Cursor.Row())
	} else if start > 0 {
		out.Assumptions = append(out.Assumptions, fmt.Sprintf(`These are the last %d of %d rows. To page through all, give cursor "0".`, limit, len(valued)))
	}
	valued = valued[start:]
	if len(valued) > limit {
		out.More, valued = api.MoreFrom(valued[limit]), valued[:limit]
	}
	out.Rows = indicatorRows(valued, in.Dates, lines)
}

// indicatorRows gives each bar its number, its date or null, and each output or null.
func indicatorRows(bars []int, dates []calendar.Date, lines [][]float64) [][]any {
	width := 2 + len(lines)
	rows := slices.Collect(slices.Chunk(make([]any, len(bars)*width), width))
	for i, bar := range bars {
		rows[i][0] = bar
		if len(dates) > 0 {
			rows[i][1] = dates[bar]
		}
		for j, line := range lines {
			if isFinite(line[bar]) {
				rows[i][2+j] = &line[bar]
			}
		}
	}
	return append([][]any{}, rows...)
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

func listIndicators(context.Context, api.None) (api.IndicatorFamilies, error) {
	families := map[string][]string{}
	for _, family := range indicators.Families {
		for _, indicator := range family.Indicators {
			var params []string
			for _, param := range indicator.Params {
				params = append(params, fmt.Sprintf("%s=%v", param.Name, param.Default))
			}
			families[family.Name] = append(families[family.Name], indicator.Name+"("+strings.Join(params, ", ")+")")
		}
	}
	return api.IndicatorFamilies{Families: families}, nil
}

func describeIndicator(_ context.Context, in api.IndicatorName) (api.IndicatorManual, error) {
	indicator, err := findIndicator(in.Name)
	params := make([]api.IndicatorParam, len(indicator.Params))
	for i, param := range indicator.Params {
		params[i] = api.IndicatorParam{Name: param.Name, Default: param.Default, Range: param.Range(), Follows: param.Follows}
	}
	return api.IndicatorManual{
		Name: indicator.Name, Alias: indicator.Alias, Summary: indicator.Summary, Source: indicator.Source, Columns: indicator.Columns,
		Params: params, Outputs: indicator.Outputs(), Caveats: api.Caveats{Assumptions: []string{pineWarmUp}},
	}, err
}
