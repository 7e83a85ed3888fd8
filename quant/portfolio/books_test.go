package portfolio

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/calendar"
)

const (
	funded = "0 deposit a=10000\n"
	bought = funded + "0 buy A q=100 p=10\n"
	call   = "A240621C00012000"
	put    = "A240621P00009000"
)

func TestWhatEachKindDoes(t *testing.T) {
	for name, c := range map[string][2]string{
		"tax withheld":       {bought + "5 dividend A a=85 tax=15", "dividends=100 taxes=-15 cash=9085"},
		"refund and rebate":  {funded + "1 tax a=-30\n2 tax a=15\n3 fee a=2", "taxes=-15 fees=2"},
		"free share":         {funded + "1 buy A q=1", "A:1:cost=0:value=0 holes=0"},
		"award":              {"0 award A q=10 p=50\n9 sell A q=10 p=60", "in=500 realized=100 return=0.2"},
		"order of a day":     {bought + "1 sell A q=100 p=20 order=1\n1 buy A q=50 p=30 order=2", "realized=1000 A:50:cost=1500:value=1500"},
		"order of the list":  {bought + "1 sell A q=100 p=20\n1 buy A q=50 p=30", "realized=1000 A:50:cost=1500:value=1000"},
		"sale listed first":  {funded + "1 sell A q=10 p=20 order=1\n1 buy A q=10 p=15 order=2", "realized=50 holes=0"},
		"never acquired":     {"0 sell A q=10 p=20\n5 buy A q=10 p=15", "in=200 realized=0 unknown=1 A:10:cost=150:value=150"},
		"short":              {funded + "0 sell A q=100 p=30 effect=open\n5 buy A q=40 p=25", "realized=200 unrealized=300 A:-60:cost=-1800:value=-1500"},
		"unmarked short":     {"0 sell A q=100 p=30 fee=1 effect=net\n5 buy A q=100 p=25 fee=1 effect=net", "realized=498 held=0 holes=0 return=none"},
		"unmarked, in doubt": {"0 sell A q=100 p=30 effect=net\n5 buy A q=70 p=25 effect=net", "realized=0 profit=0 held=0 holes=2"},
		"stated short":       {funded + "0 sell A q=10 p=30\n5 balance A q=-10 p=20", "A:-10:cost=-300:value=-200 holes=0"},
		"cancelled":          {funded + "1 buy A q=300 p=4 fee=2\n2 buy A q=-300 p=4 a=1200 cancels\n2 buy A q=300 p=4.1", "A:300:cost=1230:value=1230 cash=8768 fees=-2"},
		"cancelled sale":     {bought + "1 sell A q=100 p=20\n3 sell A q=100 p=20 a=-2000 cancels", "A:100:cost=1000:value=1000 realized=0 return=0"},
		"bond":               {funded + "0 buy B q=5000 p=98 a=-4950 accrued=50\n9 interest B a=100", "B:5000:cost=4900:value=4900 interest=50"},
		"bill matures":       {funded + "0 buy B q=10000 p=97.9 kind=bond\n90 redemption B a=10000\n90 redemption B q=-10000", "held=0 cash=10210 realized=210 holes=0"},
		"cash alone redeems": {bought + "9 redemption A a=1500", "held=0 realized=500"},
		"redeemed by CUSIP":  {bought + "9 redemption A a=1500\n9 redemption 70555X104 q=-100", "held=0 realized=500 holes=0"},
		"return of capital":  {bought + "5 return_of_capital A a=200\n9 sell A q=100 p=10", "realized=200 dividends=0"},
		"beyond the cost":    {bought + "5 return_of_capital A a=1200", "realized=200 A:100:cost=0:value=1000"},
		"split by ratio":     {bought + "5 split A ratio=3", "A:300:cost=1000:value=1000"},
		"cash in lieu":       {funded + "0 buy A q=105 p=10\n5 merger A q=10\n5 merger 70555X104 q=-105\n7 cash_in_lieu A a=45", "realized=-5 A:10:cost=1000:value=1000"},
		"merger":             {bought + "5 merger A q=-100\n5 merger B q=50 value=1500", "B:50:cost=1000:value=1500 realized=0"},
		"merger, days apart": {bought + "5 merger A q=-100\n8 merger B q=50 swap", "B:50:cost=1000:value=1000 holes=0 return=0"},
		"merger with cash":   {bought + "5 merger A q=-100 a=300\n5 merger B q=50 value=900", "realized=200 B:50:cost=900:value=900"},
		"lone merger":        {funded + "5 merger B q=100 value=3000\n6 sell B q=100 p=30", "profit=0 unknown=1 return=0"},
		"unpriced merger":    {funded + "5 merger B q=100 swap\n6 sell B q=100 p=30", "profit=0 unknown=1 return=0"},
		"spin-off by value":  {bought + "5 spin_off N q=25 p=8\n6 buy A q=1 p=8", "N:25:cost=200:value=200 A:101:cost=808:value=808"},
		"spin-off unpriced":  {bought + "5 spin_off N q=25\n20 sell N q=25 p=8", "profit=0 realized=0 unknown=1 A:100:cost=0:value=800:unknown=100"},
		"ticker change":      {funded + "0 buy OLD q=10 p=100 isin=US0000000037\n9 sell NEW q=10 p=130 isin=US0000000037", "held=0 realized=300"},
		"one ticker, two":    {funded + "0 buy S q=20 p=5 isin=ES0000000011\n1 buy S q=10 p=100 isin=FR0000000022", "S:20:cost=100:value=100 S:10:cost=1000:value=1000"},
		"sweep fund":         {funded + "1 buy M q=900 p=1 kind=cash\n2 balance M q=10000 value=10000 kind=cash", "cash=10000 held=0 holes=0"},
		"pence":              {"0 deposit a=2000 c=GBP\n0 buy A q=200 p=500 c=GBX", "cash=1000 A:200:cost=1000:value=1000"},
		"late dividend":      {funded + "0 buy A q=100 p=100\n90 sell A q=100 p=110\n90 withdrawal a=-10999\n104 dividend A a=50", "return=0.105"},
		"late interest":      {funded + "30 withdrawal a=-9999\n40 interest a=30", "return=0.003"},
		"deposits missing":   {"0 deposit a=10\n0 buy A q=100 p=10\n5 buy A q=1 p=11", "return=none"},

		"call written":   {bought + "1 sell " + call + " q=1 p=4 a=399.33 fee=0.67", call + ":-1:cost=-399.33:value=-400 holes=0"},
		"closed":         {funded + "1 sell " + call + " q=2 p=4 a=800\n5 buy " + call + " q=2 p=1 a=-200", "realized=600 held=0"},
		"expired":        {funded + "1 buy " + call + " q=2 p=4 a=-800\n51 expiry " + call + " q=2", "realized=-800 held=0"},
		"expired unsaid": {funded + "1 sell " + call + " q=1 p=4 a=400\n90 interest a=1", "realized=400 held=0"},
		"put assigned":   {funded + "1 sell " + put + " q=1 p=1.5 a=150\n53 buy A q=100 p=9\n53 assignment " + put + " q=1", "A:100:cost=750:value=900 realized=0"},
		"call assigned":  {bought + "1 sell " + call + " q=1 p=1 a=100\n51 assignment " + call + "\n53 sell A q=100 p=12", "realized=300 held=0 holes=0"},
		"call adjusted":  {funded + "1 sell " + call + " q=1 p=1.5 a=150\n5 merger " + call + " q=1 swap\n5 merger B240621C00006000 q=-2\n9 buy B240621C00006000 q=2 p=0.25 a=-50", "realized=100 held=0 holes=0"},
		"call exercised": {funded + "1 buy " + call + " q=1 p=1 a=-100\n9 exercise " + call + " q=-1\n9 buy A q=100 p=12", "A:100:cost=1300:value=1200 held=1"},
		"put exercised":  {bought + "1 buy " + put + " q=1 p=1 a=-100\n9 exercise " + put + " q=1\n9 sell A q=100 p=9", "realized=-200 held=0"},

		"own lots":      {"0 deposit a=900 in=1\n0 deposit a=900 in=2\n0 buy A q=10 p=20 in=2\n5 buy A q=9 p=100 in=1\n9 sell A q=9 p=95 in=1", "realized=-45 unrealized=750"},
		"cash moved":    {"0 deposit a=900 in=1\n3 withdrawal a=-500 in=1\n5 deposit a=500 in=2", "in=900 out=0 return=0"},
		"journaled":     {bought + "5 transfer A q=100 p=30\n5 transfer A q=-100 p=30\n9 sell A q=100 p=30", "realized=2000 unrealized=0 in=10000"},
		"shares moved":  {"0 deposit a=1000 in=1\n0 buy A q=100 p=10 in=1\n5 transfer A q=-100 in=1\n9 transfer A q=60 in=2\n9 transfer A q=40 p=12 in=2", "2A:100:cost=1000:value=1200 in=1000 out=0"},
		"unknown cost":  {"0 balance A q=10 p=500 a=3000\n0 balance A q=2 p=500", "A:12:cost=3000:value=6000:unknown=2"},
		"zero cost":     {"0 transfer A q=2 p=500 free\n5 sell A q=2 p=500", "realized=1000 unknown=0 profit=0"},
		"split of both": {"0 transfer A q=10 p=90 a=900 in=1\n0 transfer A q=5 a=450 in=2\n5 split A q=20 in=1\n8 split A q=10 in=2", "end=1350 return=0 holes=0"},

		"conversions":      {"0 deposit a=1000\n1 exchange a=-110\n1 exchange a=-220\n1 exchange a=100 c=EUR\n1 exchange a=200 c=EUR\n2 interest a=5 c=JPY", "in=1000 out=0 end=1000"},
		"running balance":  {"0 buy A q=10 p=10 cash=400\n5 dividend A a=5 cash=405", "start=500 cash=405 holes=0"},
		"rows of one time": {"0 deposit a=100 cash=100\n5 interest a=5 cash=107\n5 interest a=2 cash=102", "in=100 cash=107 holes=0"},
		"balance is early": {"0 deposit a=100 cash=100\n4 interest a=1 cash=151\n5 deposit a=50 cash=151", "in=150 out=0 holes=0"},
		"balance differs":  {"0 deposit a=100 cash=100\n5 interest a=5 cash=155", "in=150 profit=5 holes=1"},
	} {
		t.Run(name, func(t *testing.T) { want(t, Query{Entries: entries(c[0])}, c[1]) })
	}
}

