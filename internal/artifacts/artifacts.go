// Package artifacts keeps datasets and large results. An artifact never
// changes, is named by the hash of its schema, version and content, and belongs
// to one account: another account's handle looks the same as a missing one.
package artifacts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

const (
	formatVersion = 1
	// MaxBytes caps one artifact.
	MaxBytes = 32 << 20
	// GrantBytes caps all that one grant may store.
	GrantBytes = 64 << 20
	// rowBytes is charged for each artifact, so that tiny ones are bounded too.
	rowBytes = 1 << 10
)

// Stage is one call's way to the database.
type Stage = ops.Stage[*store.Tx]

// Bind gives the gate this package's operations, its handles, and its way with large results.
func Bind(gate *ops.Gate[*store.Tx]) {
	gate.Resolve, gate.Shorten = resolve, shorten
	ops.BindStaged(gate, api.ArtifactRead, read)
	ops.BindStaged(gate, api.ArtifactCompare, compare)
	ops.BindStaged(gate, api.ImportDataset, importDataset)
	ops.Bind(gate, api.ListArtifacts, func(tx *store.Tx, caller ops.Caller, page api.Page) (api.ArtifactList, error) {
		return list(tx, caller, page, false)
	})
	ops.Bind(gate, api.PruneArtifacts, prune)
}

// Draft is an artifact that is not stored yet.
type Draft struct {
	api.Artifact
	content []byte
}

func newDraft(schemaName string, content, input []byte) *Draft {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s\n%d\n", schemaName, formatVersion)
	hash.Write(content)
	inputHash := sha256.Sum256(input)
	return &Draft{content: content, Artifact: api.Artifact{
		Handle: api.HandlePrefix + hex.EncodeToString(hash.Sum(nil)), Schema: schemaName, Version: formatVersion, Bytes: len(content),
		Provenance: api.Provenance{PfinVersion: config.Version, InputSHA256: hex.EncodeToString(inputHash[:])},
	}}
}

// OfResult returns the artifact of a call's result.
func OfResult(request ops.Request, result json.RawMessage) *Draft {
	draft := newDraft(request.Op, result, request.Input)
	var input struct{ Handles map[string]string }
	_ = json.Unmarshal(request.Input, &input)
	draft.Provenance.Handles = slices.Compact(slices.Sorted(maps.Values(input.Handles)))
	return draft
}

// Save stores the artifact. If the account has it already, the first one's description stands.
func (d *Draft) Save(tx *store.Tx, caller ops.Caller) error {
	caller.Note("artifact", strings.TrimPrefix(d.Handle, api.HandlePrefix)[:16])
	if stored, err := describe(tx, caller, d.Handle); !errors.Is(err, errNoArtifact) {
		d.Artifact = stored
		return err
	}
	if d.Bytes > MaxBytes {
		return ops.Errorf(ops.InputTooLarge, "it would take more than %d MiB to store", MaxBytes>>20).WithHint("Ask for less, or split the file")
	}
	var grantID string
	if caller.Kind() == ops.Agent {
		grantID = caller.ID()
		var used int
		if err := tx.Row(`SELECT coalesce(sum(bytes), 0) FROM artifacts WHERE account_id = $1 AND grant_id = $2`, caller.AccountID(), grantID).Scan(&used); err != nil {
			return err
		}
		if used+d.Bytes+rowBytes > GrantBytes {
			return ops.Errorf(ops.QuotaExceeded, "this grant's %d MiB for results is used up", GrantBytes>>20).WithHint("Ask for less, or have the owner run: pfin artifacts prune")
		}
	}
	d.Provenance.By, d.Provenance.At = caller.Name(), tx.Now
	return tx.Exec(`INSERT INTO artifacts (account_id, hash, is_dataset, grant_id, bytes, created_at, description, content) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		caller.AccountID(), hashOf(d.Handle), d.Schema == api.DatasetSchema, grantID, d.Bytes+rowBytes, tx.Now, store.JSON(d.Artifact), d.content)
}

// shorten turns a result that is too large for MCP into a preview and a handle.
func shorten(caller ops.Caller, request ops.Request, result json.RawMessage) (json.RawMessage, func(*store.Tx) error) {
	if len(result) <= api.MaxResultBytes {
		return result, nil
	}
	if caller.May(api.ArtifactRead.Spec()) != nil {
		return api.Preview(result, ""), nil
	}
	draft := OfResult(request, result)
	return api.Preview(result, draft.Handle), func(tx *store.Tx) error { return draft.Save(tx, caller) }
}

var errNoArtifact = ops.Errorf(ops.NotFound, "this account has no such artifact").WithHint("It may have been pruned. With no handle, artifact_read lists the datasets")

func hashOf(handle string) string {
	hash, _, _ := strings.Cut(strings.TrimPrefix(handle, api.HandlePrefix), "#")
	return hash
}

func describe(tx *store.Tx, caller ops.Caller, handle string) (artifact api.Artifact, err error) {
	if hash := hashOf(handle); !strings.HasPrefix(handle, api.HandlePrefix) || len(hash) != 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return artifact, ops.Invalid("handle", "%s is not a handle: one is %sHASH", schema.Quote(handle), api.HandlePrefix)
	}
	err = tx.Row(`SELECT description FROM artifacts WHERE account_id = $1 AND hash = $2`, caller.AccountID(), hashOf(handle)).Scan(store.JSON(&artifact))
	if errors.Is(err, store.ErrNoRows) {
		err = errNoArtifact
	}
	return artifact, err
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
	page.Artifacts, page.NextCursor = store.Trim(found, query.Size(), func(a api.Artifact) store.Cursor { return store.CursorAt(a.Provenance.At, hashOf(a.Handle)) })
	return page, err
}

func prune(tx *store.Tx, caller ops.Caller, in api.Pruning) (pruned api.Pruned, err error) {
	if (in.Handle == "") == (in.OlderThanDays == nil) {
		return pruned, ops.Invalid("handle", "give either a handle or older_than_days")
	}
	if in.Handle != "" {
		_, missing := describe(tx, caller, in.Handle)
		pruned.Artifacts, err = tx.Changed(`DELETE FROM artifacts WHERE account_id = $1 AND hash = $2`, caller.AccountID(), hashOf(in.Handle))
		return pruned, cmp.Or(missing, err)
	}
	before := tx.Now.AddDate(0, 0, -*in.OlderThanDays)
	if err := tx.Exec(`DELETE FROM jobs WHERE account_id = $1 AND ended_at <= $2`, caller.AccountID(), before); err != nil {
		return pruned, err
	}
	pruned.Artifacts, err = tx.Changed(`DELETE FROM artifacts WHERE account_id = $1 AND NOT is_dataset AND created_at <= $2`, caller.AccountID(), before)
	return pruned, err
}
