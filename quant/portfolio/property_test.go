package portfolio

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
)

const lastDay = 20

func anyEntry(kinds []Kind) *rapid.Generator[Entry] {
	return rapid.Custom(func(t *rapid.T) Entry {
		// Few distinct numbers, so that entries often match each other.
		number := func(signed bool) decimal.Decimal {
			n := rapid.OneOf(rapid.SampledFrom([]int64{0, 1000, 12000, 100000}), rapid.Int64Range(0, 99999)).Draw(t, "number")
			if signed && rapid.Bool().Draw(t, "negative") {
				n = -n
			}
			return decimal.New(n, -3)
		}
		rarely := func() bool { return rapid.IntRange(0, 7).Draw(t, "rarely") == 7 }
		e := Entry{
			Date: start.AddDays(rapid.IntRange(0, lastDay).Draw(t, "day")), Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Currency: "USD",
			Account: rapid.SampledFrom([]string{"1", "2"}).Draw(t, "account"), Order: rapid.Int32Range(0, 2).Draw(t, "order"),
			Symbol:   rapid.SampledFrom([]string{"A", "B", "A240510C00012000", ""}).Draw(t, "symbol"),
			Effect:   rapid.SampledFrom([]Effect{"", Opens, Closes, Nets}).Draw(t, "effect"),
			Quantity: number(true), Price: number(false), Amount: number(true), Swap: rarely(), ZeroCost: rarely(),
		}
		if rarely() {
			e.Value, e.Accrued = number(false), number(false)
		}
		if rarely() && e.takesCharges() {
			e.Fee, e.Tax = number(false), number(false)
		}
		if rarely() {
			e.CashAfter = decimal.NewNullDecimal(number(true))
		}
		if e = e.Signed(); e.isTrade() && rarely() {
			e.Cancels, e.Quantity, e.Amount = true, e.Quantity.Neg(), e.Amount.Neg()
		}
		return e
	}).Filter(func(e Entry) bool { return e.Check() == nil })
}

func anyQuery(t *rapid.T, kinds []Kind) Query {
	ledger := Ledger{
		Entries:  rapid.SliceOfN(anyEntry(kinds), rapid.IntRange(1, 30).Draw(t, "least"), 40).Draw(t, "entries"),
		Accounts: []Account{{Lots: rapid.SampledFrom([]LotMethod{FIFO, LIFO, HIFO, Average}).Draw(t, "method")}},
	}
	t.Log(describe(ledger.Entries))
	return Query{Ledgers: []Ledger{ledger}, To: start.AddDays(lastDay), Records: true}
}

// In one currency nothing may be left over for the currency effect.
func TestThePartsSumExactly(t *testing.T) {
	kinds := slices.DeleteFunc(Kinds(), func(k Kind) bool { return k == Exchange })
	testenv.Property(t, func(t *rapid.T) {
		q := anyQuery(t, kinds)
		q.From = start.AddDays(rapid.IntRange(-1, lastDay).Draw(t, "from"))
		if rapid.Bool().Draw(t, "one account") {
			q.Account = q.Ledgers[0].Entries[0].Account
		}
		if rapid.Bool().Draw(t, "library") {
			merger := RecordedMerger{
				Date: start.AddDays(rapid.SampledFrom([]int{9, lastDay, lastDay + 1}).Draw(t, "merged")), NewShares: decimal.New(1, 0), OldShares: decimal.New(3, 0),
				Symbol: rapid.SampledFrom([]string{"", "B", "C"}).Draw(t, "into"), Cash: rapid.SampledFrom([]float64{0, 6}).Draw(t, "cash"),
			}
			series := Series{Splits: splitOn(7, 2, 1), Mergers: []RecordedMerger{merger}}
			q.Library = memoryLibrary{"A": closes(0, 0, 12, 12.5, 0, 0, 11, 6, 6.1).with(series)}
		}
		r, err := Explain(t.Context(), q)
		if err != nil {
			t.Fatal(err)
		}
		bySymbol := decimal.Zero
		for _, parts := range r.BySymbol {
			bySymbol = bySymbol.Add(parts.Sum())
		}
		if !r.Sum().Equal(r.Profit()) || !bySymbol.Equal(r.Profit()) {
			t.Fatalf("%s\n%q", digest(r), r.Holes)
		}
		for _, p := range r.Positions {
			var quantity, cost decimal.Decimal
			for _, lot := range p.Lots {
				quantity, cost = quantity.Add(lot.Quantity), cost.Add(lot.Cost)
				if lot.Quantity.Sign() != p.Quantity.Sign() {
					t.Fatalf("%+v has long and short lots, or an empty one", p)
				}
			}
			if !quantity.Equal(p.Quantity) || !cost.Equal(p.Cost) {
				t.Fatalf("the lots of %+v do not add up", p)
			}
		}
		q.EndsOnly = true
		if ends, err := Explain(t.Context(), q); err != nil || digest(ends) != digest(r) {
			t.Fatalf("with daily values: %s\nwithout: %s, %v", digest(r), digest(ends), err)
		}
	})
}

func TestASplitChangesNoValue(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q := anyQuery(t, []Kind{Buy, Sell, Deposit, Dividend, Transfer, Balance})
		q.To++
		last := Entry{Date: q.To, Kind: Interest, Currency: "USD", Account: q.Ledgers[0].Entries[0].Account}
		q.Ledgers[0].Entries = append(q.Ledgers[0].Entries, last)
		before, err := Explain(t.Context(), q)
		if err != nil {
			t.Fatal(err)
		}
		ratio := rapid.SampledFrom([]string{"2", "3", "7", "1.5", "0.1", "0.25"}).Draw(t, "ratio")
		split := Entry{Date: q.To, Kind: Split, Symbol: "A", Ratio: decimal.RequireFromString(ratio), Currency: "USD", Account: last.Account}
		q.Ledgers[0].Entries = append(q.Ledgers[0].Entries, split)
		after, err := Explain(t.Context(), q)
		if err != nil || !after.End.Equal(before.End) || !after.Profit().Equal(before.Profit()) || !after.Realized.Equal(before.Realized) {
			t.Fatalf("%s became\n%s, %v", digest(before), digest(after), err)
		}
		for i, p := range after.Positions {
			if old := before.Positions[i]; !p.Cost.Equal(old.Cost) || !p.Value.Equal(old.Value) {
				t.Fatalf("%+v became %+v", old, p)
			}
		}
	})
}

// describe prints entries only if a failure is shown.
type describe []Entry

func (d describe) String() string {
	text, _ := json.Marshal([]Entry(d))
	return strings.ReplaceAll(string(text), "},", "},\n")
}
