package jobs

import (
	"errors"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/artifacts"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// storedJob is a job with what decides who may see it.
type storedJob struct {
	api.Job
	authorKind ops.Kind
	authorID   string
	// origin is nil for a job from before origins were recorded.
	origin *ops.Origin
}

const selectJobs = `SELECT id, operation, state, progress, author_name, submitted_at, ended_at, handle, error, author_kind, author_id, origin
	FROM jobs WHERE account_id = $1 AND `

func scanJob(row store.Row) (j storedJob, err error) {
	err = row.Scan(&j.ID, &j.Operation, &j.State, &j.Progress, &j.By, store.Time(&j.SubmittedAt), store.Time(&j.EndedAt),
		&j.Handle, store.JSON(&j.Error), &j.authorKind, &j.authorID, store.JSON(&j.origin))
	j.Progress /= whole
	return j, err
}

func (j storedJob) author() ops.Author { return ops.AuthorOf(j.authorKind, j.By) }

func (j storedJob) opensTo(caller ops.Caller) bool {
	if j.origin == nil {
		return caller.MayOpen(artifacts.UnrecordedOrigin(j.author(), j.Operation, j.authorID == caller.ID()))
	}
	return caller.MayOpen(*j.origin)
}

var errNoJob = ops.Errorf(ops.NotFound, "this account has no such job that this caller may see").
	WithHint("It may have expired, or have read data that this caller may not")

// find returns a job if the caller may see it. Every read of one job starts here.
func find(tx *store.Tx, caller ops.Caller, id string) (storedJob, error) {
	job, err := scanJob(tx.Row(selectJobs+`id = $2`, caller.AccountID(), id))
	if errors.Is(err, store.ErrNoRows) || (err == nil && !job.opensTo(caller)) {
		return storedJob{}, errNoJob
	}
	return job, err
}

func status(tx *store.Tx, caller ops.Caller, in api.ByID) (api.Job, error) {
	job, err := find(tx, caller, in.ID)
	job.Error = caller.Word(job.Error)
	return job.Job, err
}

// list is for the owner, who may see every job.
func list(tx *store.Tx, caller ops.Caller, query api.Page) (page api.JobList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	scan := func(row store.Row) (api.Job, error) {
		job, err := scanJob(row)
		job.Error = caller.Word(job.Error)
		return job.Job, err
	}
	found, err := store.All(tx, scan, selectJobs+`(submitted_at, id) < ($2, $3) ORDER BY submitted_at DESC, id DESC LIMIT $4`,
		caller.AccountID(), cursor.Number, cursor.ID, query.Size()+1)
	page.Jobs, page.More = api.Trim(found, query.Size(), func(j api.Job) string { return store.CursorAt(j.SubmittedAt, j.ID) })
	return page, err
}

func result(stage *artifacts.Stage, caller ops.Caller, in api.JobChoice) (none api.ArtifactPage, err error) {
	job, err := ops.Get(stage, func(tx *store.Tx) (api.Job, error) { return status(tx, caller, in.ByID) })
	switch {
	case err != nil:
		return none, err
	case job.Error != nil:
		return none, job.Error
	case job.State != api.JobSucceeded:
		return none, ops.Errorf(ops.Conflict, "the job has no result: it is %s", job.State)
	}
	return artifacts.Read(stage, caller, job.Handle, in.Excerpt)
}
