package indicators

import (
	"fmt"
	"math"
	"strings"
)

// Indicator describes an indicator, and runs it with [Indicator.Calculate].
type Indicator struct {
	// Name is Pine's where Pine has one. Alias is another usual name, mostly TA-Lib's.
	Name, Alias string
	Summary     string
	// Source is the series that it reads unless given another: see [Bars.Series].
	// It is empty for an indicator that takes none.
	Source string
	// Columns are the other series that it reads.
	Columns []string
	Params  []Param
	// Lines names the outputs, if there are several.
	Lines []string

	one  func(in input) []float64
	many func(in input) [][]float64
}

// Param is one of an indicator's settings.
type Param struct {
	Name              string
	Default, Min, Max float64
	Whole             bool
	// Follows makes the default whatever the previous parameter is.
	Follows bool
}

// input is what a registry entry works on: the bars, the source x and the parameters p.
type input struct {
	Bars
	x []float64
	p []float64
}

func (in input) n(param int) int { return int(in.p[param]) }

// Find returns the indicator with this name or alias, in any letter case and with or without "ta.".
func Find(name string) (Indicator, bool) {
	name = strings.TrimPrefix(strings.ToLower(name), "ta.")
	for _, family := range Families {
		for _, indicator := range family.Indicators {
			if name != "" && (name == indicator.Name || name == indicator.Alias) {
				return indicator, true
			}
		}
	}
	return Indicator{}, false
}

// Outputs names the columns that [Indicator.Calculate] returns.
func (ind Indicator) Outputs() []string {
	if ind.Lines == nil {
		return []string{"value"}
	}
	return ind.Lines
}

// Complete checks parameters given in order, and adds the defaults of the rest.
func (ind Indicator) Complete(given []float64) ([]float64, error) {
	if len(given) > len(ind.Params) {
		return nil, fmt.Errorf("%s takes at most %d parameters, not %d", ind.Name, len(ind.Params), len(given))
	}
	values := make([]float64, len(ind.Params))
	for i, param := range ind.Params {
		switch {
		case i < len(given):
			values[i] = given[i]
		case param.Follows:
			values[i] = values[i-1]
		default:
			values[i] = param.Default
		}
		if v := values[i]; math.IsNaN(v) || v < param.Min || v > param.Max || param.Whole && v != math.Trunc(v) {
			return nil, fmt.Errorf("the %s of %s must be %s, not %v", param.Name, ind.Name, param.Range(), v)
		}
	}
	return values, nil
}

// Range says in words which values are allowed.
func (p Param) Range() string {
	if p.Whole {
		return fmt.Sprintf("a whole number from %v to %v", p.Min, p.Max)
	}
	return fmt.Sprintf("a number from %v to %v", p.Min, p.Max)
}

// Calculate returns a column for each output. A nil source means the usual one.
func (ind Indicator) Calculate(bars Bars, source, params []float64) ([][]float64, error) {
	params, err := ind.Complete(params)
	if err != nil {
		return nil, err
	}
	if ind.Source == "" && source != nil {
		return nil, fmt.Errorf("%s takes no source: it reads %s", ind.Name, strings.Join(ind.Columns, ", "))
	}
	if ind.Source != "" && source == nil {
		if source, err = bars.Series(ind.Source); err != nil {
			return nil, fmt.Errorf("%s reads %s unless given another source, and %w", ind.Name, ind.Source, err)
		}
	}
	columns, err := bars.columns(ind.Columns...)
	if err != nil {
		return nil, fmt.Errorf("%s reads %s, and %w", ind.Name, strings.Join(ind.Columns, ", "), err)
	}
	if source != nil && len(columns) > 0 && len(source) != len(columns[0]) {
		return nil, fmt.Errorf("the source has %d values and %s has %d", len(source), ind.Columns[0], len(columns[0]))
	}
	in := input{bars, source, params}
	if ind.many != nil {
		return ind.many(in), nil
	}
	return [][]float64{ind.one(in)}, nil
}
