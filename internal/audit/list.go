package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// actor is all of an entry that a search can select by.
type actor struct {
	ID        string `json:"id,omitempty"`
	AccountID string `json:"account_id,omitempty"`
	// OwnerRead marks an owner's own successful read, such as the console's polls.
	OwnerRead bool `json:"owner_read,omitempty"`
}

func (e entry) actor() actor {
	ownerRead := e.actorKind == string(ops.Owner) && e.effect == string(ops.Read) && e.outcome == ops.OutcomeOK
	return actor{e.actorID, e.accountID, ownerRead && !strings.Contains(e.detail, `"via":"mcp"`)}
}

// search is one page's worth of looking through an owner's log.
type search struct {
	api.AuditQuery
	ownerID, accountID string
	within             span
	found              []entry
}

// selects is the condition of [selectRows], for archives.
func (s *search) selects(who actor) bool {
	return (s.Grant == "" || who.ID == s.Grant) && (s.accountID == "" || who.AccountID == s.accountID) && (!s.SkipOwnerReads || !who.OwnerRead)
}

// The rows have no index but their numbers, because another would slow every call down. Archiving keeps them few.
const selectRows = `SELECT ` + columns + ` FROM audit_entries
	WHERE owner_id = $1 AND seq BETWEEN $2 AND $3
	AND ($4 = '' OR actor_id = $4) AND ($5 = '' OR account_id = $5)
	AND NOT ($6 AND actor_kind = 'owner' AND effect = 'read' AND outcome = 'ok' AND detail NOT LIKE '%"via":"mcp"%')`

func list(tx *store.Tx, caller ops.Caller, query api.AuditQuery) (api.AuditPage, error) {
	return List(tx, caller.OwnerID(), query.AccountID, query)
}

// List returns a page of an owner's log, for one account or for all. Only the last page is short.
func List(tx *store.Tx, ownerID, accountID string, query api.AuditQuery) (page api.AuditPage, err error) {
	s := search{AuditQuery: query, ownerID: ownerID, accountID: accountID}
	if s.within, err = afterCursor(query); err != nil {
		return page, err
	}
	parts := []func(*store.Tx) error{s.readRows, s.readArchives}
	if query.OldestFirst {
		slices.Reverse(parts)
	}
	for _, read := range parts {
		if s.wanted() == 0 {
			break
		}
		if err := read(tx); err != nil {
			return page, err
		}
	}
	entries, more := api.Trim(s.found, query.Size(), func(e entry) string { return store.Cursor{Number: e.seq}.String() })
	page.More = more
	page.Entries = make([]api.AuditEntry, len(entries))
	for i, e := range entries {
		page.Entries[i] = e.public()
	}
	return page, nil
}

func afterCursor(query api.AuditQuery) (span, error) {
	if query.Cursor == "" {
		return wholeLog, nil
	}
	cursor, err := store.ParseCursor(query.Cursor)
	if query.OldestFirst {
		return span{min(cursor.Number, math.MaxInt64-1) + 1, wholeLog.high}, err
	}
	return span{wholeLog.low, cursor.Number - 1}, err
}

// wanted counts one entry beyond the page, which tells that there is more.
func (s *search) wanted() int { return s.Size() + 1 - len(s.found) }

func (s *search) readRows(tx *store.Tx) error {
	query := selectRows + ` ORDER BY seq DESC LIMIT $7`
	if s.OldestFirst {
		query = selectRows + ` ORDER BY seq LIMIT $7`
	}
	rows, err := store.All(tx, scanEntry, query, s.ownerID, s.within.low, s.within.high, s.Grant, s.accountID, s.SkipOwnerReads, s.wanted())
	s.found = append(s.found, rows...)
	return err
}

func (s *search) readArchives(tx *store.Tx) error {
	for a, err := range archives(tx, s.ownerID, s.within, s.OldestFirst) {
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(a.summary.Actors, s.selects) {
			continue
		}
		entries, err := a.open(tx, s.ownerID)
		if errors.Is(err, errDamagedArchive) {
			entries = []entry{a.placeholder()}
		} else if err != nil {
			return err
		}
		s.take(entries)
		if s.wanted() == 0 {
			break
		}
	}
	return nil
}

func (s *search) take(entries []entry) {
	if !s.OldestFirst {
		slices.Reverse(entries)
	}
	for _, e := range entries {
		if s.wanted() > 0 && s.within.contains(e.seq) && s.selects(e.actor()) {
			s.found = append(s.found, e)
		}
	}
}

// placeholder stands for an archive that cannot be read, so that the rest of the log can still be exported.
func (a archive) placeholder() entry {
	return entry{seq: a.firstSeq, at: a.summary.Earliest, detail: fmt.Sprintf("the archive of entries %d to %d is damaged", a.firstSeq, a.lastSeq)}
}

func (e entry) public() api.AuditEntry {
	var detail map[string]string
	if json.Unmarshal([]byte(e.detail), &detail) != nil || detail == nil {
		detail = map[string]string{"unreadable": e.detail} // a damaged log must still be shown
	}
	return api.AuditEntry{
		Seq: e.seq, At: time.UnixMilli(e.at).UTC(), ActorKind: ops.Kind(e.actorKind), ActorID: e.actorID, ActorName: e.actorName,
		AccountID: e.accountID, Action: e.action, Effect: ops.Effect(e.effect), Outcome: e.outcome, Detail: detail, Hash: e.hash,
	}
}
