package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

var portfolioOperations = append([]ops.Declaration{
	PortfolioSnapshot, PortfolioExplainPnL, PortfolioAnalyze, PortfolioRebalancePlan, PortfolioInspect,
	ImportPortfolio, ListPortfolios, RemovePortfolio,
}, planningOperations...)

var portfolioPrompts = []Prompt{
	{
		Name: "review_portfolio", Op: PortfolioSnapshot, Argument: "portfolio", ArgumentDoc: "The portfolio",
		Description: "Review a portfolio's holdings, returns and concentration.",
		Text: "Call portfolio_snapshot and portfolio_analyze; portfolio_inspect lists the stored portfolios. Say what is held, how it has done and where it is concentrated. " +
			"First tell me of any stale or missing price, unread row or hole in the history, and never fill one with a guess.",
	},
	{
		Name: "explain_profit", Op: PortfolioExplainPnL, Argument: "period", ArgumentDoc: "The period",
		Description: "Explain why a portfolio's value changed.",
		Text: "Call portfolio_explain_pnl for the period. Keep deposits apart from profit, name the largest parts and symbols, " +
			"and use its numbers as they are. Pass on its warnings.",
	},
}

// Transaction is one line of a ledger. docs/brokers.md explains the types.
type Transaction struct {
	Date     calendar.Date `json:"date"`
	Type     string        `json:"type" enum:"buy,sell,deposit,withdrawal,dividend,interest,fee,tax,exchange,split,merger,transfer,balance,return_of_capital,cash_in_lieu,spin_off,redemption,award,expiry,exercise,assignment"`
	Symbol   Symbol        `json:"symbol,omitempty"`
	Quantity Shares        `json:"quantity,omitzero" doc:"Split: added."`
	Price    Money         `json:"price,omitzero" percent:"keep"`
	Amount   Money         `json:"amount,omitzero"`
	Fee      Money         `json:"fee,omitzero"`
	Tax      Money         `json:"tax,omitzero"`
	Currency string        `json:"currency,omitempty"`
	Account  string        `json:"account,omitempty"`
	Effect   string        `json:"effect,omitempty" enum:"open,close,net"`
}

// DatedPrice is a close, or with a symbol such as EURUSD an exchange rate.
type DatedPrice struct {
	Date   calendar.Date `json:"date"`
	Symbol Symbol        `json:"symbol"`
	Price  Money         `json:"price"`
}

// LedgerChoice names a stored portfolio, or as NAME/1234 one of its accounts, or supplies a ledger. With neither, it is every portfolio.
type LedgerChoice struct {
	Name         Name          `json:"name,omitempty" until:"/"`
	Transactions []Transaction `json:"transactions,omitempty" handle:"true"`
}

// PricedLedger is a ledger and what to value it with.
type PricedLedger struct {
	LedgerChoice
	Prices []DatedPrice `json:"prices,omitempty" handle:"true"`
	// Library adds the library's prices to a supplied ledger. A stored one always has them.
	Library  bool   `json:"library,omitempty"`
	Currency string `json:"currency,omitempty"`
}

// BriefPage is a [Page] without the descriptions, for tools that are long already.
type BriefPage struct {
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// The most rows on a [BriefPage]. Each page works out the whole answer, so the owner's commands, which print every row, take long ones.
const (
	MostPageRows      = 1000
	MostOwnerPageRows = 50_000
)

// CheckLimit refuses a page of more than so many rows.
func (p BriefPage) CheckLimit(most int) error {
	if p.Limit < 0 || p.Limit > most {
		return ops.Invalid("limit", "limit must be from 1 to %d", most)
	}
	return nil
}

// HoldingsQuery asks for the holdings at a day's close.
type HoldingsQuery struct {
	PricedLedger
	AsOf calendar.Date `json:"as_of,omitzero"`
	BriefPage
}

// LedgerPeriod runs from the close of one day to the close of another.
type LedgerPeriod struct {
	PricedLedger
	From calendar.Date `json:"from,omitzero"`
	To   calendar.Date `json:"to,omitzero"`
}

// ReturnsQuery asks how a period went.
type ReturnsQuery struct {
	LedgerPeriod
	Benchmark Symbol `json:"benchmark,omitempty"`
	Chart     bool   `json:"chart,omitempty"`
}

// ProfitQuery asks for a period's profit, and a page of its symbols.
type ProfitQuery struct {
	LedgerPeriod
	BriefPage
}

// LedgerQuery asks for a ledger's own records.
type LedgerQuery struct {
	LedgerChoice
	Show   string `json:"show,omitempty" enum:"transactions,latest,lots,skipped,holes,reconciliations"`
	Symbol Symbol `json:"symbol,omitempty"`
	BriefPage
}

// The portfolio pack.
var (
	PortfolioSnapshot = &ops.Op[HoldingsQuery, Holdings]{
		Name: "portfolio_snapshot", Pack: PackPortfolio, Effect: ops.Compute,
		Description: "Holdings, cash and value of all portfolios, one (name), an account (name/1234) or transactions.",
	}
	PortfolioExplainPnL = &ops.Op[ProfitQuery, Profit]{
		Name: "portfolio_explain_pnl", Pack: PackPortfolio, Effect: ops.Compute,
		Description: "Why value changed between two closes: deposits, and profit by source and symbol.",
	}
	PortfolioAnalyze = &ops.Op[ReturnsQuery, PortfolioMeasures]{
		Name: "portfolio_analyze", Pack: PackPortfolio, Effect: ops.Compute,
		Description: "Returns after deposits, by year and month, and against a benchmark; volatility, drawdown.",
	}
	PortfolioRebalancePlan = &ops.Op[RebalanceQuery, RebalancePlan]{
		Name: "portfolio_rebalance_plan", Pack: PackPortfolio, Effect: ops.Compute,
		Description: "Trades for the least tax to reach weights such as {\"SPY\":0.6}, or else the owner's targets. Places nothing.",
	}
	PortfolioInspect = &ops.Op[LedgerQuery, LedgerRecords]{
		Name: "portfolio_inspect", Pack: PackPortfolio, Effect: ops.Compute,
		Description: "With no input, list the stored portfolios. Otherwise show one's records.",
	}
)
