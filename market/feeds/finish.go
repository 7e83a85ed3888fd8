package feeds

import (
	"reflect"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
)

// fail records a task's problem, and when to try it again.
func (r *run) fail(t *task, failed *problem) {
	const day, week, hours = 24 * time.Hour, 7 * 24 * time.Hour, 3 * time.Hour
	own := *failed
	again := t.state.Problem != nil && t.state.Problem.Reason == own.Reason
	switch own.Reason {
	case api.StaleUnknown:
		own.At = r.now.Add(week)
		if t.isFed() && !again { // the source had it before, so this may pass
			own.At = r.now.Add(day)
		}
	case api.StaleUnavailable:
		// A symbol that keeps failing while its source works must not use up the plan.
		if again && !slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.stopped != nil && f.stopped.Reason == own.Reason }) {
			own.At = r.now.Add(hours)
		}
	}
	t.state.Problem, t.state.RetryAt = &own, own.At
	switch own.Reason {
	case api.StaleUnavailable:
		t.state.CheckedThrough = max(t.state.CheckedThrough, market.Today(r.now))
	case api.StaleUnknown, api.StaleNoSource, api.StaleCanMove:
		// A name that led nowhere is not watched, and a failed move is not tried again unasked.
		t.state.Watched = t.state.Watched && t.isFed()
		t.state.Replace, t.state.Chosen = false, nil
	}
}

// finish stores the problems, and puts the next sync on the schedule.
func (r *run) finish(tasks []*task, whole bool) error {
	changed := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return reflect.DeepEqual(t.state, t.stored) })
	if r.mode == forPipeline {
		return r.saveStatesOfPipeline(changed)
	}
	return r.stage.Write(func(tx *store.Tx) error {
		for _, t := range changed {
			if err := r.saveState(tx, t); err != nil {
				return err
			}
		}
		for _, f := range r.feeds {
			if err := r.saveFeed(tx, f); err != nil {
				return err
			}
		}
		if err := tx.Exec(`DELETE FROM source_requests WHERE owner_id = $1 AND sent_at < $2`, r.ownerID, tx.Now.Add(-longestLimit)); err != nil {
			return err
		}
		if err := r.Auth.ResealReadOnly(tx, r.ownerID); err != nil {
			return err
		}
		if err := r.scheduleNext(tx, tasks, whole); err != nil || !r.fetched {
			return err
		}
		return r.Changed(tx, r.ownerID)
	})
}

// saveStatesOfPipeline writes nothing where nothing has changed, since the pipeline runs often.
func (r *run) saveStatesOfPipeline(changed []*task) error {
	changed = slices.DeleteFunc(changed, func(t *task) bool {
		before, after := t.stored.Problem, t.state.Problem
		return !t.needed || after == nil && before == nil || after != nil && before != nil && after.Text == before.Text
	})
	if len(changed) == 0 {
		return nil
	}
	return r.stage.Write(func(tx *store.Tx) error {
		for _, t := range changed {
			if err := r.saveState(tx, t); err != nil {
				return err
			}
		}
		return nil
	})
}

// saveState leaves a state that the owner has changed since the sync began.
func (r *run) saveState(tx *store.Tx, t *task) error {
	if untouched, err := r.untouched(tx, t); err != nil || !untouched {
		return err
	}
	if !t.needed && !t.state.Watched && !t.state.Declined && !t.isFed() {
		return deleteSymbolState(tx, r.ownerID, t.Symbol)
	}
	return t.state.save(tx, r.ownerID, t.Symbol)
}

// untouched reports whether the owner has neither imported, removed, watched nor chosen anything for a symbol during the sync.
func (r *run) untouched(tx *store.Tx, t *task) (bool, error) {
	series, _, err := market.FindDaily(tx, r.ownerID, t.Symbol)
	if err != nil {
		return false, err
	}
	state, err := loadSymbolState(tx, r.ownerID, t.Symbol)
	sameOrders := state.Declined == t.stored.Declined && state.Watched == t.stored.Watched && reflect.DeepEqual(state.Chosen, t.stored.Chosen)
	return sameOrders && series.Source == t.series.Source && series.Adjustment == t.series.Adjustment, err
}

func (r *run) saveFeed(tx *store.Tx, f *feed) error {
	if !f.asked && f.stopped == nil && f.state.Problem == nil {
		return nil
	}
	// A key that was replaced meanwhile has its own plan, and none of the old one's problems.
	return tx.Exec(`UPDATE price_sources SET state = $3 WHERE owner_id = $1 AND name = $2 AND state = $4`,
		r.ownerID, f.Name, store.JSON(feedState{Paid: f.state.Paid, Problem: f.stopped}), store.JSON(f.state))
}

func (r *run) scheduleNext(tx *store.Tx, tasks []*task, whole bool) error {
	call := Scheduled(r.ownerID)
	next, err := call.DueAt(tx)
	if err != nil || next.IsZero() {
		return err
	}
	if whole {
		next = r.now.Add(4 * 24 * time.Hour)
	}
	sooner := func(at time.Time) {
		if at.After(r.now) && at.Before(next) {
			next = at
		}
	}
	for _, f := range r.feeds {
		if f.on {
			sooner(nextReady(f.Description, r.now))
		}
	}
	for _, t := range tasks {
		sooner(t.state.RetryAt)
	}
	return call.Again(tx, next)
}

func (r *run) report(tasks []*task, results map[string]api.Imported) api.Synced {
	synced := api.Synced{Symbols: []api.Imported{}}
	for _, t := range tasks {
		imported, fetched := results[t.Symbol]
		if fetched {
			synced.Symbols = append(synced.Symbols, imported)
		} else if t.state.Problem != nil {
			stale := t.describe(r.caller, t.state.Problem)
			synced.Symbols = append(synced.Symbols, api.Imported{Symbol: stale.Symbol, Warnings: []string{stale.Message}})
			synced.Stale = append(synced.Stale, stale)
		}
	}
	return synced
}

// failure is the error of a sync that fetched nothing because a source failed. The pipeline is told of any such failure.
func (r *run) failure(tasks []*task) error {
	if r.fetched && r.mode != forPipeline {
		return nil
	}
	for _, f := range r.feeds {
		if r.mode == forPipeline && f.stopped != nil && f.stopped.cause != nil {
			return f.stopped.cause
		}
	}
	ofSource := []api.StaleReason{api.StaleLocked, api.StaleKeyRefused, api.StaleUnavailable}
	for _, t := range tasks {
		if p := t.state.Problem; p != nil && p.cause != nil && slices.Contains(ofSource, p.Reason) {
			return p.cause
		}
	}
	return nil
}
