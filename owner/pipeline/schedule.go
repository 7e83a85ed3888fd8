package pipeline

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"github.com/riverqueue/river"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/jobs"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

const (
	tick = time.Second
	// lostAfter is when a job that has changed nothing is taken to have died with its node.
	lostAfter = 5 * time.Minute
)

// Job asks for one look at an account. Two do no harm: no day runs twice.
type Job struct {
	OwnerID   string `json:"owner_id"`
	AccountID string `json:"account_id"`
}

// Kind names the job for River.
func (Job) Kind() string { return "pipeline" }

// Register teaches the queue the job. It passes the gate like any other call.
func Register(queue *jobs.Queue, gate *ops.Gate[*store.Tx]) {
	river.AddWorker(queue.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Job]) error {
		return gate.CallFor(ctx, job.Args.OwnerID, job.Args.AccountID, api.RunPipeline.Name)
	}))
}

// dueState is an account that needs a look, as it was when that was seen.
type dueState struct {
	Job
	dueAt  time.Time
	nudges int
	locked bool
}

// Schedule queues a job for each account that is due, until ctx ends. Due times
// are in the database, so what was missed during downtime is simply still due.
func (pl *Pipeline) Schedule(ctx context.Context, queue *jobs.Queue) {
	queued := map[dueState]time.Time{}
	for {
		maps.DeleteFunc(queued, func(_ dueState, at time.Time) bool { return time.Since(at) > lostAfter })
		due, err := store.Get(ctx, pl.Accounts.DB, pl.due)
		for _, state := range due {
			if _, waiting := queued[state]; !waiting && err == nil {
				if err = queue.Add(ctx, state.Job); err == nil {
					queued[state] = time.Now()
				}
			}
		}
		wait := tick
		if err != nil && ctx.Err() == nil {
			slog.Error("cannot schedule the pipeline", "error", err)
			wait = time.Minute
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (pl *Pipeline) due(tx *store.Tx) (due []dueState, err error) {
	err = tx.Each(func(row store.Row) error {
		var s dueState
		err := row.Scan(&s.OwnerID, &s.AccountID, store.Time(&s.dueAt), &s.nudges, &s.locked)
		if !s.dueAt.After(tx.Now) || pl.Accounts.Auth.Unlocked(s.OwnerID) {
			due = append(due, s)
		}
		return err
	}, `SELECT a.owner_id, a.id, s.due_at, s.nudges, s.locked FROM account_states s JOIN accounts a ON a.id = s.account_id WHERE s.due_at <= $1 OR s.locked`, tx.Now)
	return due, err
}
