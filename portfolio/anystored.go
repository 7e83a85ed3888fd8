package portfolio

import "github.com/pfin/pfin/internal/store"

// AnyStored reports whether anything has been imported into an account.
func AnyStored(tx *store.Tx, accountID string) (bool, error) {
	return store.Column[bool](tx.Row(`SELECT EXISTS (SELECT 1 FROM portfolio_imports WHERE account_id = $1)`, accountID))
}
