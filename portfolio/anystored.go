package portfolio

import "github.com/pfin/pfin/internal/store"

// AnyStored reports whether an account has an import or a feed.
func AnyStored(tx *store.Tx, accountID string) (bool, error) {
	return store.Column[bool](tx.Row(`SELECT EXISTS (SELECT 1 FROM portfolio_imports WHERE account_id = $1)
		OR EXISTS (SELECT 1 FROM portfolio_feeds WHERE account_id = $1)`, accountID))
}
