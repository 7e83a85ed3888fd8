package artifacts

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc/artifact"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// listAll is for the owner. An agent may list only the datasets.
func listAll(tx *store.Tx, caller ops.Caller, page api.Page) (api.ArtifactList, error) {
	return list(tx, caller, page, false)
}

func list(tx *store.Tx, caller ops.Caller, query api.Page, onlyDatasets bool) (page api.ArtifactList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	scan := func(row store.Row) (a api.Artifact, err error) {
		err = row.Scan(store.JSON(&a))
		return a, err
	}
	found, err := store.All(tx, scan, `SELECT description FROM artifacts WHERE account_id = $1 AND (is_dataset OR NOT $2) AND (created_at, hash) < ($3, $4)
		ORDER BY created_at DESC, hash DESC LIMIT $5`, caller.AccountID(), onlyDatasets, cursor.Number, cursor.ID, query.Size()+1)
	page.Artifacts, page.More = api.Trim(found, query.Size(), func(a api.Artifact) string { return store.CursorAt(a.Provenance.At, artifact.HashOf(a.Handle)) })
	return page, err
}

func prune(tx *store.Tx, caller ops.Caller, in api.Pruning) (pruned api.Pruned, err error) {
	if (in.Handle == "") == (in.OlderThanDays == nil) {
		return pruned, ops.Invalid("handle", "give either a handle or older_than_days")
	}
	if in.Handle != "" {
		if _, err := describe(tx, caller, in.Handle); err != nil {
			return pruned, err
		}
		pruned.Artifacts, err = tx.Changed(`DELETE FROM artifacts WHERE account_id = $1 AND hash = $2`, caller.AccountID(), artifact.HashOf(in.Handle))
		return pruned, err
	}
	before := tx.Now.AddDate(0, 0, -*in.OlderThanDays)
	if err := tx.Exec(`DELETE FROM jobs WHERE account_id = $1 AND ended_at <= $2`, caller.AccountID(), before); err != nil {
		return pruned, err
	}
	pruned.Artifacts, err = tx.Changed(`DELETE FROM artifacts WHERE account_id = $1 AND NOT is_dataset AND created_at <= $2`, caller.AccountID(), before)
	return pruned, err
}
