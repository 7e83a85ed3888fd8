package portfolio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	st "github.com/pfin/pfin/service/servicetest"
)

const twoAccounts = `Run Date,Account,Account Number,Action,Symbol,Description,Price ($),Quantity,Amount ($)
01/07/2026,Individual,X87654321,SOMETHING NEW FROM X87654321,,,,,5
01/06/2026,ROTH IRA,987650002,YOU SOLD ORBEL (ORBL),ORBL,ORBEL,110,-5,550
01/05/2026,ROTH IRA,987650002,YOU BOUGHT ORBEL (ORBL),ORBL,ORBEL,100,5,-500
01/05/2026,ROTH IRA,987650002,CASH CONTRIBUTION CURRENT YEAR,,,,,500
01/02/2026,Individual,X87654321,YOU BOUGHT ORBEL (ORBL),ORBL,ORBEL,50,10,-500
01/02/2026,Individual,X87654321,Electronic Funds Transfer Received,,,,,500
`

func TestAToolCoversAnAccountAPortfolioOrAll(t *testing.T) {
	tr := st.Start(t, st.At(january(9))).NewTrader()
	add(t, tr.Client, "two", twoAccounts)
	add(t, tr.Client, "old", plain+"2026-01-02,deposit,,,,1000\n2026-01-02,buy,AAA,10,50,\n2026-01-05,transfer,AAA,-10,,\n2026-01-05,withdrawal,,,,500\n")
	add(t, tr.Client, "new", plain+"2026-01-07,deposit,,,,500\n2026-01-07,transfer,AAA,10,,\n2026-01-08,sell,AAA,10,60,\n")
	reader := tr.Grant(api.ScopePortfolio).Client()
	profit := func(name api.Name) api.Profit {
		return st.Call(t, reader, api.PortfolioExplainPnL, api.ProfitQuery{LedgerPeriod: api.LedgerPeriod{PricedLedger: named(name)}})
	}
	st.WantText(t, profit("two/0002"), "Deposits:500.00 Withdrawals:0.00 Profit:50.00", "Realized:50.00")
	st.WantText(t, profit("new"), "Deposits:1000.00", "Realized:100.00", "UnknownGains:0")
	st.WantText(t, profit(""), "Deposits:2000.00 Withdrawals:0.00 Profit:750.00", "Realized:150.00", "Covers:[new old two]")
	st.WantText(t, st.Call(t, reader, api.PortfolioSnapshot, api.HoldingsQuery{}), "Account:two/4321 Symbol:ORBL", "Name:two/0002 Label:ROTH IRA Tax:exempt")
	st.WantText(t, st.Call(t, reader, api.PortfolioInspect, api.LedgerQuery{LedgerChoice: api.LedgerChoice{Name: "two/0002"}}), "Total:3")
	st.Refused(t, ops.NotFound, reader, api.PortfolioSnapshot, api.HoldingsQuery{PricedLedger: named("two/9999")})
	st.Refused(t, ops.InvalidInput, reader, api.PortfolioSnapshot, api.HoldingsQuery{PricedLedger: named("Two!/0002")})
}

func TestNoResultHasAWholeAccountNumber(t *testing.T) {
	tr := st.Start(t, st.At(january(9))).NewTrader()
	add(t, tr.Client, "two", twoAccounts)
	reader := tr.Grant(api.ScopePortfolio).Client()
	results := []any{
		st.Call(t, reader, api.PortfolioSnapshot, api.HoldingsQuery{}),
		st.Call(t, reader, api.PortfolioExplainPnL, api.ProfitQuery{}),
		st.Call(t, reader, api.PortfolioAnalyze, api.ReturnsQuery{}),
	}
	for _, show := range []string{"", "transactions", "lots", "skipped", "holes", "reconciliations"} {
		results = append(results, st.Call(t, reader, api.PortfolioInspect, api.LedgerQuery{Show: show}))
	}
	if text := fmt.Sprintf("%+v", results); strings.Contains(text, "87654321") || strings.Contains(text, "987650002") {
		t.Error(text)
	}
}

func TestAWrittenCallKeepsItsPremiumWhenItIsAdjusted(t *testing.T) {
	owner := st.Start(t).Enrol("").Session()
	add(t, owner, "main", `Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount
07/01/2025,Buy to Close,NEWC 07/18/2025 20.00 C,CALL,1,$0.50,,-$50.00
06/10/2025,Options Frwd Split,NEWC 07/18/2025 20.00 C,CALL,-1,,,
06/10/2025,Options Frwd Split,OLDC 07/18/2025 20.00 C,CALL,1,,,
06/01/2025,Sell to Open,OLDC 07/18/2025 20.00 C,CALL,1,$1.50,,$150.00
`)
	st.WantText(t, summary(t, owner, "main"), "[] map[USD:100.00] 100.00")
}
