package owner

import (
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// Settings are all of an account that a revision records.
type Settings struct {
	Mode     api.Mode     `json:"mode"`
	Strategy api.Strategy `json:"strategy"`
	Limits   api.Limits   `json:"limits"`
	// LimitsByPerson is true if a person set every limit. Tightening keeps it.
	LimitsByPerson bool      `json:"limits_by_person"`
	Simulator      api.Costs `json:"simulator"`
	Running        bool      `json:"running"`
	// StartedAt is a person's last start, or change of what is managed. Each makes a rebalance due.
	StartedAt time.Time `json:"started_at,omitzero"`
	// ReplanRevision is the last change of strategy that canceled orders. It too makes a rebalance due.
	ReplanRevision int `json:"replan_revision,omitempty"`
}

// Account is an account at its latest revision.
type Account struct {
	ID, OwnerID, Name string
	Revision
	HaltReason string
	// RunRequests counts the calls of [Account.RequestRun], so that a run can tell if one came meanwhile.
	RunRequests int
	// LastFailure is what went wrong in the pipeline's last pass, if anything did.
	LastFailure string
}

// Ref names the account.
func (a *Account) Ref() api.AccountRef { return api.AccountRef{ID: a.ID, Name: a.Name, Mode: a.Mode} }

// Load returns the caller's account.
func Load(tx *store.Tx, caller ops.Caller) (*Account, error) { return LoadByID(tx, caller.AccountID()) }

// LoadAll returns an owner's accounts.
func LoadAll(tx *store.Tx, ownerID string) (accounts []*Account, err error) {
	refs, err := accountsOf(tx, ownerID)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		a, err := LoadByID(tx, ref.ID)
		if err != nil {
			return nil, err
		}
		accounts = append(accounts, a)
	}
	return accounts, nil
}

// LoadByID returns an account, whose owner the caller must check.
func LoadByID(tx *store.Tx, id string) (*Account, error) {
	a := &Account{ID: id}
	err := tx.Row(`SELECT a.owner_id, a.name, s.revision, r.at, r.settings, s.halt_reason, s.nudges, s.problem
		FROM accounts a
		JOIN account_states s ON s.account_id = a.id
		JOIN account_revisions r ON r.account_id = a.id AND r.revision = s.revision
		WHERE a.id = $1`, id).
		Scan(&a.OwnerID, &a.Name, &a.Number, store.Time(&a.At), store.JSON(&a.Settings), &a.HaltReason, &a.RunRequests, &a.LastFailure)
	return a, err
}

// ModeOf returns the mode of the caller's account, without reading all its settings.
func ModeOf(tx *store.Tx, caller ops.Caller) (mode api.Mode, err error) {
	err = tx.Row(`SELECT mode FROM accounts WHERE id = $1`, caller.AccountID()).Scan(&mode)
	return mode, err
}

// load reads the caller's account in a transaction of its own.
func load(stage *Stage, caller ops.Caller) (*Account, error) {
	return ops.Get(stage, func(tx *store.Tx) (*Account, error) { return Load(tx, caller) })
}

// RequestRun makes the pipeline due for the account now.
func (a *Account) RequestRun(tx *store.Tx) error {
	return tx.Exec(`UPDATE account_states SET due_at = $2, nudges = nudges + 1 WHERE account_id = $1`, a.ID, tx.Now)
}

// RunsIn reports whether the pipeline is running in a mode.
func (s *Settings) RunsIn(mode api.Mode) bool { return s.Running && s.Mode == mode }
