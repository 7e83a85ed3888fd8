package grants

import (
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// CheckGrant authorizes work that a grant submitted earlier, by the grant as it is now.
func CheckGrant(tx *store.Tx, id string) (ops.Identity[*store.Tx], error) {
	g, err := load(tx, id)
	if err == nil && g.EndedReason != "" {
		err = ops.Errorf(ops.ReauthorizationRequired, "the grant has ended: %s", g.EndedReason)
	}
	return ops.Identity[*store.Tx]{
		Principal: ops.Principal{Kind: ops.Agent, ID: g.ID, Name: g.Agent, OwnerID: g.ownerID, AccountID: g.Account.ID, Scopes: g.Scopes, ExpiresAt: g.ExpiresAt},
		Confirm: func(tx *store.Tx) error {
			_, err := CheckGrant(tx, id)
			return err
		},
	}, err
}
