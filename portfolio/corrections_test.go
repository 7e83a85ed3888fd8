package portfolio_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pfin/pfin/api"
	st "github.com/pfin/pfin/service/servicetest"
)

func activityStatement(period, startingCash, endingCash, rows string) string {
	return fmt.Sprintf(`Statement,Header,Field Name,Field Value
Statement,Data,Title,Activity Statement
Statement,Data,Period,%q
Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U7654321
Account Information,Data,Base Currency,USD
Cash Report,Header,Currency Summary,Currency,Total
Cash Report,Data,Starting Cash,USD,%s
Cash Report,Data,Ending Cash,USD,%s
Withholding Tax,Header,Currency,Date,Description,Amount,Code
%s`, period, startingCash, endingCash, rows)
}

// In February the broker takes back last June's tax of 3, charges it again, and refunds 1.
func TestALateCorrectionCountsOnceInOverlappingExports(t *testing.T) {
	t.Parallel()
	tax := func(amount string) string { return "Withholding Tax,Data,USD,2024-06-14,US Tax," + amount + ",\n" }
	posted := func(id, amount string) string {
		return `<CashTransaction accountId="U7654321" currency="USD" type="Withholding Tax" dateTime="20240614;202000" reportDate="20250212" ` +
			`transactionID="` + id + `" amount="` + amount + `"/>`
	}
	corrections := tax("3") + tax("-3") + tax("1")
	exports := []string{
		activityStatement("January 1, 2024 - December 31, 2024", "100", "97", tax("-3")),
		activityStatement("January 1, 2025 - March 31, 2025", "97", "98", corrections),
		activityStatement("February 1, 2025 - April 30, 2025", "97", "98", corrections),
		activityStatement("May 1, 2024 - April 30, 2025", "100", "98", tax("-3")+corrections),
		"<FlexQueryResponse>" + posted("1", "3") + posted("2", "-3") + posted("3", "1") + "</FlexQueryResponse>",
	}
	owner := st.Start(t).Enrol("").Session()
	random := rand.New(rand.NewPCG(1, 2))
	for range 16 {
		order := random.Perm(len(exports))
		for _, i := range order {
			add(t, owner, "ibkr", exports[i])
		}
		profit := st.Call(t, owner, api.PortfolioExplainPnL, api.ProfitQuery{LedgerPeriod: api.LedgerPeriod{PricedLedger: named("ibkr")}})
		if got := profit.Profit.String(); got != "-2.00" || profit.Incomplete {
			t.Errorf("in the order %v the profit is %s: %v", order, got, profit.Warnings)
		}
		remove(t, owner, "ibkr")
	}
}
