package grants

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

const reasonRevoked = "the owner revoked it"

func loadOwned(tx *store.Tx, caller ops.Caller, id string) (grant, error) {
	g, err := load(tx, id)
	if err == nil && g.ownerID != caller.OwnerID() {
		return grant{}, errNoGrant
	}
	return g, err
}

func get(tx *store.Tx, caller ops.Caller, in api.ByID) (api.Grant, error) {
	g, err := loadOwned(tx, caller, in.ID)
	return g.Grant, err
}

func getOwn(tx *store.Tx, caller ops.Caller, _ api.None) (api.Grant, error) {
	return get(tx, caller, api.ByID{ID: caller.ID()})
}

func list(tx *store.Tx, caller ops.Caller, query api.GrantQuery) (page api.GrantList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	since := tx.Now.Add(-maxLife)
	if query.All {
		since = time.UnixMilli(0)
	}
	scan := func(row store.Row) (api.Grant, error) {
		g, err := scanGrant(row, tx.Now)
		return g.Grant, err
	}
	found, err := store.All(tx, scan, selectGrants+`WHERE g.owner_id = $1 AND (`+isLive+` OR $3) AND g.created_at >= $4 AND (g.expires_at <= $8 OR $9)
		AND (g.created_at, g.id) < ($5, $6) ORDER BY g.created_at DESC, g.id DESC LIMIT $7`,
		caller.OwnerID(), tx.Now, query.All, since, cursor.Number, cursor.ID, query.Size()+1, cmp.Or(query.EndsBy, tx.Now), query.EndsBy.IsZero())
	page.Grants, page.More = api.Trim(found, query.Size(), func(g api.Grant) string { return store.CursorAt(g.CreatedAt, g.ID) })
	return page, err
}

func revokeOne(tx *store.Tx, caller ops.Caller, in api.ByID) (out api.Revoked, err error) {
	g, err := loadOwned(tx, caller, in.ID)
	if err != nil {
		return out, err
	}
	caller.NoteAccount(g.Account.ID)
	caller.Note("grant", g.ID)
	caller.Note("agent", g.Agent)
	revoked, err := g.revoke(tx, reasonRevoked)
	if revoked {
		out.Revoked = 1
	}
	return out, err
}

func revokeAll(tx *store.Tx, caller ops.Caller, _ api.None) (out api.Revoked, err error) {
	out.Revoked, err = tx.Changed(`UPDATE grants SET revoked_at = $2, revoked_reason = $3
		WHERE id IN (SELECT g.id`+fromGrants+`WHERE g.owner_id = $1 AND `+isLive+`)`, caller.OwnerID(), tx.Now, reasonRevoked)
	caller.Note("revoked", strconv.Itoa(out.Revoked))
	return out, err
}

// liveAgents names the agents whose grants would end with a session.
func liveAgents(tx *store.Tx, sessionID string) ([]string, error) {
	return store.All(tx, store.Column[string], `SELECT g.agent`+fromGrants+`WHERE s.id = $1 AND `+isLive+` ORDER BY g.agent`, sessionID, tx.Now)
}

func listSessions(tx *store.Tx, caller ops.Caller, query api.Page) (page api.SessionList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	scan := func(row store.Row) (s api.Session, err error) {
		err = row.Scan(&s.ID, &s.Kind, &s.Label, store.Time(&s.CreatedAt), store.Time(&s.LastSeenAt), &s.SignedIn)
		s.Current = s.ID == caller.ID()
		return s, err
	}
	const signedIn = `(s.token_digest IS NOT NULL AND s.expires_at > $2 AND (s.kind <> 'browser' OR s.seen_at > $3))`
	found, err := store.All(tx, scan, `SELECT s.id, s.kind, s.label, s.created_at, s.seen_at, `+signedIn+` FROM sessions s
		WHERE s.owner_id = $1 AND s.ended_at IS NULL AND s.created_at >= $4 AND (s.created_at, s.id) < ($5, $6)
		AND (`+signedIn+` OR EXISTS (SELECT 1 FROM grants g WHERE g.session_id = s.id AND `+isLive+`))
		ORDER BY s.created_at DESC, s.id DESC LIMIT $7`,
		caller.OwnerID(), tx.Now, tx.Now.Add(-auth.BrowserIdle), tx.Now.Add(-maxLife), cursor.Number, cursor.ID, query.Size()+1)
	if err != nil {
		return page, err
	}
	page.Sessions, page.More = api.Trim(found, query.Size(), func(s api.Session) string { return store.CursorAt(s.CreatedAt, s.ID) })
	for i, session := range page.Sessions {
		if page.Sessions[i].Agents, err = liveAgents(tx, session.ID); err != nil {
			return page, err
		}
	}
	return page, nil
}

func endSession(tx *store.Tx, caller ops.Caller, in api.SessionChoice) (out api.Revoked, err error) {
	id := cmp.Or(in.ID, caller.ID())
	agents, err := liveAgents(tx, id)
	if err != nil {
		return out, err
	}
	if err := auth.EndSession(tx, caller.OwnerID(), id, "the owner logged out of its session"); err != nil {
		return out, err
	}
	caller.Note("session", id)
	if len(agents) > 0 {
		caller.Note("revoked", strings.Join(agents, ", "))
	}
	return api.Revoked{Revoked: len(agents)}, nil
}
