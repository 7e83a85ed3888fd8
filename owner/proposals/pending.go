package proposals

import "github.com/pfin/pfin/internal/store"

// AnyPending reports whether a proposal in an account is waiting for the owner.
func AnyPending(tx *store.Tx, accountID string) (bool, error) {
	return store.Column[bool](tx.Row(`SELECT EXISTS (SELECT 1 FROM proposals WHERE account_id = $1 AND status = 'pending' AND expires_at > $2)`, accountID, tx.Now))
}
