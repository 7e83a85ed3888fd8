package ops

import (
	"encoding/json"
	"fmt"
)

// CodeFactor names the factor of authenticator codes and recovery codes.
const CodeFactor = "code"

// Proof shows that the owner is present for one call.
type Proof struct {
	// Owner may be empty for the service's first owner.
	Owner string
	// Password may be empty beside a factor that verifies its user, as a passkey does.
	Password Secret `json:"-"`
	// Factor is nil for the password alone.
	Factor *FactorAnswer `json:"-"`
}

// FactorAnswer is what one sign-in factor says, such as a code.
type FactorAnswer struct {
	Name   string
	Answer Secret `json:"-"`
	// ProvenOwner is set by the authenticator, to the id of the owner whose whole proof it has found right.
	ProvenOwner string `json:"-"`
}

// Format prints the owner's name alone.
func (p Proof) Format(w fmt.State, _ rune) {
	_, _ = fmt.Fprintf(w, "a proof for the owner %q", p.Owner)
}

// Kind returns the kind of caller that the proof makes, if it is right.
func (p Proof) Kind() Kind {
	if p.Factor == nil {
		return PasswordOnly
	}
	return Person
}

// Purpose is the exact call that a proof comes with. A factor can bind its answer to it.
type Purpose struct {
	Op string
	// Account is as the request names it.
	Account string
	Input   json.RawMessage `json:"-"`
}

// Format leaves out the input, which may hold a new password.
func (p Purpose) Format(w fmt.State, _ rune) { _, _ = fmt.Fprintf(w, "a call of %q", p.Op) }
