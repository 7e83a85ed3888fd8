package portfolio

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// record is an entry in a merge.
type record struct {
	*portfolio.Entry
	// from is the last import that had it, and index its place among that one's entries, or -1 if it was read again.
	from  *batch
	index int
	// shared is set once files of two sources have had it.
	shared bool
	// mends are the skipped rows that it stands for.
	mends []rowKey
}

func recordsOf(b *batch, entries []portfolio.Entry) []*record {
	records := make([]*record, len(entries))
	for i := range entries {
		records[i] = &record{Entry: &entries[i], from: b, index: i}
	}
	return records
}

func isCorrection(e *portfolio.Entry) bool {
	return !e.Acquired.IsZero() && e.Quantity.IsZero() && e.Kind != portfolio.Balance
}

// day is where a record is kept. Exports may differ on when a correction was posted, but not on the day that it corrects.
func (r *record) day() calendar.Date {
	if isCorrection(r.Entry) {
		return r.Acquired
	}
	return r.Date
}

// likeness is what two exports agree on for one entry. They may round its price differently, and name its instrument differently.
type likeness struct {
	date                       calendar.Date
	kind                       portfolio.Kind
	quantity, amount, currency string
}

// candidates are the records that are alike, and agree on as much more as a pass asks.
type candidates struct {
	likeness
	symbol, account, id string
	// A correction matches only another correction, unless the pass mixes them with ordinary payments.
	corrects, mixesCorrections bool
}

// passes go from the surest match to the least sure, so that a loose match takes no record from an exact one.
var passes = []func(*record) candidates{
	func(r *record) candidates { return candidates{symbol: r.Symbol, account: r.Account, id: r.ID} },
	func(r *record) candidates { return candidates{symbol: r.Symbol, id: r.ID} },
	func(r *record) candidates { return candidates{symbol: r.Symbol, account: r.Account} },
	func(r *record) candidates { return candidates{symbol: r.Symbol} },
	func(*record) candidates { return candidates{} },
	func(*record) candidates { return candidates{mixesCorrections: true} },
}

// mostTried keeps a day with very many entries that are alike from taking quadratic time.
const mostTried = 64

// match returns, for each incoming record, the known one that is the same entry, or nil.
// A known record accounts for one at most, so two identical trades stay two.
func match(known, incoming []*record) []*record {
	twins := make([]*record, len(incoming))
	if len(known) == 0 {
		return twins
	}
	if slices.EqualFunc(known, incoming, sameRow) { // as on most days of two exports that overlap
		return slices.Clone(known)
	}
	left, unmatched := likenessesOf(known), likenessesOf(incoming)
	for _, pass := range passes {
		if len(left) == 0 || len(unmatched) == 0 {
			break
		}
		free := make(map[candidates][]*record, len(left))
		for _, r := range left {
			key := r.key(pass)
			free[key] = append(free[key], r.record)
		}
		taken := map[*record]bool{}
		unmatched = slices.DeleteFunc(unmatched, func(r compared) bool {
			key := r.key(pass)
			twin, rest := takeTwin(free[key], r.record)
			if twin == nil {
				return false
			}
			twins[r.place], free[key], taken[twin] = twin, rest, true
			return true
		})
		left = slices.DeleteFunc(left, func(r compared) bool { return taken[r.record] })
	}
	return twins
}

// sameRow reports whether the first pass would match two records.
func sameRow(known, incoming *record) bool {
	a, b := known.Entry, incoming.Entry
	sameTexts := a.Date == b.Date && a.Kind == b.Kind && a.Currency == b.Currency && a.Symbol == b.Symbol && a.Account == b.Account && a.ID == b.ID
	return sameTexts && sameNumber(a.Quantity, b.Quantity) && sameNumber(a.Amount, b.Amount) && incoming.mayBe(known)
}

// sameNumber spares the comparison of zeros, which allocates.
func sameNumber(a, b decimal.Decimal) bool {
	return a.Sign() == b.Sign() && (a.Sign() == 0 || a.Equal(b))
}

// compared is a record with its likeness, and its place in its list.
type compared struct {
	*record
	likeness likeness
	place    int
}

func likenessesOf(records []*record) []compared {
	list := make([]compared, len(records))
	for i, r := range records {
		list[i] = compared{r, likeness{r.day(), r.Kind, r.Quantity.String(), r.Amount.String(), r.Currency}, i}
	}
	return list
}

func (r compared) key(pass func(*record) candidates) candidates {
	key := pass(r.record)
	key.likeness = r.likeness
	key.corrects = isCorrection(r.Entry) && !key.mixesCorrections
	return key
}

func takeTwin(free []*record, r *record) (twin *record, rest []*record) {
	at := slices.IndexFunc(free[:min(len(free), mostTried)], r.mayBe)
	if at < 0 {
		return nil, free
	}
	twin = free[at]
	copy(free[1:at+1], free[:at])
	return twin, free[1:]
}

// mayBe reports whether nothing tells two records apart that are alike.
func (r *record) mayBe(other *record) bool {
	// An export that ends before a correction was posted has at most the payment that it corrects.
	if r.Date != other.Date && (r.Date > other.from.Last || other.Date > r.from.Last) {
		return false
	}
	// Each format has ids of its own, and 0.2.0's ledger does not say which format an id is from.
	comparableIDs := r.from.Format == other.from.Format || other.from.isLegacy()
	sameAccount := r.Account == other.Account && r.Account != "" || agree(r.Account, other.Account) && sameBroker(r.from.Broker, other.from.Broker)
	return sameAccount && (agree(r.ID, other.ID) || !comparableIDs) && r.Cancels == other.Cancels && sameInstrument(r.Entry, other.Entry)
}

// agree reports whether two values are the same, as far as they are known.
func agree(a, b string) bool { return a == b || a == "" || b == "" }