func TestTheOwnersShareOfASpinOff(t *testing.T) {
	ledger := Ledger{
		Entries:  entries(funded + "0 buy A q=100 p=50\n0 buy B q=1 p=1\n5 spin_off N q=25\n400 sell N q=25 p=40"),
		SpinOffs: []SpinOffCost{{Symbol: "N", Parent: "A", Share: decimal.New(2, -1)}},
	}
	r := want(t, Query{Ledgers: []Ledger{ledger}}, "realized=0 unknown=0 A:100:cost=4000:value=4000 holes=0")
	if closed := r.ClosedLots[0]; closed.Acquired != start || !closed.LongTerm() {
		t.Errorf("the new shares lost their parent's date: %+v", closed)
	}
}

func TestOneAccountAndSeveralPortfolios(t *testing.T) {
	const sent, received = "0 deposit a=1500 in=1\n0 buy A q=100 p=10 in=1\n5 transfer A q=-100 in=1\n5 withdrawal a=-500 in=1\n",
		"7 deposit a=500 in=2\n7 transfer A q=100 p=12 in=2\n9 sell A q=100 p=13 in=2"
	want(t, Query{Entries: entries(sent + received), Account: "2"}, "in=1700 profit=100 realized=300 end=1800")
	want(t, Query{Entries: entries(sent + received), Account: "1"}, "in=1500 out=1500 end=0")
	want(t, Query{Ledgers: []Ledger{{Name: "x", Entries: entries(sent)}, {Name: "y", Entries: entries(received)}}}, "in=1500 out=0 realized=300 return=0.2")
	if _, err := Explain(t.Context(), Query{Entries: entries(sent), Account: "9"}); err != ErrNoAccount { //nolint:errorlint // it is not wrapped
		t.Error(err)
	}
}

