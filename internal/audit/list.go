package audit

import (
	"encoding/json"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// maxScan bounds the entries that one page searches. The log has no index but
// its numbers, because another would slow every call down.
const maxScan = 50_000

const selectEntries = `SELECT ` + columns + ` FROM audit_entries
	WHERE owner_id = $1 AND seq BETWEEN $2 AND $3
	AND ($4 = '' OR actor_id = $4) AND ($5 = '' OR account_id = $5)
	AND NOT ($6 AND actor_kind = 'owner' AND effect = 'read' AND outcome = 'ok' AND detail NOT LIKE '%"via":"mcp"%')
	ORDER BY seq`

func list(tx *store.Tx, caller ops.Caller, query api.AuditQuery) (api.AuditPage, error) {
	return List(tx, caller.OwnerID(), "", query)
}

// List returns a page of an owner's log, for one account or for all.
func List(tx *store.Tx, ownerID, accountID string, query api.AuditQuery) (page api.AuditPage, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	head, err := newest(tx, ownerID)
	if err != nil {
		return page, err
	}
	high := min(cursor.Number-1, head.seq)
	low := high - maxScan + 1
	statement, edge, more := selectEntries+` DESC LIMIT $7`, low, low > 1
	if query.OldestFirst {
		if low = 1; query.Cursor != "" {
			low = min(cursor.Number, head.seq) + 1
		}
		high = low + maxScan - 1
		statement, edge, more = selectEntries+` LIMIT $7`, high, high < head.seq
	}
	entries, err := store.All(tx, scanPublic, statement, ownerID, low, high, query.Grant, accountID, query.SkipOwnerReads, query.Size()+1)
	page.Entries, page.NextCursor = store.Trim(entries, query.Size(), func(e api.AuditEntry) store.Cursor { return store.Cursor{Number: e.Seq} })
	if page.NextCursor == "" && more {
		page.NextCursor = store.Cursor{Number: edge}.String()
	}
	return page, err
}

func scanPublic(row store.Row) (api.AuditEntry, error) {
	e, err := scanEntry(row)
	var detail map[string]string
	if json.Unmarshal([]byte(e.detail), &detail) != nil || detail == nil {
		detail = map[string]string{"unreadable": e.detail} // a damaged log must still be shown
	}
	return api.AuditEntry{
		Seq: e.seq, At: time.UnixMilli(e.at).UTC(), ActorKind: ops.Kind(e.actorKind), ActorID: e.actorID, ActorName: e.actorName,
		AccountID: e.accountID, Action: e.action, Effect: ops.Effect(e.effect), Outcome: e.outcome, Detail: detail, Hash: e.hash,
	}, err
}
