package api

import (
	"strconv"
	"strings"
	"time"

	"github.com/pfin/pfin/ops"
)

// MaxGrantHours is the longest life of a grant: seven days.
const MaxGrantHours = 7 * 24

// The states of a grant.
const (
	GrantPending = "pending"
	GrantActive  = "active"
	GrantExpired = "expired"
	GrantRevoked = "revoked"
)

// GrantLimits narrow what a grant may propose.
type GrantLimits struct {
	Symbols     []Symbol `json:"symbols,omitempty" max:"200" doc:"The only symbols that it may propose. Any, if left out."`
	MaxProposal *Money   `json:"max_proposal,omitempty" doc:"The largest value of one proposal, in USD."`
	Portfolios  []Name   `json:"portfolios,omitempty" max:"100" doc:"The only portfolios that it may read. All, if left out."`
}

func (l GrantLimits) String() string {
	var parts []string
	if len(l.Symbols) > 0 {
		parts = append(parts, Join(l.Symbols, ", "))
	}
	if l.MaxProposal != nil {
		parts = append(parts, l.MaxProposal.String()+" USD a proposal")
	}
	if len(l.Portfolios) > 0 {
		parts = append(parts, "reading "+Join(l.Portfolios, ", "))
	}
	return strings.Join(parts, "; ")
}

// Life says a grant's life in words.
func Life(hours int) string {
	switch {
	case hours == 1:
		return "1 hour"
	case hours > 24 && hours%24 == 0:
		return strconv.Itoa(hours/24) + " days"
	}
	return strconv.Itoa(hours) + " hours"
}

// Terms are what the owner decides at consent.
type Terms struct {
	Scopes    []ops.Scope `json:"scopes" min:"1" max:"20"`
	LifeHours int         `json:"life_hours,omitempty" min:"1" max:"168" doc:"How many hours it lasts. The default is 168, which is seven days."`
	Limits    GrantLimits `json:"limits,omitzero"`
}

// Grant is an agent's permission.
type Grant struct {
	ID      string     `json:"id"`
	Agent   string     `json:"agent"`
	Account AccountRef `json:"account"`
	Terms
	State       string    `json:"state" enum:"pending,active,expired,revoked" doc:"It is pending until its client collects it."`
	EndedReason string    `json:"ended_reason,omitempty"`
	SessionID   string    `json:"session_id" doc:"The session that approved it."`
	Resource    string    `json:"resource,omitempty" doc:"The only URL at which it works, if it is a remote MCP client's."`
	Rotations   int       `json:"rotations"`
	CreatedAt   time.Time `json:"created_at"`
	ExpiresAt   time.Time `json:"expires_at"`
	LastUsedAt  time.Time `json:"last_used_at,omitzero" doc:"Accurate to a minute."`
}

// ExpiryWarning returns a reminder if a grant ends within a day.
func ExpiryWarning(expiresAt, now time.Time) []string {
	return ExpiryWarningIn(ops.Reader{}.Say, expiresAt, now)
}

// ExpiryWarningIn is [ExpiryWarning] in the words of one reader.
func ExpiryWarningIn(say func(ops.Advice) string, expiresAt, now time.Time) []string {
	if expiresAt.Sub(now) > 24*time.Hour {
		return nil
	}
	return []string{"This grant expires within a day, at " + expiresAt.UTC().Format(time.RFC3339) + ". " + say(ops.SignIn().To("renew it"))}
}

// GetOwnGrant lets a client check its grant.
var GetOwnGrant = &ops.Op[None, Grant]{
	Name: "get_own_grant", Pack: PackGrant, Effect: ops.Read,
	Description: "Get the grant that makes this call.",
}

// TemporarilyUnavailable is the [OAuthError] code of a request that certainly changed nothing.
// Only this tells a client that its capability is unspent.
const TemporarilyUnavailable = "temporarily_unavailable"

// What an owner may choose for a remote MCP client's earlier grants.
const (
	EndEarlierGrants  = "end_same_name"
	KeepEarlierGrants = "keep_all"
)

// Approval answers a consent request.
type Approval struct {
	Request string `json:"request" max:"100" doc:"The id of the consent request."`
	Terms
	Account Name `json:"account,omitempty" doc:"The account to open, for a remote MCP client, which names none itself."`
	// EarlierGrants takes effect when the client collects the new grant.
	EarlierGrants string     `json:"earlier_grants,omitempty" enum:"end_same_name,keep_all" doc:"For a remote MCP client. By default its new grant ends those of the same client id."`
	Session       NewSession `json:"session" doc:"The session that the grant will belong to."`
	Handoff       ops.Secret `json:"handoff,omitempty" min:"32" max:"100" doc:"A secret with which the approving tab later claims that session."`
}

// Approved is a new grant.
type Approved struct {
	Grant Grant      `json:"grant"`
	Code  ops.Secret `json:"code,omitempty" doc:"The authorization code, if the request has a redirect."`
}

// ApproveGrant is the consent form's operation.
var ApproveGrant = &ops.Op[Approval, Approved]{
	Name: "approve_grant", Pack: PackAdmin, Effect: ops.Control,
	Description: "Approve a consent request, with at most the scopes that it asks for.",
}

// GrantQuery selects grants.
type GrantQuery struct {
	All    bool      `json:"all,omitempty" doc:"Also list grants that have ended."`
	EndsBy time.Time `json:"ends_by,omitzero" doc:"List only those that expire by then."`
	Page
}

// GrantList is a page of grants, newest first.
type GrantList struct {
	Grants []Grant `json:"grants"`
	More
}

// Revoked counts the grants that a call ended.
type Revoked struct {
	Revoked int `json:"revoked"`
}

// The owner's oversight of grants.
var (
	ListGrants = &ops.Op[GrantQuery, GrantList]{
		Name: "list_grants", Pack: PackAdmin, Effect: ops.Read,
		Description: "List the owner's live grants, newest first.",
	}
	GetGrant = &ops.Op[ByID, Grant]{
		Name: "get_grant", Pack: PackAdmin, Effect: ops.Read,
		Description: "Get one grant.",
	}
	RevokeGrant = &ops.Op[ByID, Revoked]{
		Name: "revoke_grant", Pack: PackAdmin, Effect: ops.Write, Narrows: true,
		Description: "End a grant. The service refuses its next call.",
	}
	RevokeAllGrants = &ops.Op[None, Revoked]{
		Name: "revoke_all_grants", Pack: PackAdmin, Effect: ops.Write, Narrows: true,
		Description: "End all of the owner's grants.",
	}
)
