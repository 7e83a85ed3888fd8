package portfolio

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// WashDays is how long before and after a sale at a loss a purchase washes it.
const WashDays = 30

// Wash is a purchase that took part of a loss. A taxable account's adds that to its basis.
type Wash struct {
	// Symbol is that of the shares, or of an option to buy them.
	Account, Symbol string
	Tax             TaxTreatment
	Bought          calendar.Date
	// Quantity is in the shares that were sold.
	Quantity, Disallowed decimal.Decimal
}

// purchase is one entry that bought shares. They never replace each other.
// It outlives the replay in a report, so it points to nothing of the book.
type purchase struct {
	account string
	tax     TaxTreatment
	day     calendar.Date
	serial  int
}

// holdingPeriod is what taxes need to know of a lot besides its cost. Lots share one, so it is never changed.
type holdingPeriod struct {
	since calendar.Date
	// orEarlier is true if the shares had been held for an unknown time by then.
	orEarlier bool
	// purchase is nil for shares that were not bought within the ledger.
	purchase *purchase
	// matched is true once the shares have washed a loss, which each can do only once.
	matched bool
}

func (l *lot) holdingPeriod() holdingPeriod {
	if l.period == nil || l.period.purchase == nil && !l.acquired.IsZero() {
		return holdingPeriod{since: l.acquired}
	}
	return *l.period
}

// candidate is a lot that may replace shares which are sold at a loss.
type candidate struct {
	position *position
	lot      *lot
}

func (c candidate) isOpenOn(day calendar.Date) bool {
	return c.lot.quantity.IsPos() && !c.lot.period.matched && day-c.lot.period.purchase.day <= WashDays
}

// sharesEach returns how many shares of a security one unit of a position stands for.
func (p *position) sharesEach(of *security) num {
	if p.security == of {
		return one
	}
	return p.instrument.multiplier
}

// openLoss is what no purchase has yet washed of a loss. Its amount is positive, in the base currency.
type openLoss struct {
	disposal         *Disposal
	instrument       *instrument
	quantity, amount num
	// splitOn is the last day on which a split changed its quantity.
	splitOn calendar.Date
}

// washWindow is a security's recent purchases and losses, each in order unless shuffled.
type washWindow struct {
	candidates []candidate
	shuffled   bool
	losses     []*openLoss
	// underlying is set for a call.
	underlying *security
	reported   *recentTrades
}

// offer notes a lot that has just joined a position, if it could wash a loss.
func (p *position) offer(l *lot) {
	if l.period == nil || l.period.purchase == nil || l.period.matched {
		return
	}
	for _, s := range p.security.withUnderlying() {
		w := &s.window
		if n := len(w.candidates); n > 0 && w.candidates[n-1].lot.period.purchase.serial > l.period.purchase.serial {
			w.shuffled = true
		}
		w.candidates = append(w.candidates, candidate{p, l})
	}
}

// withUnderlying returns the securities whose losses a purchase of this one washes.
func (s *security) withUnderlying() []*security {
	if s.window.underlying != nil {
		return []*security{s, s.window.underlying}
	}
	return []*security{s}
}

// linkCalls ties each call to the shares that it would buy, which may be in another account.
func (b *book) linkCalls() error {
	if !b.query.Taxes {
		return nil
	}
	bySymbol := map[string]*security{}
	for _, in := range b.instruments {
		for _, symbol := range in.symbols {
			if len(in.positions) > 0 && in.Option.IsZero() {
				bySymbol[symbol] = in.security
			}
		}
	}
	for _, in := range b.instruments {
		if !in.Option.IsZero() && !in.Option.Put {
			in.window.underlying = bySymbol[in.Option.Underlying]
		}
	}
	return nil
}

func (w *washWindow) sort() {
	if w.shuffled {
		slices.SortStableFunc(w.candidates, func(a, b candidate) int { return a.lot.period.purchase.serial - b.lot.period.purchase.serial })
		w.shuffled = false
	}
}

// washLoss matches a loss with the earlier purchases that are still held, and leaves the rest open to later ones.
func (b *book) washLoss(p *position, d *Disposal) {
	loss := &openLoss{disposal: d, instrument: p.instrument, quantity: toNum(d.Quantity), amount: toNum(d.Basis.Sub(d.Proceeds))}
	w := &p.security.window
	w.sort()
	var ownPurchase []candidate
	next := 0
	for next < len(w.candidates) && loss.quantity.IsPos() {
		switch c := w.candidates[next]; {
		case !c.isOpenOn(b.day):
			next++
		case c.lot.period.purchase == d.purchase:
			ownPurchase = append(ownPurchase, c)
			next++
		default:
			b.match(loss, c)
		}
	}
	// What was passed is of no more use, except the rest of the purchase that was sold from.
	next -= len(ownPurchase)
	copy(w.candidates[next:], ownPurchase)
	w.candidates = w.candidates[next:]
	if loss.quantity.IsPos() {
		w.losses = append(w.losses, loss)
	}
}

// newPurchase returns the holding period of shares that are bought now, or nil if taxes were not asked for.
func (b *book) newPurchase(p *position) *holdingPeriod {
	if !b.query.Taxes {
		return nil
	}
	b.purchases++
	return &holdingPeriod{since: b.day, purchase: &purchase{account: p.account.name, tax: p.account.Tax, day: b.day, serial: b.purchases}}
}

// washEarlierLosses matches the lot that a position has just bought with the open losses, the earliest first.
// The first shares may have washed a loss already, as the calls that were exercised for them.
func (b *book) washEarlierLosses(p *position, bought *holdingPeriod, alreadyMatched num) {
	candidates := p.security.window.candidates
	if len(candidates) == 0 || candidates[len(candidates)-1].lot.period != bought {
		return // it only closed a short position
	}
	c := candidates[len(candidates)-1]
	if alreadyMatched.IsPos() {
		c.setApart(smaller(alreadyMatched, c.lot.quantity))
	}
	for _, s := range p.security.withUnderlying() {
		w := &s.window
		for len(w.losses) > 0 && c.isOpenOn(b.day) {
			if loss := w.losses[0]; loss.quantity.IsPos() && b.day-loss.disposal.Sold <= WashDays {
				b.match(loss, c)
			} else {
				w.losses = w.losses[1:]
			}
		}
	}
}

// splitLosses keeps the open losses of an instrument in the shares of today.
func (b *book) splitLosses(in *instrument, after, before num) {
	if !after.IsPos() || !before.IsPos() {
		return
	}
	for _, loss := range in.window.losses {
		if loss.instrument == in && loss.splitOn != b.day {
			loss.quantity, loss.splitOn = divide(loss.quantity.Mul(after), before).RoundHAZ(places), b.day
		}
	}
}
