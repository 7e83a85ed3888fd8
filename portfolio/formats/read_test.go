package formats_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pfin/pfin/portfolio/formats"
)

func TestRefusals(t *testing.T) {
	ofx, flex := string(contentOf(t, "testdata/exports/brokerage.ofx")), string(contentOf(t, "testdata/exports/flex.xml"))
	for _, c := range []struct {
		file, want string
		isUnknown  bool
	}{
		{"", "empty", false},
		{plainHeader, "no rows", false},
		{"date,type,amount\n2026-01-05,deposit,5\n2062-01-06,deposit,5\n", "line 3: 2062-01-06 is in the future", false},
		{strings.Replace(ofx, "20250304", "20450304", 1), "line 9: 2045-03-04 is in the future", false},
		{"date,type,amount\n01/02/2026,deposit,5\n", "--date-order", false},
		{"date,type,amount\n2026-01-05,deposit,1.234\n", "--decimal", false},
		{"date,type,amount\n" + strings.Repeat("2026-01-05,gift,5\n", 1001), "more than 1,000 rows", false},
		{ofx[:len(ofx)/2], "ends before </OFX>", false},
		{"<OFX>" + strings.Repeat("<A>", 100), "nested too deeply", false},
		{flex[:len(flex)/2], "not whole XML", false},
		{`<FlexQueryResponse><FlexStatement accountId="U1"/></FlexQueryResponse>`, "no rows", false},

		{"<OFX><BANKMSGSRSV1><STMTRS><CURDEF>USD</STMTRS></BANKMSGSRSV1></OFX>", "no statement of an investment account", true},
		{"<FlexStatementResponse><Status>Warn</Status></FlexStatementResponse>", "reply to a request", true},
		{`{"private": 1}`, "not an export of Ghostfolio", true},
		{"%PDF-1.7\nprivate, a, b\n", "found no header", true},
		{"private diary\n", "found no header", true},
		{"PK\x03\x04private", "zip archive", true},
		{"date,action,symbol,quantity,price,value\n2026-01-05,sell,A,1,5,5\n", "found no header", true},
		{"Datum,Tijd,Product,ISIN,Beurs,Uitvoeringsplaats,Aantal,Koers,,Lokale waarde,,Waarde,,Totaal,,Order ID\n", "Export the account statement", true},
	} {
		_, err := formats.Read([]byte(c.file), usual)
		wantError(t, err, c.want)
		if _, isUnknown := errors.AsType[*formats.UnknownLayoutError](err); isUnknown != c.isUnknown || strings.Contains(fmt.Sprint(err), "private") {
			t.Errorf("%.40q: %#v", c.file, err)
		}
	}
}

func TestADayKeepsItsTrueOrder(t *testing.T) {
	const schwab = "Date,Action,Symbol,Quantity,Price,Fees & Comm,Amount\n"
	for file, want := range map[string][]int{
		schwab + "03/10/2025,Buy,A,1,$2,,-$2\n03/10/2025,Buy,A,1,$1,,-$1\n":                                    {3, 2},
		schwab + "03/10/2025,Buy,A,1,$2,,-$2\n03/10/2025,Buy,A,1,$1,,-$1\n03/11/2025,Buy,A,1,$1,,-$1\n":        {2, 3, 4},
		"date,type,amount\n2025-03-10,deposit,1\n2025-03-10,deposit,2\n":                                       {2, 3},
		"date,type,amount\n2025-03-11,deposit,1\n2025-03-10,deposit,1\n2025-03-10,deposit,2\n":                 {4, 3, 2},
		"date,time,type,amount\n2025-03-10,9:30,deposit,1\n2025-03-10,2:00 PM,fee,1\n2025-03-10,11:00,fee,1\n": {2, 4, 3},
	} {
		if got := mustRead(t, file, usual).Lines; !slices.Equal(got, want) {
			t.Errorf("%s gave %v", file, got)
		}
	}
}

func TestARunningBalanceNamesTheLineThatDiffers(t *testing.T) {
	s := mustRead(t, "date,type,amount,balance\n2025-03-03,deposit,100,150\n2025-03-04,fee,1,147\n2025-03-04,fee,2,148\n"+
		"2025-03-05,deposit,10,167\n2025-03-06,fee,7,160\n", usual)
	const want = "The USD cash differs from the file's own balance on 1 of 3 days. At line 5 the file states 167.00, and the rows come to 157.00."
	if got := fmt.Sprint(s.Reconciliations); got != "["+want+"]" {
		t.Error(got)
	}
}

func TestAccountsAreKnownByTheirLastDigits(t *testing.T) {
	for written, want := range map[string]string{
		"X12-345678": "5678  ", "Individual Z12345678": "5678 Individual taxable", "Roth IRA ...123": "123 Roth IRA exempt",
		"U***57712": "7712  ", "Individual 401(k) 12345": "2345 Individual 401(k) deferred", "Brokerage": "Brokerage Brokerage ", "77": "77  ",
		"1234 5678 9012": "9012  ",
	} {
		a := mustRead(t, "date,type,amount,account\n2025-03-03,deposit,1,"+written, usual).Accounts[0]
		if got := a.ID + " " + a.Name + " " + a.Tax; got != want {
			t.Errorf("%s gave %q", written, got)
		}
	}
	for _, path := range exports(t) {
		s := mustRead(t, string(contentOf(t, path)), usual)
		for _, a := range s.Accounts {
			if !a.Partial && strings.Contains(asJSON(s.Entries)+describeAll(s), a.Number) {
				t.Errorf("%s shows the number of account %s", path, a.ID)
			}
		}
	}
}

func TestMask(t *testing.T) {
	const kept = "2025-03-03 03/04/2025 20250303 1234567.89 US0378331005 AAPL250117C00245000 "
	if got := formats.Mask(kept + "VS X10-081441-1 History_for_Account_Z12345678.csv"); got != kept+"VS ...4411 History_for_Account_...5678.csv" {
		t.Error(got)
	}
}

func TestWindowsTextIsRead(t *testing.T) {
	if got := describe(mustRead(t, "date,type,amount\r\n2025-03-03,deposit,\x80 5\r\n", usual).Entries[0]); got != "2025-03-03 deposit = 5 EUR" {
		t.Error(got)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, parts := range map[string][3]string{
		"plain":  {plainHeader, "2025-03-%02d,buy,S%d,10,50.25,,1,USD\n"},
		"Schwab": {"Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n", "03/%02d/2025,Buy,S%d,ORBEL,10,$50.25,$1.00,-$503.50\n"},
		"Flex": {"<FlexQueryResponse>", `<Trade currency="USD" tradeDate="202503%02d" symbol="S%d" quantity="10" tradePrice="50.25" proceeds="-502.5" buySell="BUY"/>` + "\n",
			"</FlexQueryResponse>"},
		"OFX": {"<OFX><INVSTMTRS><INVTRANLIST>", "<BUYSTOCK><DTTRADE>202503%02d<SECID><UNIQUEID>S%d</SECID><UNITS>10<UNITPRICE>50.25<TOTAL>-502.5</BUYSTOCK>\n",
			"</INVTRANLIST></INVSTMTRS></OFX>"},
	} {
		for _, rows := range []int{formats.MaxEntries / 10, formats.MaxEntries} {
			b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
				file := []byte(parts[0])
				for i := range rows {
					file = fmt.Appendf(file, parts[1], 1+i*28/rows, i%500)
				}
				file = append(file, parts[2]...)
				for b.Loop() {
					if s, err := formats.Read(file, usual); err != nil || len(s.Entries) != rows {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
