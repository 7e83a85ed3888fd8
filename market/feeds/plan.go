package feeds

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// plan returns the tasks in the order of their fetching: first what is new or has
// fallen far behind, so that a small plan starves nothing, and then by worth.
func (r *run) plan(tx *store.Tx, needs []Need, in api.PriceSync) ([]*task, error) {
	library, err := market.List(tx, r.ownerID)
	if err != nil {
		return nil, err
	}
	states, err := loadSymbolStates(tx, r.ownerID)
	if err != nil {
		return nil, err
	}
	for _, symbol := range in.Symbols {
		states[string(symbol)] = states[string(symbol)] // so that it has a task
	}
	needs = slices.DeleteFunc(needs, func(need Need) bool {
		return need.Optional && !slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.on && f.dealsIn(need.Instrument) })
	})
	tasks := gather(needs, library, states, r.feeds)
	for _, t := range tasks {
		t.named = slices.Contains(in.Symbols, api.Symbol(t.Symbol))
		if err := r.prepare(tx, t, in.Replace); err != nil {
			return nil, err
		}
	}
	if len(in.Symbols) > 0 {
		tasks = slices.DeleteFunc(tasks, func(t *task) bool { return !t.named })
	}
	turn := func(t *task) int {
		if t.state.CheckedThrough.AddDays(overdueDays) < market.Today(r.now) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Or(turn(a)-turn(b), cmp.Compare(b.Worth, a.Worth)) })
	return tasks, nil
}

func (r *run) prepare(tx *store.Tx, t *task, replace bool) error {
	if t.named {
		t.state.Declined = false
		// Moving a holding to a source, or settling its listing, is no request to keep it once it is sold.
		settling := t.needed && (replace || t.state.Chosen != nil)
		t.state.Watched = t.state.Watched || !settling
	}
	if replace && !t.state.Declined && (t.named || t.needed || t.isFed()) {
		t.state.Replace = true
	}
	if t.needed || t.state.Watched {
		t.state.Until = t.Until
	}
	if t.state.Watched {
		t.state.Until = 0
	}
	if !t.isFed() {
		return nil
	}
	if !t.state.Until.IsZero() {
		// After a split that its ledger lacks, a holding that seems sold may be half there.
		actions, err := market.Actions(tx, r.ownerID, t.Symbol, t.From, t.state.Until)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(actions, func(a market.Action) bool { return a.Kind == market.Split }) {
			t.state.Until = 0
		}
	}
	jumps, err := market.Anomalies(tx, t.series, market.Today(r.now).AddDays(-lateDays), 0)
	if len(jumps) > 0 {
		t.jumpFrom = jumps[0].From
	}
	return err
}

// decide says whether a task is to be fetched now, and otherwise sets its problem if it has one.
func (r *run) decide(t *task) (fetch bool) {
	state := &t.state
	own := r.feeds.named(state.Source)
	wanted := t.needed || t.named || state.Watched
	unsure := state.Problem != nil && state.Problem.Reason == api.StaleUnsure
	switch {
	case state.Declined || !wanted && !t.isFed():
		state.Problem = nil
		return false
	case unsure && !t.named:
		return false
	case t.isFed() && own != nil && own.takesPart() && !state.Replace && state.Chosen == nil:
		return t.named || t.lacksEarlierDays(own) && state.Problem == nil || r.isDue(t, readyThrough(own.Description, r.now))
	case r.mode == forPipeline && (!t.needed || state.Chosen != nil || t.isFed() && own != nil && own.on):
		return false // the scheduled sync sees to it
	case t.series.Bars == 0 || state.Replace || state.Chosen != nil:
		return t.named || r.mode != onSchedule || r.isDue(t, market.Today(r.now))
	}
	r.offerMove(t)
	return false
}

func (r *run) isDue(t *task, ready calendar.Date) bool {
	state := t.state
	finished := !state.Until.IsZero() && state.CheckedThrough >= state.Until && state.Problem == nil
	switch {
	case finished:
		return false
	case r.mode != onSchedule:
		return t.last() < ready || !t.jumpFrom.IsZero() || state.Problem != nil
	case !state.RetryAt.IsZero() && !r.now.Before(state.RetryAt):
		return true
	case state.Problem != nil && state.Problem.Reason == api.StaleUnknown:
		return false
	}
	return state.CheckedThrough < ready
}

// offerMove notes that a series from elsewhere is behind, where a source could replace it.
func (r *run) offerMove(t *task) {
	t.state.Problem = nil
	current := t.last() >= min(market.Today(r.now), cmp.Or(t.state.Until, market.Today(r.now)))
	if !t.named && (current || len(r.feedsFor(t)) == 0) {
		return
	}
	advice := ops.Run("pfin data sync " + t.Symbol + " --replace").To("fetch it in place of that")
	text := t.Symbol + " comes from " + t.series.Source + ", and series from two sources are never joined"
	t.state.Problem = &problem{Reason: api.StaleCanMove, Text: text, Advice: &advice}
}