func TestAnOpeningBalanceSaysSoAndAbsorbsNoUnreadRow(t *testing.T) {
	ledger := Ledger{Entries: entries("0 deposit a=100\n9 balance A q=5 p=20 a=50\n9 balance a=130")}
	r := want(t, Query{Ledgers: []Ledger{ledger}}, "start=130 holes=0")
	wantSentence(t, r.Notes, "inferred")
	if !r.Reconciliations[0].Inferred || !r.Reconciliations[1].Inferred {
		t.Errorf("%+v", r.Reconciliations)
	}
	ledger.Unread = []UnreadRow{{Date: start.AddDays(4)}}
	r = want(t, Query{Ledgers: []Ledger{ledger}}, "start=0 in=230 profit=0 holes=2 A:5:cost=50:value=100")
	if d := r.Reconciliations[0].Differences[0]; d.Ledger.String() != "100" || d.Stated.String() != "130" {
		t.Errorf("%+v", d)
	}
}

func TestLotMethods(t *testing.T) {
	const trades = funded + "0 buy A q=10 p=20\n1 buy A q=10 p=40\n2 buy A q=10 p=27\n3 sell A q=15 p=50\n3 buy A q=5 p=10\n5 sell A q=10 p=50"
	for method, figures := range map[LotMethod]string{
		FIFO:    "realized=515 A:10:cost=185:value=500",
		LIFO:    "realized=530 A:10:cost=200:value=500",
		HIFO:    "realized=480 A:10:cost=150:value=500",
		Average: "realized=572.5 A:10:cost=242.5:value=500",
	} {
		want(t, Query{Ledgers: []Ledger{{Entries: entries(trades), Accounts: []Account{{Lots: method}}}}}, figures)
	}
}

