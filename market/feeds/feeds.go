// Package feeds holds the operations of the price library, and keeps it current from the owner's sources.
//
// Its laws:
//
//   - Nothing is asked of a source that the owner has not added, but for the traded symbols of a linked broker.
//   - No agent's call starts a sync.
//   - A request is on record before it is sent, so no restart exceeds a plan's limit.
//   - A series is one listing's. It grows only by bars that overlap and match it, or is replaced whole.
//   - What fails is recorded for its symbol or its source, and holds up no other.
//
// docs/sources.md is the manual.
package feeds

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market/schedule"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// Stage is one call's way to the database.
type Stage = ops.Stage[*store.Tx]

// Service holds the libraries of all owners.
type Service struct {
	DB   *store.DB
	Auth *auth.Service
	// Sources are tried in this order for a new symbol.
	Sources []source.Source
	Users   []User
	// Changed is called in each write that may let waiting work go on.
	Changed func(tx *store.Tx, ownerID string) error
}

// User is a part of pfin that needs prices.
type User interface {
	PriceNeeds(tx *store.Tx, ownerID string) ([]Need, error)
}

// Need is an instrument whose daily prices are needed.
type Need struct {
	source.Instrument
	// From is the first day needed, or zero for a long history. Until is the last, or zero while it is held or traded.
	From, Until calendar.Date
	// Worth is roughly what is held of it, and orders the fetching.
	Worth float64
	// Trades confirm the listing.
	Trades []Trade
	// Traded marks what an account trades, which its linked broker may be asked for unbidden.
	Traded bool
	// Optional marks what is fetched if a source for it is on, and is not missed otherwise.
	Optional bool
}

// Trade is a price at which the owner really traded, in the instrument's currency.
type Trade struct {
	Date  calendar.Date
	Price float64
}

// Bind gives the gate this package's operations.
func (s *Service) Bind(gate *ops.Gate[*store.Tx]) {
	ops.BindStaged(gate, api.ImportPrices, s.importPrices)
	ops.Bind(gate, api.ListPrices, s.listPrices)
	ops.Bind(gate, api.RemovePrices, removePrices)
	ops.Bind(gate, api.ConfirmPriceMove, s.confirmMove)

	ops.Bind(gate, api.ListPriceSources, s.listSources)
	ops.BindStaged(gate, api.AddPriceSource, s.addSource)
	ops.Bind(gate, api.RemovePriceSource, s.removeSource)
	ops.Bind(gate, api.ChooseListing, s.chooseListing)
	ops.Bind(gate, api.WatchPrices, watchPrices)
	ops.BindStaged(gate, api.SyncPrices, s.syncPrices)
}

// Scheduled is an owner's sync. It is on the schedule while a source is on.
func Scheduled(ownerID string) schedule.Call {
	return schedule.Call{OwnerID: ownerID, Operation: api.SyncPrices.Name}
}
