package formats_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/pfin/pfin/internal/testenv"
)

func TestAnActivityStatementIsReadHoweverItWasSaved(t *testing.T) {
	original := string(contentOf(t, "testdata/exports/ibkr-activity.csv"))
	reader := csv.NewReader(strings.NewReader(original))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	testenv.Must(t, err)
	quoted := func(separator string) (file string) {
		for _, cells := range rows {
			file += `"` + strings.Join(cells, `"`+separator+`"`) + "\"\n"
		}
		return file
	}
	want := describeAll(mustRead(t, original, usual))
	for name, file := range map[string]string{
		"quotes":        quoted(","),
		"semicolons":    quoted(";"),
		"tabs":          quoted("\t"),
		"old line ends": strings.ReplaceAll(original, "\n", "\r"),
		"capitals":      strings.Replace(original, "Statement,Header,Field Name,Field Value", "STATEMENT,HEADER,FIELD NAME, FIELD VALUE", 1),
		"a month":       strings.Replace(original, "2025-04-03,USD Credit", "3 Apr 2025,USD Credit", 1),
		"a bare quote":  original + "Notes,Data,The \"small\" print\n",
	} {
		if got := describeAll(mustRead(t, file, usual)); got != want {
			t.Errorf("%s gave\n%s", name, got)
		}
	}
}

func TestAnAmountWithAThousandsPointIsNotTakenForAFraction(t *testing.T) {
	s := mustRead(t, "date,type,symbol,quantity,price,amount\n2025-03-03,buy,A,20,98.5,1.970\n2025-03-03,buy,A,2,0.985,1.970\n", usual)
	if len(s.Entries) != 1 || len(s.Skipped) != 1 || s.Skipped[0].Line != 2 {
		t.Error(describeAll(s))
	}
}

func TestAnAccountsNameKeepsItsAccentedLetters(t *testing.T) {
	s := mustRead(t, "date,type,amount,account\n2025-03-03,deposit,1,\u00c9pargne\n2025-03-04,deposit,1,E\u0301pargne\n", usual)
	if len(s.Accounts) != 1 || s.Accounts[0].ID != "Epargne" {
		t.Error(s.Accounts)
	}
}

func TestAFlexTradeOpensOrClosesByWhateverColumnSays(t *testing.T) {
	for columns, want := range map[[2]string]string{
		{"Open/CloseIndicator", "C;O"}: "open",
		{"Open/CloseIndicator", "C"}:   "close",
		{"Notes/Codes", "O;P"}:         "open",
		{"Notes/Codes", "P"}:           "net",
		{"FifoPnlRealized", "0"}:       "open",
		{"FifoPnlRealized", "-0.5"}:    "close",
		{"FifoPnlRealized", ""}:        "net",
	} {
		file := "CurrencyPrimary,Symbol,TradeDate,Quantity,Proceeds,Buy/Sell," + columns[0] + "\nUSD,A,20250403,-100,3000,SELL," + columns[1]
		if got := mustRead(t, file, usual).Entries[0].Effect; string(got) != want {
			t.Errorf("%s gave %s", columns, got)
		}
	}
}

func TestAFlexQueryOfOrdersAloneHasItsTrades(t *testing.T) {
	const header, trade = "CurrencyPrimary,Symbol,TradeDate,Quantity,Proceeds,Buy/Sell,LevelOfDetail\n", "USD,A,20250403,10,-300,BUY,"
	const order = `<Order currency="USD" symbol="A" tradeDate="20250403" quantity="10" proceeds="-300" buySell="BUY" levelOfDetail="ORDER"/>`
	execution := strings.NewReplacer("<Order", "<Trade", "ORDER", "EXECUTION").Replace(order)
	for _, file := range []string{
		header + trade + "ORDER\n",
		header + trade + "ORDER\n" + trade + "EXECUTION\n",
		"<FlexQueryResponse>" + order + "</FlexQueryResponse>",
		"<FlexQueryResponse>" + order + execution + "</FlexQueryResponse>",
	} {
		if s := mustRead(t, file, usual); len(s.Entries) != 1 || describe(s.Entries[0]) != "2025-04-03 buy A 10 = -300 USD net" {
			t.Errorf("%s gave %s", file, describeAll(s))
		}
	}
}

func TestACorrectionOfLastYearsTaxCountsWhenItsCashMoved(t *testing.T) {
	const flex = `<FlexQueryResponse><CashTransaction currency="USD" type="Withholding Tax" amount="3" dateTime="20240614;202000" reportDate="20250212"/></FlexQueryResponse>`
	if got := describe(mustRead(t, flex, usual).Entries[0]); got != "2025-02-12 tax = 3 USD" {
		t.Error(got)
	}
	activity := strings.Replace(string(contentOf(t, "testdata/exports/ibkr-activity.csv")), "Tax,Data,USD,2025-03-14", "Tax,Data,USD,2024-06-14", 1)
	if got := describeAll(mustRead(t, activity, usual)); !strings.Contains(got, "2025-01-01 4321 tax ORBL = -3") || strings.Contains(got, "differs") {
		t.Error(got)
	}
}
