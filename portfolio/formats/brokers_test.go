package formats_test

import (
	"strings"
	"testing"
)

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

func TestDEGIROInFrench(t *testing.T) {
	s := mustRead(t, `Date,Heure,Date de,Produit,Code ISIN,Description,FX,Mouvements,,Solde,,ID Ordre
05-03-2025,10:00,05-03-2025,EUR/CHF,,"Achat 1 000 EUR/CHF@0,95 CHF ()",,CHF,"-950,00",CHF,"50,00",
03-03-2025,10:00,03-03-2025,,,Versement de fonds,,CHF,"1000,00",CHF,"1000,00",
`, usual)
	if got := describeAll(s); !strings.Contains(got, "deposit = 1000 CHF") || !strings.Contains(got, "exchange = -950 CHF leaves 50") {
		t.Error(got)
	}
}

func TestFreetradesSplitsAndTransfers(t *testing.T) {
	s := mustRead(t, `Title,Type,Timestamp,Account Currency,Total Amount,Ticker,Stock Split Rate of Share Outturn From,Stock Split Rate of Share Outturn To
Orbel,STOCK_SPLIT,2025-03-05T08:00:00.000Z,GBP,,ORBL,2,3
Orbel,STOCK_SPLIT,2025-03-04T08:00:00.000Z,GBP,,ORBL,,
Internal Transfer to ISA,INTERNAL_TRANSFER,2025-03-03T08:00:00.000Z,GBP,50,,,
`, usual)
	if got := describeAll(s); len(s.Skipped) != 1 || !strings.Contains(got, "withdrawal = -50") || !strings.Contains(got, "split ORBL GBP ratio 1.5") {
		t.Error(got)
	}
}
