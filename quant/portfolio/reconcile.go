package portfolio

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// What a [Reconciliation] compares.
const (
	OfHoldings    = "holdings"
	OfCash        = "cash"
	OfRunningCash = "running_cash"
)

// Reconciliation compares the ledger with a statement, or with all the running balances of an account's cash.
type Reconciliation struct {
	Account string
	// Date is the statement's, or that of the last running balance.
	Date calendar.Date
	Of   string
	// Checked counts the holdings, the currencies or the days.
	Checked int
	// Inferred is true if the opening balances were worked out from it, so that its agreement proves less.
	Inferred    bool
	Differences []Difference
}

// Difference is a quantity, or without a symbol an amount of cash, on which the ledger and the broker disagree.
type Difference struct {
	Date             calendar.Date
	Symbol, Currency string
	Ledger, Stated   decimal.Decimal
}

// reconcile makes the book agree with a day's balances. What differs came from outside, and is no profit.
func (b *book) reconcile(statements []*event) {
	var accounts []*account
	balances := map[*account][]*event{}
	for _, e := range statements {
		switch e.kind {
		case runningCash:
			b.reconcileRunning(e)
		case Balance:
			a := e.cashBalance.account
			if balances[a] == nil {
				accounts = append(accounts, a)
			}
			balances[a] = append(balances[a], e)
		}
	}
	for _, a := range accounts {
		b.reconcileCash(a, balances[a])
		if slices.ContainsFunc(balances[a], func(e *event) bool { return e.ListsHoldings() }) {
			b.reconcileHoldings(a, balances[a])
		}
	}
}

// startReconciliation adds one to the report, unless it would compare an opening statement with itself.
func (b *book) startReconciliation(a *account, of string) *Reconciliation {
	r := &Reconciliation{Account: a.name, Date: b.day, Of: of}
	if a.counted && b.day > a.opened {
		b.report.Reconciliations = append(b.report.Reconciliations, r)
	}
	return r
}

func (b *book) reconcileRunning(e *event) {
	balance := e.cashBalance
	if balance.running == nil {
		balance.running = b.startReconciliation(balance.account, OfRunningCash)
	}
	balance.running.Date = b.day
	if e.passing {
		b.compareCash(balance, e.amount, balance.running)
	} else {
		b.settleCash(balance, e.amount, balance.running)
	}
}

func (b *book) reconcileCash(a *account, balances []*event) {
	stated := map[*cashBalance]num{}
	for _, e := range balances {
		if e.statesCash() {
			stated[e.cashBalance] = stated[e.cashBalance].Add(e.amount)
		}
	}
	if len(stated) == 0 {
		return
	}
	r := b.startReconciliation(a, OfCash)
	for _, balance := range a.cashBalances {
		if amount, isStated := stated[balance]; isStated {
			b.settleCash(balance, amount, r)
		}
	}
}

// compareCash records a check, and returns what the cash balance lacks.
func (b *book) compareCash(balance *cashBalance, stated num, r *Reconciliation) num {
	r.Checked++
	r.Inferred = r.Inferred || balance.stated == b.day && !balance.opening.IsZero()
	difference := stated.Sub(balance.cash)
	if difference.Abs().LessThan(hundredth) {
		return zero
	}
	if !isRounding(difference) {
		r.Differences = append(r.Differences, Difference{Date: b.day, Currency: balance.currency.code, Ledger: toDecimal(balance.cash), Stated: toDecimal(stated)})
	}
	return difference
}

// isRounding reports whether a difference is the cent that a broker gains or loses by rounding each row.
func isRounding(difference num) bool { return toFloat(difference.Abs()) < 0.015 }

func (b *book) settleCash(balance *cashBalance, stated num, r *Reconciliation) {
	difference := b.compareCash(balance, stated, r)
	if difference.IsZero() {
		return
	}
	b.pay(balance, difference)
	if isRounding(difference) {
		b.earn(balance.account, nil, fees, difference, balance.currency)
		return
	}
	b.hole(balance.account, "the stated cash differs from the ledger's by %s %s, which counts as paid in or out.", difference.StringFixed(2), balance.currency.code)
	b.flow(balance.account, difference, balance.currency)
}

func (b *book) reconcileHoldings(a *account, balances []*event) {
	stated := map[*position]lot{}
	for _, e := range balances {
		if e.position != nil {
			sum, row := stated[e.position], b.statedLot(e)
			sum.add(&row.stake)
			sum.unknown = sum.unknown || row.unknown
			stated[e.position] = sum
		}
	}
	r := b.startReconciliation(a, OfHoldings)
	r.Inferred = a.inferred && a.listed == b.day
	for _, p := range a.positions {
		want, isStated := stated[p]
		if !isStated && p.held.quantity.IsZero() {
			continue
		}
		r.Checked++
		if difference := want.quantity.Sub(p.held.quantity); !difference.IsZero() {
			r.Differences = append(r.Differences, Difference{Date: b.day, Symbol: p.security.symbol, Ledger: toDecimal(p.held.quantity), Stated: toDecimal(want.quantity)})
			b.hole(a, "%s %s are stated and the ledger has %s. The difference counts as paid in or out.", want.quantity, p.security.symbol, p.held.quantity)
			b.settleShares(p, want.quantity)
		}
		// The stated cost fills in what the ledger does not know.
		known := p.known()
		want.remove(&known)
		if isStated && !want.unknown && !want.quantity.IsZero() && want.cost.Sign()*want.quantity.Sign() >= 0 {
			b.learnCost(p, want.stake, 0)
		}
	}
}

func (b *book) settleShares(p *position, stated num) {
	b.refresh(p.instrument)
	held := p.held.quantity
	leaving := zero
	if held.Sign()*stated.Sign() < 0 {
		leaving = held
	} else if held.Abs().GreaterThan(stated.Abs()) {
		leaving = held.Sub(stated)
	}
	b.atValueChange(p, true, func() { b.take(p, leaving) })
	if lacking := stated.Sub(p.held.quantity); !lacking.IsZero() {
		b.addFromOutside(p, lot{stake: stake{quantity: lacking}, unknown: true})
	}
}
