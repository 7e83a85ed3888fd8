package portfolio

import "slices"

// deficit is a stretch of time in which a position's entries add up to less than nothing.
// Either the shares were sold short, or they were bought before the ledger starts.
type deficit struct {
	sales     []*event
	purchases []cover
	// paidAsShort is true if a purchase says that it covers, or a dividend or a merger was charged.
	paidAsShort bool
}

// cover is a purchase within a deficit, with the part of it that would cover a short sale.
type cover struct {
	purchase *event
	quantity num
}

// findShortSales settles what the sales beyond a holding were, where the export does not mark them.
func (b *book) findShortSales(p *position) {
	mayBeShort := func(e *event) bool { return e.effect == Nets || e.kind == Balance && e.quantity.IsNeg() }
	if p.security.Kind == KindOption || !slices.ContainsFunc(p.events, mayBeShort) {
		return
	}
	var open deficit
	wasLong, heldEarlier := false, false
	p.walk(p.instrument.splits, p.opening, func(e *event, held num) {
		after := e.quantityAfter(held)
		wasLong = wasLong || held.IsPos()
		heldEarlier = heldEarlier || e.kind == Dividend && e.amount.IsPos() && !wasLong
		open.add(e, held, after)
		switch {
		case open.sales == nil:
		case e.kind == Balance && e.quantity.IsNeg():
			for _, sale := range open.sales {
				sale.link().short = true
			}
			open = deficit{}
		case !after.IsNeg():
			b.settleDeficit(p, open, heldEarlier, e, after)
			open = deficit{}
		}
	}, nil)
	b.settleDeficit(p, open, heldEarlier, nil, zero)
}

func (d *deficit) add(e *event, held, after num) {
	switch {
	case e.kind == Sell && after.IsNeg():
		d.sales = append(d.sales, e)
	case d.sales == nil:
	case e.kind == Buy:
		covered := e.quantity
		if after.IsPos() {
			covered = held.Neg()
		}
		d.purchases = append(d.purchases, cover{e, covered})
		d.paidAsShort = d.paidAsShort || e.effect == Closes
	case (e.kind == Dividend || e.kind == Redemption) && e.amount.IsNeg():
		d.paidAsShort = true
	}
}

// settleDeficit marks a deficit's sales as short if the ledger shows that. Where it shows neither,
// the purchases that would cover them are in doubt too. end is nil if the deficit lasts, and leaves the shares held after it.
func (b *book) settleDeficit(p *position, d deficit, heldEarlier bool, end *event, after num) {
	if len(d.sales) == 0 || d.sales[0].effect != Nets {
		return
	}
	first := d.sales[0]
	isCovered := end != nil && end.kind == Buy && after.IsZero()
	endsThatDay := end != nil && end.date == first.date
	holdingIsKnown := p.account.mayInfer(p.account.listed)
	switch {
	case heldEarlier && !holdingIsKnown:
	case holdingIsKnown, d.paidAsShort, isCovered && endsThatDay:
		d.markShort()
	case isCovered:
		d.markShort()
		if first.date <= b.report.To {
			b.note(p.account, "The sale of %s on %s%s is taken as a short sale, since later purchases cover exactly that.",
				p.security.symbol, first.date, b.within(p.account))
		}
	case !endsThatDay:
		for _, sale := range d.sales {
			sale.link().mayBeShort = sale.effect == Nets
		}
		for _, c := range d.purchases {
			c.purchase.link().mayBeShort = true
			c.purchase.mayCover = c.quantity
		}
	}
}

func (d *deficit) markShort() {
	for _, sale := range d.sales {
		sale.link().short = sale.effect == Nets
	}
}

// linkShortRedemptions turns around the redemptions of short holdings, whose owner pays the cash.
func (b *book) linkShortRedemptions(redemptions []*event) {
	isShort := func(e *event) bool { return e.quantity.IsNeg() && (e.Effect == Opens || e.kind == Balance) }
	soldShort := map[*position]bool{}
	for _, e := range redemptions {
		if e.kind != Redemption || e.position == nil || b.ctx.Err() != nil {
			continue
		}
		if _, known := soldShort[e.position]; !known {
			soldShort[e.position] = slices.ContainsFunc(e.position.events, isShort)
		}
		if !e.amount.IsNeg() && !soldShort[e.position] {
			continue
		}
		held := e.position.heldBefore(e.date)
		if !held.IsNeg() {
			continue
		}
		if e.quantity.IsZero() {
			e.quantity = held
		}
		e.quantity, e.amount = e.quantity.Abs(), e.amount.Abs().Neg()
	}
}