func TestLotsMatchBeancount(t *testing.T) {
	type gains struct {
		Short    decimal.Decimal `json:"short_term"`
		Long     decimal.Decimal `json:"long_term"`
		Realized decimal.Decimal
	}
	var reference struct {
		Cases []struct {
			Rows       [][5]json.RawMessage
			FIFO, LIFO gains
		}
	}
	data, err := os.ReadFile("testdata/lots.json")
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(data, &reference))
	for _, c := range reference.Cases {
		var ledger Ledger
		for _, row := range c.Rows {
			e := Entry{Currency: "USD"}
			for i, field := range []any{&e.Date, &e.Kind, &e.Symbol, &e.Quantity, &e.Price} {
				testenv.Must(t, json.Unmarshal(row[i], field))
			}
			ledger.Entries = append(ledger.Entries, e.Signed())
		}
		for method, right := range map[LotMethod]gains{FIFO: c.FIFO, LIFO: c.LIFO} {
			ledger.Accounts = []Account{{Lots: method}}
			r := want(t, Query{Ledgers: []Ledger{ledger}}, "realized="+right.Realized.String())
			var got gains
			for _, closed := range r.ClosedLots {
				if closed.LongTerm() {
					got.Long = got.Long.Add(closed.Gain())
				} else {
					got.Short = got.Short.Add(closed.Gain())
				}
			}
			if !got.Long.Equal(right.Long) || !got.Short.Equal(right.Short) {
				t.Errorf("%s: got %v, want %v", method, got, right)
			}
		}
	}
}

func TestLongTermIsMoreThanAYear(t *testing.T) {
	leapDay := calendar.NewDate(2024, 2, 29)
	for closed, long := range map[calendar.Date]bool{calendar.NewDate(2025, 2, 28): false, calendar.NewDate(2025, 3, 1): true} {
		if (ClosedLot{Lot: Lot{Acquired: leapDay}, Closed: closed}).LongTerm() != long {
			t.Errorf("sold on %s", closed)
		}
	}
}

func TestAPlanKeepsTheSharesThatCoverACall(t *testing.T) {
	q := Query{Entries: entries("0 deposit a=1500\n0 buy A q=150 p=10\n0 sell " + call + " q=1 p=1 a=100"), Symbols: []string{"B"}}
	q.Quotes = []Quote{{Symbol: "B", Date: start, Price: decimal.New(1, 0)}}
	trades, _, err := want(t, q, "end=1500").Rebalance(map[string]decimal.Decimal{"B": decimal.New(1, 0)}, 0)
	if err != nil || len(trades) != 2 || trades[0].Quantity.String() != "-50" || trades[1].Quantity.String() != "600" {
		t.Errorf("%+v, %v", trades, err)
	}
}

func TestHugeNumbersStayExact(t *testing.T) {
	const huge = "123456789012345.1"
	want(t, Query{Entries: entries("0 balance A q=" + huge + " p=" + huge + " a=1")}, "end=15241578753238693811920201494.01")
	if _, err := Explain(t.Context(), Query{Entries: entries("0 balance A q=1e20 p=1e20 a=1")}); err == nil {
		t.Error("a holding too large to be exact was taken")
	}
	if _, err := Explain(t.Context(), Query{Entries: entries("0 deposit a=1e9999")}); err == nil {
		t.Error("a number of 10,000 digits was taken")
	}
}
