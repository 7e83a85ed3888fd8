package grants

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

const (
	requestLife = 15 * time.Minute
	// Anyone may ask for consent, so what waits is capped.
	maxRequestsPerSource = 200
	maxRequests          = 5000
)

// The states of a consent request.
const (
	waiting   = "waiting"
	denied    = "denied"
	approved  = "approved"
	collected = "collected"
)

// Ask is what a client requests. It is stored, and consent reads only the stored copy.
type Ask struct {
	ClientID string      `json:"client_id"`
	Agent    string      `json:"agent"`
	Owner    string      `json:"owner,omitempty"`
	Account  string      `json:"account"`
	Scopes   []ops.Scope `json:"scopes"`
	// Previous is the grant that this one renews.
	Previous string `json:"previous,omitempty"`

	// These are empty in the device flow.
	RedirectURI string `json:"redirect_uri,omitempty"`
	State       string `json:"state,omitempty"`
	Challenge   string `json:"code_challenge,omitempty"`

	// Resource is the /mcp URL for another's client, and empty for pfin's own.
	Resource string `json:"resource,omitempty"`
}

// Remote reports whether the client is another's, for which the owner chooses the account.
func (a Ask) Remote() bool { return a.Resource != "" }

// Consent is a request that waits for the owner.
type Consent struct {
	api.ConsentRequest
	Ask Ask
	// Accounts are those that the owner may choose from, where they can be shown.
	Accounts []api.AccountRef
}

type request struct {
	id, status, userCode, grantID string
	ask                           Ask
	pollInterval                  int
	polledAt, expiresAt           time.Time
}

var errNoRequest = ops.Errorf(ops.NotFound, "this request has expired or does not exist").WithHint("Start the sign-in again")

// findRequest finds a live request by its id, its user code or its code's digest.
func findRequest(tx *store.Tx, key string) (r request, err error) {
	err = tx.Row(`SELECT id, status, coalesce(user_code, ''), coalesce(grant_id, ''), ask, poll_interval, polled_at, expires_at
		FROM consent_requests WHERE (id = $1 OR user_code = $1 OR code_digest = $1) AND expires_at > $2`, key, tx.Now).
		Scan(&r.id, &r.status, &r.userCode, &r.grantID, store.JSON(&r.ask), &r.pollInterval, store.Time(&r.polledAt), store.Time(&r.expiresAt))
	if errors.Is(err, store.ErrNoRows) {
		err = errNoRequest
	}
	return r, err
}

// findWaiting finds an unanswered request by its id alone, so that user codes
// can be tried only where guesses are throttled.
func findWaiting(tx *store.Tx, id string) (request, error) {
	r, err := findRequest(tx, id)
	if err == nil && r.id != id {
		return r, errNoRequest
	}
	if err == nil && r.status != waiting {
		return r, ops.Errorf(ops.Conflict, "this request has already been answered").WithHint("If the agent is not signed in, start the sign-in again")
	}
	return r, err
}

