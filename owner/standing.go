package owner

import (
	"maps"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// attribution says who made a revision. Each revision hands SetIn and HaltedBy on to the next,
// so no number of later ones buries a change. Revisions from before it was kept have none.
type attribution struct {
	By     api.Changer `json:"by,omitempty"`
	Reason string      `json:"reason,omitempty"`
	// SetIn has, for each setting's path, the revision that last changed it.
	SetIn    map[string]int `json:"set_in,omitempty"`
	HaltedBy api.Changer    `json:"halted_by,omitempty"`
}

func changerOf(caller ops.Caller) api.Changer {
	switch {
	case caller.ForAgent():
		return api.ByAgent
	case caller.Kind() == ops.Owner || caller.Kind() == ops.Person || caller.Kind() == ops.PasswordOnly:
		return api.ByOwner
	}
	return api.ByService
}

// attribute returns the attribution of the revision that is about to be saved. wasHalted is the state before it.
func (a *Account) attribute(tx *store.Tx, by api.Changer, reason string, wasHalted bool) (attribution, error) {
	last, err := a.loadRevision(tx, a.Number)
	if err != nil {
		return attribution{}, err
	}
	next := attribution{By: by, Reason: reason, SetIn: map[string]int{}, HaltedBy: last.HaltedBy}
	maps.Copy(next.SetIn, last.SetIn)
	for _, difference := range diff(last.Settings, a.Settings) {
		next.SetIn[difference.Path] = a.Number + 1
	}
	if !wasHalted {
		next.HaltedBy = next.By
	}
	if !a.Halted() {
		next.HaltedBy = ""
	}
	return next, nil
}

// HaltedBy returns who halted the account, if it is halted and that is on record.
func (a *Account) HaltedBy(tx *store.Tx) (api.Changer, error) {
	if !a.Halted() {
		return "", nil
	}
	last, err := a.loadRevision(tx, a.Number)
	return last.HaltedBy, err
}

func listStandingChanges(tx *store.Tx, caller ops.Caller, _ api.None) (api.StandingChanges, error) {
	a, err := Load(tx, caller)
	if err != nil {
		return api.StandingChanges{}, err
	}
	return a.standingChanges(tx)
}

// ChangedByAgent reports whether a change by an agent in owner mode is still in force.
func (a *Account) ChangedByAgent(tx *store.Tx) (bool, error) {
	list, err := a.standingChanges(tx)
	return slices.ContainsFunc(list.Changes, func(change api.StandingChange) bool { return change.By == api.ByAgent }), err
}

func (a *Account) standingChanges(tx *store.Tx) (api.StandingChanges, error) {
	list := api.StandingChanges{Changes: []api.StandingChange{}}
	last, err := a.loadRevision(tx, a.Number)
	if err != nil {
		return list, err
	}
	for _, number := range slices.Backward(slices.Compact(slices.Sorted(maps.Values(last.SetIn)))) {
		change, err := a.standingChange(tx, number, last.SetIn)
		if err != nil {
			return list, err
		}
		list.Changes = append(list.Changes, change)
	}
	return list, nil
}

func (a *Account) standingChange(tx *store.Tx, number int, setIn map[string]int) (api.StandingChange, error) {
	before, err := a.loadRevision(tx, number-1)
	if err != nil {
		return api.StandingChange{}, err
	}
	after, err := a.loadRevision(tx, number)
	if err != nil {
		return api.StandingChange{}, err
	}
	change := api.StandingChange{Revision: number, At: after.at, By: after.By, Reason: after.Reason, Diff: []api.Difference{}}
	for _, difference := range diff(before.Settings, after.Settings) {
		if setIn[difference.Path] == number {
			change.Diff = append(change.Diff, difference)
		} else {
			change.Partial = true
		}
	}
	return change, nil
}
