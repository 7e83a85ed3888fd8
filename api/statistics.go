package api

import (
	"errors"
	"strconv"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// statisticsOperations work on series and tables.
var statisticsOperations = []ops.Declaration{
	IndicatorCalculate, IndicatorList, IndicatorDescribe,
	RiskValueAtRisk, RiskOptimize,
	PerformanceAnalyze, PerformanceXIRR, PerformanceDeflatedSharpe,
	CalendarSessions,
	ScreenFilter, ScreenRank, ScreenScore, EventStudy,
}

// RowCursor is the number of the row at which a page starts, from 0.
type RowCursor string

// Row returns the number, and 0 for no cursor.
func (c RowCursor) Row() int {
	row, _ := strconv.Atoi(string(c))
	return row
}

// Schema describes the cursor.
func (RowCursor) Schema() schema.Schema {
	return schema.Schema{Type: "string", Parse: func(text string) error {
		if _, err := strconv.ParseUint(text, 10, 30); err != nil {
			return errors.New(`the previous page's next_cursor, or "0" for the start`)
		}
		return nil
	}}
}

const seriesPromptRule = " pfin fetches no data: ask me for any that you lack, and invent none. Pass on each result's warnings."

var statisticsPrompts = []Prompt{
	{
		Name: "read_chart", Op: IndicatorCalculate, Argument: "symbol", ArgumentDoc: "The instrument",
		Description: "Describe an instrument's trend, momentum and volatility from its prices.",
		Text: "With indicator_calculate, get sma 50 and 200, rsi, macd, atr and bb from at least 250 bars. " +
			"Say what they show now and where they disagree. They describe the past, so make no forecast." + seriesPromptRule,
	},
	{
		Name: "assess_risk", Op: RiskValueAtRisk, Argument: "holdings", ArgumentDoc: "The holdings",
		Description: "Estimate what a portfolio could lose in a bad day and a bad fortnight.",
		Text: "Run risk_value_at_risk at 0.95 and 0.99, over 1 and 10 periods, with both the historical and the parametric method. " +
			"Lead with cvar in money, explain any gap between the methods, and say that worse can happen." + seriesPromptRule,
	},
	{
		Name: "compare_allocations", Op: RiskOptimize, Argument: "assets", ArgumentDoc: "The assets",
		Description: "Compare ways to weight a set of assets.",
		Text: "Run risk_optimize with min_variance, risk_parity, hrp and max_sharpe, and set the weights and risk shares side by side. " +
			"Say which rest on expected returns, and show how they move when those change a little." + seriesPromptRule,
	},
	{
		Name: "judge_track_record", Op: PerformanceAnalyze, Argument: "record", ArgumentDoc: "The track record",
		Description: "Measure a track record, and ask whether luck explains it.",
		Text: "Run performance_analyze. If money was paid in or out, use performance_xirr for my own return. " +
			"Ask how many variants were tried, then give that and the sharpe, skew and kurtosis to performance_deflated_sharpe. " +
			"State the verdict before the numbers." + seriesPromptRule,
	},
	{
		Name: "shortlist", Op: ScreenScore, Argument: "goal", ArgumentDoc: "What to look for",
		Description: "Narrow a table of candidates to a ranked shortlist.",
		Text: "Agree the hard limits with me and apply them with screen_filter. Score the rest with screen_score, " +
			"show what drives the leaders, and name any row that was left out for a missing value." + seriesPromptRule,
	},
	{
		Name: "measure_event", Op: EventStudy, Argument: "event", ArgumentDoc: "The kind of event",
		Description: "Measure how a price has reacted to a kind of event.",
		Text: "Fix the window before you look, then run event_study on every such event, against a broad benchmark. " +
			"Date an event that came after the close to the next session. Report the mean reaction with its p-value." + seriesPromptRule,
	},
}
