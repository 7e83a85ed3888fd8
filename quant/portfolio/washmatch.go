package portfolio

import "container/heap"

func smaller(a, b num) num {
	if a.LessThan(b) {
		return a
	}
	return b
}

// match washes as much of a loss as a lot can, share for share.
func (b *book) match(loss *openLoss, c candidate) {
	p, bought, d := c.position, c.lot.period.purchase, loss.disposal
	each := p.sharesEach(loss.instrument.security)
	shares, units := c.lot.quantity.Mul(each), c.lot.quantity
	if loss.quantity.LessThan(shares) {
		shares, units = loss.quantity, smaller(units, divide(loss.quantity, each))
	}
	amount := portion(loss.amount, shares, loss.quantity)
	loss.quantity, loss.amount = loss.quantity.Sub(shares), loss.amount.Sub(amount)
	d.Disallowed = d.Disallowed.Add(toDecimal(amount))
	d.Washes = append(d.Washes, Wash{
		Account: bought.account, Symbol: p.security.symbol, Tax: bought.tax, Bought: bought.day,
		Quantity: toDecimal(shares), Disallowed: toDecimal(amount),
	})
	replacement := c.setApart(units)
	if bought.tax != Taxable {
		return
	}
	period := *replacement.period
	period.since -= d.Sold - d.HeldSince
	period.orEarlier = d.orEarlier
	replacement.period = &period
	b.raiseBasis(p, replacement, amount)
}

// setApart marks so many of a lot's shares as matched, and returns them as a lot. They were bought before the rest.
func (c candidate) setApart(quantity num) *lot {
	period := *c.lot.period
	period.matched = true
	if quantity.Equal(c.lot.quantity) {
		c.lot.period = &period
		return c.lot
	}
	part := *c.lot
	part.stake, part.period = c.lot.part(quantity), &period
	c.lot.remove(&part.stake)
	// The rest keeps its place among the other lots, since none comes between the two.
	c.lot.piece++
	heap.Push(&c.position.lots, &part)
	return &part
}

// raiseBasis moves a loss, which is in the base currency, from what was realized into a lot's cost.
func (b *book) raiseBasis(p *position, l *lot, loss num) {
	inCurrency := func(c *currency) num {
		return cents(divide(loss, fromFloat(b.rateOn(c, b.base, b.paidOn(l)).rate)))
	}
	added := &stake{cost: inCurrency(p.currency), listed: inCurrency(p.instrument.currency)}
	l.add(added)
	p.held.add(added)
	if l.unknown {
		p.unknown.add(added)
	}
	b.earn(p.account, p.security, realized, added.listed, p.instrument.currency)
	b.changed(p.instrument)
}
