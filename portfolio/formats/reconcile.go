package formats

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/quant/portfolio"
)

// cashAccount follows the cash of one account in one currency through a file.
type cashAccount struct {
	Reconciliation
	// cash is what the rows come to since the last balance. It is Valid once there has been one.
	cash decimal.NullDecimal
	// The rest is of the current day.
	stated  []*record
	last    *portfolio.Entry
	inToday bool
}

// tolerance allows for a broker that rounds each row.
var tolerance = decimal.New(11, -3)

// reconcile compares each day's rows with the balances that they state. It goes by days, because
// brokers do not list a day's rows in the order in which they booked them. The day's last entry gets the closing balance.
func reconcile(records []record) (results []Reconciliation) {
	if !slices.ContainsFunc(records, func(read record) bool { return read.balance.Valid }) {
		return nil
	}
	var all, today []*cashAccount
	byName := map[[2]string]*cashAccount{}
	find := func(account, currency string) *cashAccount {
		c := byName[[2]string{account, currency}]
		if c == nil {
			c = &cashAccount{Reconciliation: Reconciliation{Account: account, Currency: currency}}
			byName[[2]string{account, currency}], all = c, append(all, c)
		}
		if !c.inToday {
			c.inToday, today = true, append(today, c)
		}
		return c
	}
	for i := range records {
		read := &records[i]
		for j := range read.entries {
			if e := &read.entries[j]; movesCash(*e) {
				find(e.Account, e.Currency).add(e)
			}
		}
		if read.balance.Valid {
			c := find(read.account, read.currency)
			c.stated = append(c.stated, read)
		}
		if i+1 == len(records) || records[i+1].date != read.date {
			for _, c := range today {
				c.closeDay()
			}
			today = today[:0]
		}
	}
	for _, c := range all {
		if c.Checked > 0 {
			results = append(results, c.Reconciliation)
		}
	}
	return results
}

func (c *cashAccount) add(e *portfolio.Entry) {
	c.cash.Decimal, c.last = c.cash.Decimal.Add(e.Amount), e
}

func (c *cashAccount) closeDay() {
	stated, last := c.stated, c.last
	c.stated, c.last, c.inToday = c.stated[:0], nil, false
	if len(stated) == 0 {
		return
	}
	closing := stated[len(stated)-1]
	if !c.cash.Valid && last == nil && closing.action == ignore {
		return // notices alone do not show which of their balances is the day's last
	}
	agrees := func(read *record) bool { return read.balance.Decimal.Sub(c.cash.Decimal).Abs().LessThan(tolerance) }
	if !c.cash.Valid && len(stated) > 1 {
		c.cash = decimal.NewNullDecimal(c.cash.Decimal.Add(openingOf(stated, c.cash.Decimal)))
	}
	if c.cash.Valid {
		c.Checked++
		if match := slices.IndexFunc(stated, agrees); match < 0 {
			c.Differences = append(c.Differences, Difference{Line: closing.line, Stated: closing.balance.Decimal, Computed: c.cash.Decimal})
		} else if !agrees(closing) {
			closing = stated[match]
		}
	}
	c.cash, c.Date, c.Closing = closing.balance, closing.date, closing.balance.Decimal
	if last != nil && closing.action != cashBalance {
		last.CashAfter = closing.balance
	}
}

// openingOf returns the cash before the first day: what some row started from, such that the day's rows lead to a stated balance.
func openingOf(stated []*record, moved decimal.Decimal) decimal.Decimal {
	balances := map[string]bool{}
	for _, read := range stated {
		balances[read.balance.Decimal.StringFixed(2)] = true
	}
	for _, read := range stated {
		if before := read.cashBefore(); balances[before.Add(moved).StringFixed(2)] {
			return before
		}
	}
	return stated[0].cashBefore()
}

func (read *record) cashBefore() decimal.Decimal {
	cash := read.balance.Decimal
	for _, e := range read.entries {
		if movesCash(e) && e.Currency == read.currency {
			cash = cash.Sub(e.Amount)
		}
	}
	return cash
}

func isUsableBalance(cash decimal.Decimal) bool {
	return cash.IsZero() || portfolio.Entry{Date: 1, Kind: portfolio.Balance, Amount: cash, Currency: "USD"}.Check() == nil
}

// addTitledBalances adds the opening and closing cash that a summary above the rows states for one account.
func (g *reading) addTitledBalances() {
	opening, hasOpening := tabular.ParseDecimal(g.row.titled[fieldOpening], tabular.Point)
	closing, hasClosing := tabular.ParseDecimal(g.row.titled[fieldClosing], tabular.Point)
	if !hasOpening || !hasClosing || !isUsableBalance(opening) || len(g.accounts.all) > 1 || len(g.records) == 0 {
		return
	}
	first, last := g.records[0], g.records[len(g.records)-1]
	before := record{line: first.line, action: cashBalance, date: first.date - 1, account: first.account, currency: g.row.fallbackCurrency}
	after := before
	before.balance = decimal.NewNullDecimal(opening)
	after.line, after.date, after.balance = last.line, last.date, decimal.NewNullDecimal(closing)
	if !opening.IsZero() {
		before.entries = []portfolio.Entry{{Date: before.date, Kind: portfolio.Balance, Account: before.account, Amount: opening, Currency: before.currency}}
	}
	g.records = slices.Concat([]record{before}, g.records, []record{after})
}

// String says in a sentence whether the rows agree with the balances.
func (r Reconciliation) String() string {
	subject := "The " + r.Currency + " cash"
	if r.Account != "" {
		subject += " of account " + r.Account
	}
	if len(r.Differences) == 0 {
		return fmt.Sprintf("%s agrees with the file's own balance, which closes at %s on %s.", subject, r.Closing.StringFixed(2), r.Date)
	}
	first := r.Differences[0]
	return fmt.Sprintf("%s differs from the file's own balance on %d of %d days. At line %d the file states %s, and the rows come to %s.",
		subject, len(r.Differences), r.Checked, first.Line, first.Stated.StringFixed(2), first.Computed.StringFixed(2))
}
