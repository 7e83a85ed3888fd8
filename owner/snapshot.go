package owner

import (
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

func snapshot(tx *store.Tx, accountID string) (s api.Snapshot, err error) {
	err = tx.Row(`SELECT name, mode, strategy, paper_cash, currency FROM accounts WHERE id = $1`, accountID).
		Scan(&s.Account.Name, &s.Account.Mode, store.JSON(&s.Strategy), &s.Paper.Cash, &s.Paper.Currency)
	s.Account.ID, s.Paper.Equity, s.Paper.AsOf = accountID, s.Paper.Cash, tx.Now.Truncate(time.Second)
	return s, err
}

func getSnapshot(tx *store.Tx, caller ops.Caller, _ api.None) (api.Snapshot, error) {
	s, err := snapshot(tx, caller.AccountID())
	if caller.Kind() == ops.Agent {
		s.Warnings = append(s.Warnings, api.ExpiryWarning(caller.ExpiresAt(), tx.Now)...)
	}
	return s, err
}

func listAccounts(tx *store.Tx, caller ops.Caller, _ api.None) (list api.AccountList, err error) {
	accounts, err := accountsOf(tx, caller.OwnerID())
	list.Accounts = make([]api.Snapshot, len(accounts))
	for i := 0; err == nil && i < len(accounts); i++ {
		list.Accounts[i], err = snapshot(tx, accounts[i].ID)
	}
	return list, err
}