func deleteExpiredRequests(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM consent_requests WHERE expires_at <= $1`, tx.Now)
}

// check fills in the defaults, and refuses what is unknown.
func (a *Ask) check() (err error) {
	a.Agent, a.Account = cmp.Or(a.Agent, "agent"), cmp.Or(a.Account, api.DefaultAccount)
	if err := api.CheckLabel(a.Agent); err != nil {
		return ops.Invalid("agent", "the agent's name must be %s", err)
	}
	if err := api.CheckName(a.Account); err != nil {
		return ops.Invalid("account", "the account must be %s", err)
	}
	if err := api.CheckName(a.Owner); a.Owner != "" && err != nil {
		return ops.Invalid("login_hint", "the owner must be %s", err)
	}
	if len(a.Previous) > 64 || len(a.State) > 2048 || len(a.RedirectURI) > 2048 {
		return ops.Errorf(ops.InputTooLarge, "a parameter of the request is too long")
	}
	a.Scopes, err = api.ParseScopes(append(a.Scopes, api.ScopeSnapshot))
	return err
}

// Request stores a request that came with a redirect. Its id follows from its
// content, so a reloaded page is the same request.
func (s *Service) Request(ctx context.Context, ask Ask, source string) (consent Consent, err error) {
	if err := ask.check(); err != nil {
		return consent, err
	}
	content, err := json.Marshal(ask)
	if err != nil {
		return consent, err
	}
	r := request{id: "request_" + ops.Secret(content).Digest()[:32], ask: ask}
	if err := s.DB.Write(ctx, func(tx *store.Tx) error { return s.storeRequest(tx, r, source, "") }); err != nil {
		return consent, err
	}
	return s.Consent(ctx, r.id)
}

func (s *Service) storeRequest(tx *store.Tx, r request, source string, deviceCode ops.Secret) error {
	if r.ask.Owner == "" { // a renewal is for the owner of the grant that it renews
		err := tx.Row(`SELECT o.name FROM grants g JOIN owners o ON o.id = g.owner_id WHERE g.id = $1 AND (SELECT count(*) FROM owners) > 1`, r.ask.Previous).Scan(&r.ask.Owner)
		if err != nil && !errors.Is(err, store.ErrNoRows) {
			return err
		}
	}
	if _, err := s.describe(tx, r); err != nil {
		return err
	}
	if err := deleteExpiredRequests(tx); err != nil {
		return err
	}
	var all, fromSource int
	err := tx.Row(`SELECT count(*), count(*) FILTER (WHERE source = $1) FROM consent_requests WHERE id <> $2 AND grant_id IS NULL`, source, r.id).
		Scan(&all, &fromSource)
	if err != nil {
		return err
	}
	if all >= maxRequests || fromSource >= maxRequestsPerSource {
		return ops.TooSoon(requestLife, "too many sign-ins are waiting for an answer")
	}
	return tx.Exec(`INSERT INTO consent_requests (id, ask, source, status, code_digest, user_code, poll_interval, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO NOTHING`, r.id, store.JSON(r.ask), source, waiting,
		sql.NullString{String: deviceCode.Digest(), Valid: deviceCode != ""}, sql.NullString{String: r.userCode, Valid: r.userCode != ""},
		r.pollInterval, tx.Now.Add(requestLife))
}

// Consent returns an unanswered request, as the owner should see it.
func (s *Service) Consent(ctx context.Context, id string) (Consent, error) {
	return store.Get(ctx, s.DB, func(tx *store.Tx) (Consent, error) {
		r, err := findWaiting(tx, id)
		if err != nil {
			return Consent{}, err
		}
		return s.describe(tx, r)
	})
}

func (s *Service) describe(tx *store.Tx, r request) (Consent, error) {
	shown := api.ConsentRequest{ID: r.id, Agent: r.ask.Agent, Owner: r.ask.Owner, Account: api.AccountRef{Name: r.ask.Account}, UserCode: r.userCode}
	for _, info := range api.Scopes {
		if slices.Contains(r.ask.Scopes, info.Scope) {
			shown.Scopes = append(shown.Scopes, info)
		}
	}
	ownerID, errOwner := auth.OwnerID(tx, r.ask.Owner)
	owners, err := auth.CountOwners(tx)
	if err = errors.Join(errOwner, err); err != nil {
		return Consent{}, err
	}
	var accounts []api.AccountRef
	if !s.Exposed && ownerID != "" && (owners == 1 || r.ask.Owner != "") {
		if shown.Account, err = s.FindAccount(tx, ownerID, r.ask.Account); err == nil && r.ask.Remote() {
			accounts, err = accountsOf(tx, ownerID)
		}
		if err != nil {
			return Consent{}, err
		}
	}
	previous, found, err := r.ask.renews(tx, ownerID)
	if found {
		previous.Scopes = slices.DeleteFunc(previous.Scopes, func(scope ops.Scope) bool { return !slices.Contains(r.ask.Scopes, scope) })
		shown.Previous = &previous.Terms
	}
	return Consent{shown, r.ask, accounts}, err
}

func accountsOf(tx *store.Tx, ownerID string) ([]api.AccountRef, error) {
	return store.All(tx, func(row store.Row) (a api.AccountRef, err error) {
		err = row.Scan(&a.ID, &a.Name, &a.Mode)
		return a, err
	}, `SELECT id, name, mode FROM accounts WHERE owner_id = $1 ORDER BY name`, ownerID)
}

// renews returns the grant that the ask replaces, if it names a fitting one.
func (a Ask) renews(tx *store.Tx, ownerID string) (previous grant, found bool, err error) {
	previous, err = load(tx, a.Previous)
	if errors.Is(err, errNoGrant) {
		return previous, false, nil
	}
	return previous, err == nil && previous.ownerID == ownerID && previous.clientID == a.ClientID && previous.Account.Name == a.Account, err
}
