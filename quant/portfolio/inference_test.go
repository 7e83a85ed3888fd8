package portfolio

import (
	"testing"

	"github.com/shopspring/decimal"
)

func TestAnUnmarkedSaleIsShortOnlyIfTheLedgerShowsIt(t *testing.T) {
	const sold = "0 sell A q=100 p=30 effect=net\n"
	const partly, beyond = sold + "5 buy A q=40 p=25 effect=net\n", sold + "5 buy A q=150 p=25 effect=net\n"
	for name, c := range map[string]struct{ ledger, figures, sentence string }{
		"never covered":       {sold, "held=0 profit=0 holes=1", "does not say whether that was a short sale"},
		"partly covered":      {partly, "held=0 profit=0 holes=2", "40 A were bought that may have covered"},
		"more than covered":   {beyond, "A:50:cost=1250:value=1250 realized=0", "100 A were bought that may have covered"},
		"covered in parts":    {partly + "9 buy A q=60 p=20 effect=net", "held=0 realized=800 holes=0", "is taken as a short sale"},
		"stated short":        {partly + "9 balance A q=-60 p=25", "A:-60:cost=-1800:value=-1500 realized=200 holes=0", ""},
		"stated long":         {"0 deposit a=750\n" + beyond + "9 balance A q=50 p=25", "A:50:cost=1250:value=1250 realized=500 holes=0", ""},
		"stated as held":      {partly + "9 balance A q=40 p=25", "A:40:cost=1000:value=1000 realized=0", ""},
		"a dividend charged":  {partly + "7 dividend A a=-6", "A:-60:cost=-1800:value=-1500 realized=200 holes=0", ""},
		"a dividend received": {partly + "1 dividend A a=10", "A:40:cost=1000:value=1000 realized=0 holes=1", ""},
		"bought to close":     {sold + "5 buy A q=40 p=25 effect=close", "A:-60:cost=-1800:value=-1500 realized=200 holes=0", ""},
		"within one day":      {"0 deposit a=1000\n" + sold + "0 buy A q=150 p=25 effect=net", "held=1 realized=500 holes=0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := want(t, Query{Entries: entries(c.ledger)}, c.figures)
			wantSentence(t, append(r.Holes, r.Notes...), c.sentence)
		})
	}
}

func TestSharesThatMoveInPartsKeepTheirLots(t *testing.T) {
	const bought = "0 deposit a=1600 in=1\n0 buy A q=60 p=10 in=1\n1 buy A q=40 p=25 in=1\n"
	const whole = "in=1600 out=0 holes=0 return=0.5625 "
	for name, c := range map[string]struct{ ledger, figures string }{
		"arriving in parts": {"5 transfer A q=-100 in=1\n7 transfer A q=70 in=2\n25 transfer A q=30 in=2", whole + "2A:100:cost=1600:value=2500"},
		"leaving in parts":  {"5 transfer A q=-30 in=1\n7 transfer A q=-70 in=1\n9 transfer A q=100 in=2", whole + "2A:100:cost=1600:value=2500"},
		"posted late":       {"5 transfer A q=-30 in=1\n7 transfer A q=100 in=2\n9 transfer A q=-70 in=1", whole + "2A:100:cost=1600:value=2500"},
		"both in parts": {
			"5 transfer A q=-30 in=1\n6 transfer A q=20 in=2\n7 transfer A q=-70 in=1\n9 transfer A q=80 in=2", whole + "2A:100:cost=1600:value=2500",
		},
		"to two accounts": {
			"5 transfer A q=-100 in=1\n6 transfer A q=60 in=2\n7 transfer A q=40 in=3", whole + "2A:60:cost=600:value=1500 3A:40:cost=1000:value=1000",
		},
		"slowly": {"5 transfer A q=-100 in=1\n40 transfer A q=100 in=2", whole + "2A:100:cost=1600:value=2500"},
		"beside other shares": {
			"5 transfer A q=-100 in=1\n6 transfer A q=70 in=2\n7 transfer A q=9 in=2\n8 transfer A q=30 in=2", "out=0 2A:109:cost=1600:value=2725:unknown=9",
		},
		"not adding up":  {"5 transfer A q=-100 in=1\n7 transfer A q=70 in=2", "out=2500 2A:70:cost=0:value=1750:unknown=70"},
		"arriving first": {"5 transfer A q=70 in=2\n6 transfer A q=30 in=2\n20 transfer A q=-100 in=1", "out=2500 2A:100:cost=0:value=2500:unknown=100"},
	} {
		t.Run(name, func(t *testing.T) { want(t, Query{Entries: entries(bought + c.ledger)}, c.figures) })
	}
}

