package portfolio

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// account is one of a broker's accounts, or the place where things are while they move between two.
type account struct {
	Account
	ledger *Ledger
	// name is such as "schwab/1234".
	name string
	// counted is true if the report covers it.
	counted bool
	// opened is the close before its first entry, or that of the balances with which it starts.
	opened, first, last calendar.Date

	cashBalances []*cashBalance
	positions    []*position
	// bySymbol has the position that each symbol last named.
	bySymbol map[string]*position
	// listed is the first day with a list of all holdings.
	listed calendar.Date
	// inferred is true if its opening holdings come from undoing entries.
	inferred bool
	realized num
}

// cashBalance is an account's cash in one currency.
type cashBalance struct {
	account  *account
	currency *currency
	cash     num
	// opening is what was there before the first entry, and stated the day of the balance that shows it.
	opening   num
	stated    calendar.Date
	overdrawn bool
	// running collects the checks against running balances.
	running *Reconciliation
}

func (a *account) cashBalance(c *currency) *cashBalance {
	for _, balance := range a.cashBalances {
		if balance.currency == c {
			return balance
		}
	}
	balance := &cashBalance{account: a, currency: c}
	a.cashBalances = append(a.cashBalances, balance)
	return balance
}

// cover extends the account's dates to an entry.
func (a *account) cover(e *Entry) {
	opened := e.Date
	if e.Kind != Balance {
		opened--
	}
	if a.first.IsZero() || opened < a.opened {
		a.opened, a.first = opened, e.Date
	}
	a.last = max(a.last, e.Date)
}

// hasUnread reports whether a row that was left out may belong to the account, on or before a day.
func (a *account) hasUnread(day calendar.Date) bool {
	return slices.ContainsFunc(a.ledger.Unread, func(row UnreadRow) bool {
		return row.Date <= day && (row.Account == "" || a.ID == "" || row.Account == a.ID)
	})
}

// openAccounts adds a ledger's accounts to the book, and returns them by the IDs that its entries use.
func (b *book) openAccounts(ledger *Ledger) map[string]*account {
	accounts := map[string]*account{}
	for i := range ledger.Entries {
		if id := ledger.Entries[i].Account; i == 0 || id != ledger.Entries[i-1].Account {
			accounts[id] = nil
		}
	}
	ids := slices.Sorted(maps.Keys(accounts))
	joinsTheOnly := len(ids) == 2 && ids[0] == ""
	if joinsTheOnly {
		ids = ids[1:]
	}
	settings := map[string]Account{}
	for _, setting := range ledger.Accounts {
		settings[setting.ID] = setting
	}
	for _, id := range ids {
		own, shared := settings[id], settings[""]
		a := &account{
			Account: Account{ID: id, Label: own.Label, Tax: cmp.Or(own.Tax, shared.Tax), Lots: cmp.Or(own.Lots, shared.Lots, FIFO)},
			ledger:  ledger, name: ledger.Name + id, bySymbol: map[string]*position{},
			counted: !ledger.Uncounted && (b.query.Account == "" || b.query.Account == id),
		}
		if ledger.Name != "" && id != "" {
			a.name = ledger.Name + "/" + id
		}
		accounts[id] = a
		b.accounts = append(b.accounts, a)
	}
	if joinsTheOnly {
		accounts[""] = accounts[ids[0]]
	}
	return accounts
}
