package calc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/screen"
)

func filterScreen(_ context.Context, in api.ScreenFilterInput) (api.ScreenResult, error) {
	fields := make([]string, len(in.Conditions))
	for i, condition := range in.Conditions {
		fields[i] = condition.Field
	}
	if err := checkScreen(in.Rows, "conditions", fields); err != nil {
		return api.ScreenResult{}, err
	}
	needed := len(in.Conditions)
	if in.Match == "any" {
		needed = 1
	}
	var matches []api.ScreenMatch
	var incomplete []string
	for _, row := range in.Rows {
		values, met, unknown := map[string]float64{}, 0, 0
		for _, condition := range in.Conditions {
			value, known := row.Values[condition.Field]
			if !known {
				unknown++
				continue
			}
			values[condition.Field] = value
			if screen.Comparison(condition.Op).Holds(value, condition.Value) {
				met++
			}
		}
		if met >= needed {
			matches = append(matches, api.ScreenMatch{Symbol: row.Symbol, Values: values})
		} else if met+unknown >= needed {
			incomplete = append(incomplete, string(row.Symbol))
		}
	}
	return screenPage(in.ScreenTable, matches, incomplete, fmt.Sprintf("A row must meet %s of the conditions. A missing value meets none.", cmp.Or(in.Match, "all"))), nil
}

func rankScreen(_ context.Context, in api.ScreenRankInput) (api.ScreenResult, error) {
	if err := checkScreen(in.Rows, "field", []string{in.Field}); err != nil {
		return api.ScreenResult{}, err
	}
	rows, incomplete := completeScreenRows(in.Rows, in.Field)
	column, best := screenColumn(rows, in.Field), "highest"
	if in.Ascending {
		column, best = screen.Negated(column), "lowest"
	}
	matches := rankedMatches(in.ScreenTable, rows, column, func(row int, match *api.ScreenMatch) {
		match.Values = map[string]float64{in.Field: rows[row].Values[in.Field]}
	})
	return screenPage(in.ScreenTable, matches, incomplete, "The "+best+" value is best. Ties share the better rank."), nil
}

func scoreScreen(_ context.Context, in api.ScreenScoreInput) (api.ScreenResult, error) {
	var fields []string
	for i, factor := range in.Factors {
		if factor.Weight == 0 || slices.Contains(fields, factor.Field) {
			return api.ScreenResult{}, ops.Invalid(fmt.Sprintf("factors[%d]", i), "each factor needs its own field, and a weight other than 0")
		}
		fields = append(fields, factor.Field)
	}
	if err := checkScreen(in.Rows, "factors", fields); err != nil {
		return api.ScreenResult{}, err
	}
	rows, incomplete := completeScreenRows(in.Rows, fields...)
	factors := make([]screen.Factor, len(fields))
	for i, factor := range in.Factors {
		factors[i] = screen.Factor{Column: screenColumn(rows, factor.Field), Weight: factor.Weight}
	}
	scale, scaled := screen.ZScores, "z-scores, each capped at 3"
	if in.Method == "percentile" {
		scale, scaled = screen.Percentiles, "percentiles"
	}
	scores, parts := screen.Score(factors, scale)
	matches := rankedMatches(in.ScreenTable, rows, scores, func(row int, match *api.ScreenMatch) {
		match.Score, match.Parts = &scores[row], map[string]float64{}
		for i, field := range fields {
			match.Parts[field] = parts[i][row]
		}
	})
	return screenPage(in.ScreenTable, matches, incomplete, "A score is the weighted mean of "+scaled+", among the complete rows. It compares these rows and forecasts nothing."), nil
}

// checkScreen refuses a field that no row has, which is most likely misspelt.
func checkScreen(rows []api.ScreenRow, argument string, fields []string) error {
	for _, field := range fields {
		column := api.ColumnName(field) // as a dataset has it
		for _, row := range rows {
			_, exact := row.Values[field]
			if value, known := row.Values[column]; known && !exact {
				row.Values[field] = value
			}
		}
		if !slices.ContainsFunc(rows, func(row api.ScreenRow) bool { return hasValues(row, field) }) {
			known := slices.Sorted(maps.Keys(rows[0].Values))
			for i, name := range known {
				known[i] = schema.Quote(name)
			}
			return ops.Invalid(argument, "no row has a value for %s: the first row has [%s]", schema.Quote(field), firstFew(known))
		}
	}
	return checkDistinctSymbols("rows", len(rows), func(i int) api.Symbol { return rows[i].Symbol })
}

func hasValues(row api.ScreenRow, fields ...string) bool {
	for _, field := range fields {
		if _, known := row.Values[field]; !known {
			return false
		}
	}
	return true
}

func completeScreenRows(rows []api.ScreenRow, fields ...string) (complete []api.ScreenRow, incomplete []string) {
	complete = make([]api.ScreenRow, 0, len(rows))
	for _, row := range rows {
		if !hasValues(row, fields...) {
			incomplete = append(incomplete, string(row.Symbol))
		} else {
			complete = append(complete, row)
		}
	}
	return complete, incomplete
}

func screenColumn(rows []api.ScreenRow, field string) []float64 {
	column := make([]float64, len(rows))
	for i, row := range rows {
		column[i] = row.Values[field]
	}
	return column
}

// rankedMatches explains only the rows of the page that was asked for.
func rankedMatches(table api.ScreenTable, rows []api.ScreenRow, column []float64, explain func(row int, match *api.ScreenMatch)) []api.ScreenMatch {
	matches := make([]api.ScreenMatch, len(rows))
	for i, standing := range screen.Rank(column) {
		if place := i - table.Cursor.Row(); place >= 0 && place < screenPageSize(table) {
			matches[i] = api.ScreenMatch{Symbol: rows[standing.Row].Symbol, Rank: standing.Rank, Percentile: new(standing.Percentile)}
			explain(standing.Row, &matches[i])
		}
	}
	return matches
}

func screenPageSize(table api.ScreenTable) int { return cmp.Or(table.Limit, 25) }

func screenPage(table api.ScreenTable, matches []api.ScreenMatch, incomplete []string, assumption string) api.ScreenResult {
	out := api.ScreenResult{Total: len(matches), Incomplete: len(incomplete)}
	out.Rows, out.More = api.PageFrom(matches, table.Cursor.Row(), screenPageSize(table))
	out.Assumptions = []string{assumption}
	if len(incomplete) > 0 {
		out.Warnings = []string{"Left out for a missing value: " + firstFew(incomplete) + "."}
	}
	return out
}
