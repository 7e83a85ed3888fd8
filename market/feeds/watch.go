package feeds

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// watchPrices needs no source to be on: one that is added later takes the symbol up.
func watchPrices(tx *store.Tx, caller ops.Caller, in api.SymbolChoice) (none api.None, err error) {
	ownerID, symbol := caller.OwnerID(), string(in.Symbol)
	caller.Note("symbol", symbol)
	state, err := loadSymbolState(tx, ownerID, symbol)
	if err != nil || state.Watched {
		return none, err
	}
	state.Watched = true
	if err := state.save(tx, ownerID, symbol); err != nil {
		return none, err
	}
	return none, Scheduled(ownerID).Hasten(tx)
}
