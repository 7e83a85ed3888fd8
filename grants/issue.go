package grants

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

func invalidGrant(description string) *api.OAuthError {
	return &api.OAuthError{Code: "invalid_grant", Description: description}
}

// exchange runs one request to the token endpoint. An [api.OAuthError] still
// commits, because a replay must revoke although its call fails. A client that
// hangs up does not cancel it: its successor has to work after a lost reply.
func (s *Service) exchange(ctx context.Context, fn func(*store.Tx) (api.Tokens, error)) (tokens api.Tokens, refusal error) {
	err := s.DB.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		tokens, refusal = fn(tx)
		if _, ok := errors.AsType[*api.OAuthError](refusal); ok {
			return nil
		}
		return refusal
	})
	if err != nil {
		return api.Tokens{}, err
	}
	return tokens, refusal
}

// Redemption is a client's side of the authorization code flow.
type Redemption struct {
	ClientID, RedirectURI string
	Code, Verifier        ops.Secret
	// Resource, if given, must be the one that was requested.
	Resource string
}

var errWrongResource = &api.OAuthError{Code: "invalid_target", Description: "the grant is not for this resource"}

// Redeem trades an authorization code, once, for the grant's first tokens.
func (s *Service) Redeem(ctx context.Context, in Redemption) (api.Tokens, error) {
	return s.exchange(ctx, func(tx *store.Tx) (none api.Tokens, err error) {
		r, err := findRequest(tx, in.Code.Digest())
		if errors.Is(err, errNoRequest) {
			return none, invalidGrant("the code has expired or does not exist")
		} else if err != nil {
			return none, err
		}
		proof := sha256.Sum256([]byte(in.Verifier))
		mismatch := r.ask.ClientID != in.ClientID || r.ask.RedirectURI != in.RedirectURI ||
			len(in.Verifier) < 43 || r.ask.Challenge != base64.RawURLEncoding.EncodeToString(proof[:])
		if mismatch && r.status != collected {
			return none, invalidGrant("client_id, redirect_uri or code_verifier does not match the request")
		}
		if in.Resource != "" && in.Resource != r.ask.Resource && r.status != collected {
			return none, errWrongResource
		}
		return s.collect(tx, r)
	})
}

// collect hands an approved grant to its client, and ends the one it renews.
func (s *Service) collect(tx *store.Tx, r request) (none api.Tokens, err error) {
	g, err := load(tx, r.grantID)
	if err != nil {
		return none, err
	}
	if r.status == collected {
		return none, g.replayed(tx, "reuse_code", "its code was presented twice")
	}
	if g.State != api.GrantPending {
		return none, invalidGrant("the grant has ended: " + g.EndedReason)
	}
	if err := tx.Exec(`UPDATE consent_requests SET status = $2 WHERE id = $1`, r.id, collected); err != nil {
		return none, err
	}
	detail := map[string]string{}
	previous, renews, err := r.ask.renews(tx, g.ownerID)
	if renews {
		detail["replaces"] = previous.ID
		_, err = previous.revoke(tx, "a renewal replaced it")
	}
	if err != nil {
		return none, err
	}
	g.record(tx, "collect_grant", ops.OutcomeOK, detail)
	g.State, g.ExpiresAt = api.GrantActive, g.CreatedAt.Add(time.Duration(g.LifeHours)*time.Hour)
	capability := ops.NewSecret(api.CapabilityPrefix)
	tokens, err := s.advance(tx, g, capability.Digest())
	tokens.RefreshToken = capability
	return tokens, err
}

// replayed ends a grant whose single-use secret came back: two parties hold it,
// and there is no telling which is the thief.
func (g grant) replayed(tx *store.Tx, action, reason string) error {
	revoked, err := g.revoke(tx, reason)
	if err != nil {
		return err
	}
	if revoked {
		g.record(tx, action, string(ops.ReauthorizationRequired), map[string]string{"revoked": g.ID})
		g.EndedReason = reason
	}
	return invalidGrant("the grant has ended: " + g.EndedReason)
}

// advance makes a capability the grant's current one, and issues an access token.
func (s *Service) advance(tx *store.Tx, g grant, capabilityDigest string) (none api.Tokens, err error) {
	g.Rotations = g.generation
	g.generation++
	if err := tx.Exec(`UPDATE grants SET generation = $2, expires_at = $3, rotated_at = $4 WHERE id = $1`, g.ID, g.generation, g.ExpiresAt, tx.Now); err != nil {
		return none, err
	}
	err = tx.Exec(`INSERT INTO capabilities (digest, grant_id, generation, expires_at) VALUES ($1, $2, $3, $4)`, capabilityDigest, g.ID, g.generation, g.ExpiresAt)
	if err != nil {
		return none, err
	}
	return s.issueAccess(tx, g)
}

func (s *Service) issueAccess(tx *store.Tx, g grant) (api.Tokens, error) {
	token, life := ops.NewSecret(api.AccessTokenPrefix), min(s.AccessTTL, g.ExpiresAt.Sub(tx.Now))
	err := tx.Exec(`INSERT INTO access_tokens (digest, grant_id, expires_at) VALUES ($1, $2, $3)`, token.Digest(), g.ID, tx.Now.Add(life))
	return api.Tokens{
		AccessToken: token, TokenType: "Bearer", ExpiresIn: max(1, int(life.Seconds())), Scope: api.Join(g.Scopes, " "), Grant: g.Grant,
	}, err
}