func TestAMergerThatOnlyTheLibraryHas(t *testing.T) {
	const paid = "0 deposit a=1000\n0 buy A q=10 p=100\n"
	const leftOut = "held=0 out=1100 profit=100 holes=1"
	into := func(symbol string, shares int64, cash float64) RecordedMerger {
		return RecordedMerger{Date: start + 2, Symbol: symbol, NewShares: decimal.New(shares, 0), OldShares: decimal.New(1, 0), Cash: cash}
	}
	goingOn := []float64{100, 110, 110, 110, 110, 110, 110, 120}
	for name, c := range map[string]struct {
		ledger  string
		merger  RecordedMerger
		a       []float64
		figures string
	}{
		"for shares":           {paid, into("B", 2, 0), nil, "held=1 B:20:cost=1000:value=1200 return=0.2 holes=0"},
		"for cash":             {paid, into("", 0, 112), nil, "held=0 cash=1120 realized=120 return=0.12 holes=0"},
		"for both":             {paid, into("B", 1, 55), nil, "cash=550 B:10:cost=550:value=600 realized=100 return=0.15 holes=0"},
		"as worthless":         {paid, into("", 0, 0), nil, "held=0 realized=-1000 end=0"},
		"with no new prices":   {paid, into("X", 1, 0), nil, "held=1 X:10:cost=1000:value=1100"},
		"then another":         {paid, into("C", 1, 0), nil, "held=1 B:20:cost=1000:value=1200 holes=0"},
		"sold by its new name": {paid + "5 sell B q=20 p=60", into("B", 2, 0), nil, "held=0 realized=200 holes=0"},
		"stated after it":      {paid + "5 balance B q=20 p=60", into("B", 2, 0), nil, "in=1000 B:20:cost=1000:value=1200 holes=0"},
		"in the ledger too":    {paid + "3 merger A q=-10\n3 merger B q=20", into("B", 2, 0), nil, "held=1 B:20:cost=1000:value=1200"},
		"its arrival alone":    {paid + "3 merger B q=20 swap", into("B", 2, 0), nil, "in=1000 held=1 B:20:cost=1000:value=1200 holes=0"},
		"sold before it":       {paid + "1 sell A q=10 p=110", into("B", 2, 0), nil, "held=0 cash=1100"},
		"its cash as a deposit": {
			paid + "3 deposit a=1120", into("", 0, 112), nil, leftOut + " cash=1120",
		},
		"terms that do not fit":    {paid, into("B", 9, 0), nil, leftOut},
		"unknown terms":            {paid, RecordedMerger{Date: start + 2, UnknownTerms: true}, nil, leftOut},
		"another user of a ticker": {paid, into("B", 1, 0), goingOn, "A:10:cost=1000:value=1200 holes=0"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.a == nil {
				c.a = []float64{100, 110}
			}
			next := into("B", 2, 0)
			next.Date += 2
			library := memoryLibrary{
				"A": closes(c.a...).with(Series{Mergers: []RecordedMerger{c.merger}}),
				"B": closes(0, 0, 55, 55, 55, 60, 60, 60),
				"C": closes(0, 0, 110, 110).with(Series{Mergers: []RecordedMerger{next}}),
			}
			want(t, Query{Entries: entries(c.ledger), Library: library, Today: start.AddDays(7)}, c.figures)
		})
	}
}

func TestATickerBoughtInTwoCurrenciesWithNoRateIsTwoHoldings(t *testing.T) {
	ledger := entries("0 deposit a=500\n0 buy A q=5 p=100\n1 deposit a=90 c=EUR\n1 buy A q=1 p=90 c=EUR\n2 sell A q=2 p=110")
	r := want(t, Query{Entries: ledger}, "held=2 A:3:cost=300:value=330 A:1:cost=90:value=90 realized=20")
	wantSentence(t, r.Notes, "A is held in both USD and EUR")
}

func TestSharesFromAnOptionThatTheLedgerNeverOpenedHaveNoKnownCost(t *testing.T) {
	call, _ := contracts()
	ledger := entries("0 deposit a=6000\n30 exercise " + call + " q=1\n30 buy A q=100 p=60\n31 sell A q=100 p=70")
	want(t, Query{Entries: ledger}, "realized=0 unknown=1")
}

func TestAShortHoldingPaysForAMerger(t *testing.T) {
	const short, covered = "0 sell A q=10 p=50 effect=open\n", "held=0 realized=-100 cash=900 holes=0"
	for ledger, figures := range map[string]string{
		short + "5 redemption A q=-10 a=600":                         covered,
		short + "5 redemption A q=-10\n5 redemption A a=-600":        covered,
		"0 sell A q=10 p=50 effect=net\n5 redemption A q=-10 a=-600": covered,
		"0 sell A q=10 p=50\n5 redemption A q=-10 a=600":             "held=0 realized=0 cash=2100",
	} {
		want(t, Query{Entries: entries("0 deposit a=1000\n" + ledger)}, figures)
	}
}

func TestCashInLieuSellsTheFractionThatARatioLeftWhateverTheOldPrice(t *testing.T) {
	ledger := entries("0 deposit a=150\n0 buy A q=5 p=30\n90 split A ratio=1.5\n95 cash_in_lieu A a=25")
	want(t, Query{Entries: ledger}, "realized=15 A:7:cost=140:value=140")
}

func TestATradeAtTheStrikeShowsAnAssignmentThatNoRowNames(t *testing.T) {
	call, _ := contracts()
	written := "0 deposit a=5000\n0 buy A q=100 p=50\n0 sell " + call + " q=1 a=200\n"
	for ledger, figures := range map[string]string{
		"30 sell A q=100 p=60":                        "held=0 realized=1200",
		"30 sell A q=100 p=61":                        "held=1 realized=1100",
		"9 buy " + call + " q=1\n9 sell A q=100 p=60": "held=0 realized=1200",
	} {
		if r := want(t, Query{Entries: entries(written + ledger)}, figures); len(r.ClosedLots) != 1 {
			t.Errorf("%s closed %v", ledger, r.ClosedLots)
		}
	}
}
