package feeds

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
)

// mode says who a sync is for.
type mode int

const (
	// forOwner tries at once whatever is behind.
	forOwner mode = iota
	// onSchedule asks for each day once, and keeps to the times of retries.
	onSchedule
	// forPipeline asks only a linked broker.
	forPipeline
)

// run is one sync.
type run struct {
	*Service
	stage   *Stage
	caller  ops.Caller
	ownerID string
	mode    mode
	now     time.Time
	feeds   feedList
	// fetched says that some symbol was brought up to date, and hasNewSeries that one was stored whole.
	fetched, hasNewSeries bool
}

var errNoSource = ops.Errorf(ops.NotFound, "no source of prices is on, and no broker is linked").
	WithHint("A linked Alpaca account gives prices too").WithAdvice(ops.Run("pfin data source add tiingo").To("add a source"))

func (s *Service) syncPrices(stage *Stage, caller ops.Caller, in api.PriceSync) (api.Synced, error) {
	// One at a time among all nodes, since each counts the requests that are left.
	lock, err := s.DB.Lock(stage.Context(), "sync "+caller.OwnerID())
	if err != nil {
		return api.Synced{}, err
	}
	defer lock.Unlock()
	defer stage.Guard(lock.Check)()

	r := s.newRun(stage, caller, forOwner)
	if caller.Kind() == ops.System {
		r.mode = onSchedule
	}
	return r.sync(in, func(tx *store.Tx) (needs []Need, err error) {
		for _, user := range s.Users {
			more, err := user.PriceNeeds(tx, r.ownerID)
			if err != nil {
				return nil, err
			}
			needs = append(needs, more...)
		}
		return needs, nil
	})
}

// SyncLinked fetches, from the broker that the caller's account has linked, the needs
// that are behind and all that came from that broker. Without one it fails with [ops.NotFound].
func (s *Service) SyncLinked(stage *Stage, caller ops.Caller, needs func(*store.Tx) ([]Need, error)) (api.Synced, error) {
	return s.newRun(stage, caller, forPipeline).sync(api.PriceSync{}, needs)
}

func (s *Service) newRun(stage *Stage, caller ops.Caller, m mode) *run {
	return &run{Service: s, stage: stage, caller: caller, ownerID: caller.OwnerID(), mode: m, now: s.DB.Now()}
}

func (r *run) sync(in api.PriceSync, needsOf func(*store.Tx) ([]Need, error)) (synced api.Synced, err error) {
	if err := r.connect(); err != nil {
		return synced, err
	}
	tasks, err := r.loadTasks(in, needsOf)
	if err != nil {
		return synced, err
	}
	results := map[string]api.Imported{}
	if err := r.fetchAll(tasks, results); err != nil {
		return synced, err
	}
	rates, err := r.newRates(tasks, needsOf)
	if err != nil {
		return synced, err
	}
	if err := r.fetchAll(rates, results); err != nil {
		return synced, err
	}
	tasks = append(tasks, rates...)
	if err := r.finish(tasks, len(in.Symbols) == 0); err != nil {
		return synced, err
	}
	return r.report(tasks, results), r.failure(tasks)
}

func (r *run) loadTasks(in api.PriceSync, needsOf func(*store.Tx) ([]Need, error)) ([]*task, error) {
	return ops.Get(r.stage, func(tx *store.Tx) ([]*task, error) {
		needs, err := needsOf(tx)
		if err != nil {
			return nil, err
		}
		return r.plan(tx, needs, in)
	})
}

// newRates returns the exchange rates that have become needed, since only a series' first fetch shows its currency.
func (r *run) newRates(done []*task, needsOf func(*store.Tx) ([]Need, error)) ([]*task, error) {
	if !r.hasNewSeries || r.mode == forPipeline {
		return nil, nil
	}
	tasks, err := r.loadTasks(api.PriceSync{}, needsOf)
	return slices.DeleteFunc(tasks, func(t *task) bool {
		return !t.Rate || t.series.Bars > 0 || slices.ContainsFunc(done, func(d *task) bool { return d.Symbol == t.Symbol })
	}), err
}

// connect gives a client to each source that takes part: those that are on, and a linked broker.
func (r *run) connect() (err error) {
	if r.feeds, err = ops.Get(r.stage, func(tx *store.Tx) (feedList, error) { return r.loadFeeds(tx, r.ownerID) }); err != nil {
		return err
	}
	for _, f := range r.feeds {
		linked := f.Key == brokerKey && r.mode != onSchedule
		if !linked && (!f.on || r.mode == forPipeline) {
			continue
		}
		switch err := r.connectTo(f); {
		case ops.CodeOf(err) == ops.Locked:
			f.stopped = problemOf(api.StaleLocked, err, r.now.Add(retryDelay))
		case ops.CodeOf(err) == ops.NotFound && f.on && r.mode != forPipeline:
			f.stopped = problemOf(api.StaleKeyRefused, err, nextReady(f.Description, r.now))
		case err != nil && ops.CodeOf(err) != ops.NotFound:
			return err
		case r.mode == onSchedule && f.state.Problem != nil && f.state.Problem.Reason != api.StaleLocked && r.now.Before(f.state.Problem.At):
			f.stopped = f.state.Problem
		}
	}
	if !slices.ContainsFunc(r.feeds, (*feed).takesPart) {
		return errNoSource
	}
	return nil
}

func (r *run) connectTo(f *feed) error {
	access := source.Access{OwnerID: r.ownerID, AccountID: r.caller.AccountID(), Now: r.now, Spend: r.spender(r.stage, r.ownerID, f, &f.budget)}
	err := r.stage.Read(func(tx *store.Tx) (err error) {
		f.budget, err = loadBudget(tx, r.ownerID, f)
		if err != nil || f.Key != source.OwnKey {
			return err
		}
		access.Key, err = r.Auth.UnsealReadOnly(tx, r.ownerID, f.binding())
		if ops.CodeOf(err) == ops.NotFound {
			return ops.Errorf(ops.NotFound, "the key for %s is gone, as after a reset of the password", f.Title).
				WithAdvice(ops.Run("pfin data source add " + f.Name).To("give it again"))
		}
		return err
	})
	if err != nil {
		return err
	}
	client, err := f.vendor.Connect(r.stage.Context(), access)
	if err == nil {
		f.client = client
	}
	return err
}

// fetchAll puts what was stored in results, by symbol. A task that fails gets its problem.
func (r *run) fetchAll(tasks []*task, results map[string]api.Imported) error {
	var due []*task
	var symbols []string
	for _, t := range tasks {
		if r.decide(t) {
			due, symbols = append(due, t), append(symbols, t.Symbol)
		}
	}
	if len(due) > 0 && slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.client != nil && f.stopped == nil }) {
		if err := r.stage.Announce("fetch prices of " + someOf(symbols)); err != nil {
			return err
		}
	}
	for _, t := range due {
		imported, err := r.fetch(t)
		if ended := r.stage.Context().Err(); ended != nil {
			return ended
		}
		if failed, ok := errors.AsType[*problem](err); ok {
			r.fail(t, failed)
		} else if err != nil {
			return err
		} else {
			results[t.Symbol], r.fetched = imported, true
		}
	}
	return nil
}

// someOf keeps a list short enough for the audit log.
func someOf(symbols []string) string {
	const most = 25
	if len(symbols) <= most {
		return strings.Join(symbols, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(symbols[:most], ", "), len(symbols)-most)
}
