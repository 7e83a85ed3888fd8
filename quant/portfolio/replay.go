package portfolio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Query asks about a ledger from the close of one day to the close of another.
type Query struct {
	Entries []Entry
	// Of two quotes for one symbol and day, the later in the list counts.
	Quotes []Quote
	// Currency is that of the totals.
	Currency string
	// From is moved up to the ledger's opening, if it is earlier or zero.
	From, To calendar.Date
}

// Explain replays a ledger. The work grows with the entries plus the quotes, not with their product.
func Explain(ctx context.Context, q Query) (*Report, error) {
	entries, err := q.arranged()
	if err != nil {
		return nil, err
	}
	b, first := newBook(entries, q.Currency, newRates(q.Quotes)), firstStatement(entries)
	opened := entries[0].Date
	if entries[0].Kind != Balance {
		opened--
	}
	if q.To < opened {
		return nil, fmt.Errorf("the ledger starts on %s, after %s", entries[0].Date, q.To)
	}
	r := &Report{Currency: q.Currency, From: max(q.From, opened), To: q.To}

	quotes := map[calendar.Date][]Quote{opened: nil, r.From: nil, r.To: nil}
	for _, e := range entries {
		quotes[e.Date] = nil
	}
	for _, quote := range q.Quotes {
		quotes[quote.Date] = append(quotes[quote.Date], quote)
	}
	overdrawn := map[string]bool{}
	for _, b.day = range slices.Sorted(maps.Keys(quotes)) {
		var today []Entry
		if today, entries = cutDay(entries, b.day); b.day == opened {
			b.markAll(today, quotes[b.day])
			if err := b.open(ctx, first); err != nil {
				return nil, err
			}
		}
		before, err := b.pass(ctx, today, quotes[b.day])
		if err != nil {
			return nil, err
		}
		b.noteOverdrafts(overdrawn)
		if b.day == r.From {
			r.begin(b)
		} else if b.day > r.From {
			r.addDay(b, before)
		}
		if b.day == r.To {
			break
		}
	}
	r.end(b)
	return r, nil
}

func (q Query) arranged() ([]Entry, error) {
	if len(q.Entries) == 0 {
		return nil, errors.New("the ledger is empty")
	}
	if q.To < q.From {
		return nil, fmt.Errorf("the period ends on %s, before it starts on %s", q.To, q.From)
	}
	for i, e := range q.Entries {
		if err := e.Check(); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i, err)
		}
	}
	for _, quote := range q.Quotes {
		if !quote.Price.IsPositive() || quote.Date.IsZero() {
			return nil, fmt.Errorf("the price of %s on %s must have a date and be above 0", quote.Symbol, quote.Date)
		}
	}
	return arrange(q.Entries), CheckCurrency(q.Currency)
}

func newBook(entries []Entry, base string, r rates) *book {
	b := &book{
		base: base, rates: r, tally: newTally(), positions: map[string]*Position{},
		cash: map[string]decimal.Decimal{}, invested: map[string]decimal.Decimal{}, rateGaps: map[string]Gap{},
	}
	for _, e := range entries {
		if _, seen := b.cash[e.Currency]; !seen {
			rate, _ := r.on(e.Date, e.Currency, base)
			b.cash[e.Currency], b.unconvertible = decimal.Zero, b.unconvertible || rate.IsZero()
		}
		if e.MovesShares() || e.Kind == Balance && e.Symbol != "" {
			p := b.position(e.Symbol, e.Currency)
			p.listing = cmp.Or(p.listing, e.Listing)
		}
	}
	return b
}

func cutDay(entries []Entry, day calendar.Date) (today, later []Entry) {
	n := 0
	for n < len(entries) && entries[n].Date == day {
		n++
	}
	return entries[:n], entries[n:]
}

// pass applies one day. It returns what the morning's holdings were worth at the day's prices.
func (b *book) pass(ctx context.Context, today []Entry, quotes []Quote) (before decimal.Decimal, err error) {
	b.paidIn, b.paidOut, b.found, b.arriving = decimal.Zero, decimal.Zero, decimal.Zero, map[string]bool{}
	for _, e := range today {
		if e.Kind == Merger && e.Quantity.IsPositive() {
			b.arriving[e.Symbol] = true
		}
	}
	var moves, balances []Entry
	for _, e := range today {
		switch step := e.step(); {
		case ctx.Err() != nil:
			return before, ctx.Err()
		case step == stepState:
			balances = append(balances, e)
		case step > stepReshape:
			moves = append(moves, e)
		case !b.reshape(e):
			moves = append(moves, Entry{Date: e.Date, Kind: Transfer, Symbol: e.Symbol, Quantity: e.Quantity, Currency: e.Currency})
		}
	}
	b.writeOff()
	b.markAll(today, quotes)
	before = b.value().Sub(b.found)
	for _, e := range moves {
		if err := b.apply(e); err != nil {
			return before, err
		}
	}
	b.reconcile(balances)
	return before, ctx.Err()
}

// markAll takes the day's prices, the most trusted last.
func (b *book) markAll(today []Entry, quotes []Quote) {
	for _, e := range today {
		p, source, cost := b.positions[e.Symbol], FromTrade, decimal.Zero
		if p == nil {
			continue
		}
		if e.Kind == Balance {
			if source = FromStatement; e.Quantity.Equal(p.Quantity) && e.Currency == p.Currency {
				cost = e.Amount.Abs()
			}
		}
		b.mark(p, e.sharePrice(), cost, e.Currency, source)
	}
	for _, quote := range quotes {
		b.markQuote(quote)
	}
}

// noteOverdrafts flags each currency the first time that a day ends with it overdrawn.
func (b *book) noteOverdrafts(noted map[string]bool) {
	for _, currency := range slices.Sorted(maps.Keys(b.cash)) {
		if cash := b.cash[currency]; cash.IsNegative() && !noted[currency] {
			noted[currency] = true
			b.hole("cash falls to %s %s: deposits or an opening balance are missing, unless that was borrowed.", cash, currency)
		}
	}
}
