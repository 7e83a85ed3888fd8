package api

import (
	"time"

	"github.com/pfin/pfin/ops"
)

// The HTTP API's own headers. The owner's name and password go in Basic authorization.
const (
	HeaderCode    = "Pfin-Code"
	HeaderAccount = "Pfin-Account"
	// HeaderFactor names the sign-in factor whose answer is in HeaderCode, if that is not a code.
	HeaderFactor = "Pfin-Factor"
	// HeaderSpareCode is in the answer to a call that took the last recovery code, and holds a new one.
	HeaderSpareCode = "Pfin-Spare-Recovery-Code"
	// HeaderReader holds an encoded [ops.Reader].
	HeaderReader = "Pfin-Reader"
	// HeaderInput holds the input of a call whose body is an uploaded file.
	HeaderInput = "Pfin-Input"
	// HeaderSurface, set to "mcp", holds a call to the rules of an MCP surface. "page" sets [ops.Request.ForAgent].
	HeaderSurface = "Pfin-Surface"
)

// ClientID is the OAuth client id of pfin's own programs.
const ClientID = "pfin"

// MCPPath is where the service offers MCP to other people's clients.
const MCPPath = "/mcp"

// SocketHost is the Host of requests on the Unix socket.
const SocketHost = "localhost"

// ServiceInfo is what a service tells anyone about itself.
type ServiceInfo struct {
	Version      string `json:"version"`
	Installation string `json:"installation"`
	// URL is where its pages are, and its OAuth issuer.
	URL      string    `json:"url"`
	Enrolled bool      `json:"enrolled"`
	Now      time.Time `json:"now"`
}

// LocalStatus is what a service tells its own user over the socket.
type LocalStatus struct {
	ServiceInfo
	PID      int    `json:"pid"`
	Database string `json:"database"`
	Nodes    int    `json:"nodes"`
	// Background is true if a client started it, with no settings of its own.
	Background bool      `json:"background"`
	BuiltAt    time.Time `json:"built_at"`
	// HoldsKeys is true if a restart would lock broker keys.
	HoldsKeys bool `json:"holds_keys"`
}

// EnrolmentRequest asks the local service to enrol an owner.
type EnrolmentRequest struct {
	Name Name `json:"name,omitempty"`
	// Reset replaces an existing owner's lost password.
	Reset bool `json:"reset,omitempty"`
}

// EnrolPath is the page that takes an [Invitation].
const EnrolPath = "/enrol"

// Invitation lets its holder enrol one owner, from anywhere.
type Invitation struct {
	Secret    ops.Secret `json:"invitation"`
	Name      string     `json:"owner"`
	Server    string     `json:"server"`
	ExpiresAt time.Time  `json:"expires_at"`
}

// ConnectHint tells an invited owner what to do next.
func ConnectHint(server, owner string) string {
	return "To connect an agent, run: pfin profile create agent --server " + server + " --owner-name " + owner + " && pfin setup"
}

// Acceptance trades an [Invitation] for an [Enrolment].
type Acceptance struct {
	Invitation ops.Secret `json:"invitation" max:"100"`
}

// Enrolment is an owner's factors, waiting for a password.
type Enrolment struct {
	Secret        ops.Secret   `json:"secret"`
	Name          string       `json:"name"`
	OTPAuthURL    ops.Secret   `json:"otpauth_url"`
	RecoveryCodes []ops.Secret `json:"recovery_codes"`
}

// EnrolmentAnswer completes an [Enrolment].
type EnrolmentAnswer struct {
	Secret   ops.Secret `json:"secret" max:"100"`
	Password ops.Secret `json:"password" max:"1024"`
	// Code proves that the authenticator works. A script may leave it out.
	Code ops.Secret `json:"code,omitempty" max:"100"`
}

// ConsentRequest is what an owner is asked to approve.
type ConsentRequest struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	Owner string `json:"owner,omitempty"`
	// Account has only a name when the service faces a network.
	Account  AccountRef  `json:"account"`
	Scopes   []ScopeInfo `json:"scopes"`
	UserCode string      `json:"user_code,omitempty"`
	// Previous holds the terms of the grant that this one would replace.
	Previous *Terms `json:"previous,omitempty"`
	// PreviousRevoked says why that grant was ended, if it was singled out: by the owner, a sign-out or a replay.
	PreviousRevoked string `json:"previous_revoked,omitempty"`
}

// Tokens is the token endpoint's answer.
type Tokens struct {
	AccessToken ops.Secret `json:"access_token"`
	TokenType   string     `json:"token_type"`
	ExpiresIn   int        `json:"expires_in"`
	// RefreshToken is a capability. pfin's own client gets only the first, and makes its successors.
	RefreshToken ops.Secret `json:"refresh_token,omitempty"`
	Scope        string     `json:"scope"`
	Grant        Grant      `json:"grant"`
}

// The prefixes of a grant's secrets.
const (
	CapabilityPrefix  = "pfin_cap_"
	AccessTokenPrefix = "pfin_at_"
)

// OAuthError is an error of the OAuth endpoints (RFC 6749, section 5.2).
type OAuthError struct {
	Code        string `json:"error"`
	Description string `json:"error_description,omitempty"`
}

func (e *OAuthError) Error() string { return e.Code + ": " + e.Description }
