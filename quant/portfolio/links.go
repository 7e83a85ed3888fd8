package portfolio

import (
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// postingDays is how far apart a broker may post the rows of one action.
const postingDays = 7

func daysApart(a, b calendar.Date) calendar.Date { return max(a-b, b-a) }

// linkEntries joins the entries that tell of one thing.
func (b *book) linkEntries() error {
	mergers, redemptions := map[*account][]*event{}, map[*account][]*event{}
	for _, e := range b.events {
		switch {
		case e.cancels && e.position != nil:
			b.cancel(e)
		case e.kind == Merger:
			mergers[e.cashBalance.account] = append(mergers[e.cashBalance.account], e)
		case e.kind == Redemption:
			redemptions[e.cashBalance.account] = append(redemptions[e.cashBalance.account], e)
		}
		if e.cancels && b.ctx.Err() != nil {
			return b.ctx.Err()
		}
	}
	for _, a := range b.accounts {
		b.joinCashToMergers(redemptions[a])
		b.linkOptionSplits(mergers[a])
		b.pairMergers(mergers[a])
		b.joinRedemptions(redemptions[a])
		b.linkShortRedemptions(redemptions[a])
		for _, p := range a.positions {
			if p.instrument != nil && p.security.Kind == KindOption {
				b.linkOptionEnds(p)
			}
		}
	}
	return nil
}

// cancel takes back the trade that best matches a cancellation. Only their cash still moves, so that balances agree.
func (b *book) cancel(e *event) {
	var trade *event
	for _, earlier := range slices.Backward(between(e.position.events, 0, e.date)) {
		if earlier.kind != e.kind || earlier.cancels || earlier.cashBalance != e.cashBalance || !earlier.quantity.Equal(e.quantity.Neg()) {
			continue
		}
		miss := func(trade *event) num { return trade.worth().Sub(e.amount.Abs()).Abs() }
		samePrice := func(trade *event) bool { return trade.Price.Equal(e.Price) }
		switch {
		case trade == nil, samePrice(earlier) && !samePrice(trade), miss(earlier).LessThan(miss(trade)):
			trade = earlier
		case miss(earlier).Equal(miss(trade)) && trade.date == e.date:
			trade = earlier // the later one is the rebooking
		}
	}
	if trade == nil {
		return
	}
	e.link().unreturned = trade.amount.Add(e.amount)
	for _, side := range []*event{trade, e} {
		side.kind, side.quantity, side.price = inTransit, zero, zero
	}
}

// joinRedemptions puts the shares of a redemption on the entry that has its cash.
func (b *book) joinRedemptions(redemptions []*event) {
	for _, paid := range redemptions {
		if !paid.quantity.IsZero() || paid.kind != Redemption || b.ctx.Err() != nil {
			continue
		}
		var shares *event
		for _, e := range between(redemptions, paid.date-postingDays, paid.date+postingDays) {
			if e.kind != Redemption || !e.amount.IsZero() || e.quantity.IsZero() {
				continue
			}
			// The two rows may name the security differently, by ticker and by CUSIP.
			namedOnce := len(e.position.events) == 1 || len(paid.position.events) == 1
			if e.position == paid.position || shares == nil && e.date == paid.date && namedOnce {
				shares = e
			}
		}
		if shares == nil {
			continue
		}
		if len(paid.position.events) == 1 && paid.position != shares.position {
			paid.position.events, paid.position = nil, shares.position
			shares.position.events = append(shares.position.events, paid)
			arrange(shares.position.events)
		}
		paid.absorb(shares)
	}
}
