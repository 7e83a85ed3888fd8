package portfolio

import (
	"runtime"
	"testing"
	"weak"
)

// A report may be cached for long, and the book is many times its size.
func TestAReportDoesNotKeepItsBookAlive(t *testing.T) {
	ledger := Ledger{
		Entries:  entries("0 deposit a=5000 cash=5000\n1 buy A q=10 p=100\n2 sell A q=5 p=90\n3 buy A q=20 p=91\n4 dividend A a=5"),
		Accounts: []Account{{Tax: Taxable}},
	}
	first := weak.Make(&ledger.Entries[0])
	report, err := Explain(t.Context(), Query{Ledgers: []Ledger{ledger}, Records: true, Taxes: true, WashSales: true})
	if err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	if first.Value() != nil {
		t.Error("the report still reaches the entries")
	}
	if len(report.Disposals) != 1 || len(report.Disposals[0].Washes) != 1 {
		t.Errorf("the disposals are %v, want one that was washed", report.Disposals)
	}
}
