package feeds

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// store saves a history and its symbol's state in one write.
func (r *run) store(t *task, got *fetched) (imported api.Imported, err error) {
	parsed, err := r.check(t, got)
	if err != nil {
		return imported, err
	}
	var saved market.SaveResult
	var state symbolState
	var mismatch bool
	err = r.stage.Write(func(tx *store.Tx) error {
		if untouched, err := r.untouched(tx, t); err != nil {
			return err
		} else if !untouched {
			return errOvertaken
		}
		if saved, err = market.Save(tx, r.ownerID, t.Symbol, parsed, got.replace); err != nil {
			mismatch = ops.CodeOf(err) == ops.Conflict
			return err
		}
		imported = describeSave(r.caller, t.Symbol, saved)
		noteImported(r.caller, imported)
		state = r.stateAfter(t, got, saved)
		return state.save(tx, r.ownerID, t.Symbol)
	})
	switch {
	case mismatch && !got.replace:
		return imported, errMismatch
	case mismatch || errors.Is(err, errOvertaken):
		return imported, problemOf(api.StaleDue, err, r.now.Add(retryDelay))
	case err != nil:
		return imported, err
	}
	t.series, t.state, t.stored = saved.Series, state, state
	r.hasNewSeries = r.hasNewSeries || got.replace
	imported.Warnings = append(imported.Warnings, got.warnings...)
	return imported, nil
}

var errOvertaken = ops.Errorf(ops.Conflict, "the symbol was changed while it was being fetched")

// check does the slow work outside the write. A vendor's nonsense is its symbol's problem.
func (r *run) check(t *task, got *fetched) (*market.Parsed, error) {
	splits, err := r.splitsToKeep(t, got)
	if err != nil {
		return nil, err
	}
	parsed, err := market.FromBars(got.Bars, append(splits, got.Actions...), got.feed.Name, market.Raw)
	if err != nil {
		text := fmt.Sprintf("the answer from %s cannot be used: %s", got.feed.Title, ops.Public(err).Message)
		return nil, &problem{Reason: api.StaleUnavailable, Text: text, At: r.now.Add(retryDelay)}
	}
	parsed.Currency, parsed.Complete = got.query.Listing.Currency, got.Complete
	return parsed, nil
}

// splitsToKeep returns the stored splits that the source lacks and its bars do not
// refute, such as one that the owner imported because the vendor was late.
func (r *run) splitsToKeep(t *task, got *fetched) ([]market.Action, error) {
	if !slices.Contains(got.Complete.Kinds, market.Split) {
		return nil, nil
	}
	stored, err := ops.Get(r.stage, func(tx *store.Tx) ([]market.Action, error) {
		return market.Actions(tx, r.ownerID, t.Symbol, got.Complete.From, got.Complete.To)
	})
	first, last := got.Bars[0].Date(), got.Bars[len(got.Bars)-1].Date()
	return slices.DeleteFunc(stored, func(split market.Action) bool {
		const slipDays = 7
		given := slices.ContainsFunc(got.Actions, func(a market.Action) bool {
			return a.Kind == market.Split && max(a.ExDate-split.ExDate, split.ExDate-a.ExDate) <= slipDays
		})
		refuted := split.ExDate > last || split.ExDate > first && !split.ShowsIn(got.Bars)
		return split.Kind != market.Split || given || refuted
	}), err
}

func (r *run) stateAfter(t *task, got *fetched, saved market.SaveResult) symbolState {
	q, state := got.query, t.state
	if got.replace {
		state.From = q.From
	}
	state.Source, state.Listing = got.feed.Name, q.Listing
	state.From = min(cmp.Or(state.From, q.From), q.From)
	state.Problem, state.Chosen, state.Replace, state.RetryAt = nil, nil, false, time.Time{}
	if !q.ActionsFrom.IsZero() {
		state.ActionsThrough = q.To
	}
	// Once for each day, a missing last bar or a new jump gets a second try. A symbol that has ended gets none.
	last := calendar.UTCDateOf(saved.Series.Last)
	isLate := last < q.To && last.AddDays(overdueDays) >= q.To
	hasJumped := slices.ContainsFunc(saved.Anomalies, func(a market.Anomaly) bool { return a.To == last })
	if state.CheckedThrough < q.To && (isLate || hasJumped) {
		state.RetryAt = r.now.Add(lateBarDelay)
	}
	state.CheckedThrough = q.To
	return state
}
