package portfolio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// Kinds of event that are in no ledger.
const (
	// spent is an entry that another event has taken over.
	spent Kind = ""
	// opening gives an account what it held before its first entry.
	opening Kind = "opening"
	// firstClose is the day from which the library prices an instrument.
	firstClose Kind = "first close"
	quoted     Kind = "quote"
	// lastPrice is the day of expiry of an option that no entry ends.
	lastPrice Kind = "last price"
	// inTransit is cash on its way to another account, or that of a trade which was cancelled.
	inTransit Kind = "in transit"
	// runningCash is a running balance at the end of its day.
	runningCash Kind = "running cash"
)

// event is an entry in the replay's terms. Pence have become pounds.
type event struct {
	*Entry
	date calendar.Date
	// serial is the entry's place in its ledger.
	serial int32
	summary
	kind Kind
	// cashBalance is the account's cash in the entry's currency.
	cashBalance *cashBalance
	position    *position
	// price is what the event says that one unit was worth, in the instrument's currency, or zero.
	quantity, amount, price num
	// rate is the entry's own, from its currency to that of its listing, or zero.
	rate float64
	// links is set for the few events that act together with others.
	*links
}

// summary has what the replay asks of every entry. It is copied, since entries are large and seldom in the processor's cache.
type summary struct {
	order                        int32
	cancels, inPence, hasListing bool
	// hasCharges is true if there is a fee, a tax or accrued interest.
	hasCharges  bool
	effect      Effect
	statedPrice num
}

func summarize(e *Entry) summary {
	return summary{
		order: e.Order, cancels: e.Cancels, inPence: e.Currency == pence, hasListing: e.Listing != "",
		hasCharges: !isZero(e.Fee) || !isZero(e.Tax) || !isZero(e.Accrued), effect: e.Effect, statedPrice: toNum(e.Price),
	}
}

type links struct {
	// departure is what a merger's arrival replaces.
	departure *event
	// options ended in this trade of their shares.
	options []*event
	// counterpart is the other position that takes part: the one that holds a transfer's shares on their way,
	// a merger's new shares, a spin-off's parent, or the shares that an option's end delivers.
	counterpart *position
	// instrument is that of a quote or a split, which belong to no one account.
	instrument *instrument
	split      *split
	// underlying is what an option that gets its last price is on.
	underlying *instrument
	// account is that of an opening.
	account *account
	// unreturned is the cash that a cancellation did not give back.
	unreturned num
	// short lets a sale go beyond the holding, and marks the sides of a short holding's merger or transfer, whose signs are reversed.
	short bool
	// mayBeShort marks the trades of shares that were either sold short or bought before the ledger.
	// mayCover is the part of such a purchase that would cover the short sale.
	mayBeShort bool
	mayCover   num
	// unheld marks a merger's negative side of shares that are not held long.
	unheld bool
	// passing marks a running balance whose difference from the ledger does not last.
	passing bool
	// implied marks a link or an event that no entry states.
	implied bool
}

// unlinked is shared by all events that have no links, and is never written to.
var unlinked = &links{}

// blank stands in for the entry of an event that has none.
var blank = &Entry{}

func (e *event) link() *links {
	if e.links == unlinked {
		e.links = &links{}
	}
	return e.links
}

// money converts one of the entry's other amounts.
func (e *event) money(amount num) num {
	if e.inPence {
		return amount.Mul(hundredth)
	}
	return amount
}

var hundredth = fromFloat(0.01)

// cash returns what the event adds to its cash balance.
func (e *event) cash() num {
	switch e.kind {
	case Balance, Transfer, SpinOff, Award, Split, runningCash, spent:
		return zero
	}
	return e.amount
}

// quantityAfter returns what the event makes of a holding, as far as that is known before the replay.
func (e *event) quantityAfter(held num) num {
	switch {
	case e.stage() == stageOptionEnd && (e.quantity.IsZero() || e.quantity.Abs().GreaterThan(held.Abs())):
		return zero
	case e.stage() == stageOptionEnd:
		return held.Sub(withSign(e.quantity, held))
	case e.kind == Split && e.quantity.IsZero():
		return held.Mul(toNum(e.Ratio))
	case e.kind.movesShares():
		return held.Add(e.quantity)
	}
	return held
}

// schedule adds an event that is in no ledger.
func (b *book) schedule(date calendar.Date, kind Kind) *event {
	e := &event{Entry: blank, date: date, kind: kind, links: unlinked}
	b.events = append(b.events, e)
	return e
}

// readLedgers turns every entry into an event of its account.
func (b *book) readLedgers() error {
	for _, ledger := range append([]Ledger{{Entries: b.query.Entries}}, b.query.Ledgers...) {
		if err := b.readLedger(&ledger); err != nil {
			return err
		}
	}
	if len(b.events) == 0 {
		return errors.New("the ledger is empty")
	}
	arrange(b.events)
	return nil
}

func (b *book) readLedger(ledger *Ledger) error {
	accounts := b.openAccounts(ledger)
	events := make([]event, len(ledger.Entries))
	b.events = slices.Grow(b.events, len(events)+len(accounts))
	var a *account
	for i := range ledger.Entries {
		entry, e := &ledger.Entries[i], &events[i]
		if err := entry.check(); err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
		if i == 0 || entry.Account != ledger.Entries[i-1].Account {
			a = accounts[entry.Account]
		}
		a.cover(entry)
		e.Entry, e.date, e.kind, e.links = entry, entry.Date, entry.Kind, unlinked
		e.serial, e.summary = int32(i), summarize(entry)
		b.hasRunningCash = b.hasRunningCash || entry.CashAfter.Valid
		e.cashBalance = a.cashBalance(b.currency(entry.Currency))
		if !entry.statesRate() && !ledger.Uncounted {
			e.cashBalance.currency.uses++
		}
		e.quantity, e.amount = toNum(entry.Quantity), e.money(toNum(entry.Amount))
		b.events = append(b.events, e)
	}
	return nil
}
