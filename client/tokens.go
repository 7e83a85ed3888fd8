package client

import (
	"context"
	"fmt"

	"github.com/pfin/pfin/ops"
)

// Refusal is a token that the service has just turned down, and its reason.
type Refusal struct {
	Token ops.Secret `json:"-"`
	Err   *ops.Error
}

// TokenSource supplies bearer tokens.
type TokenSource interface {
	// Token returns a token. Given a refusal, it returns another one or an error.
	Token(ctx context.Context, refused Refusal) (ops.Secret, error)
}

// StaticToken returns a source of one token, which cannot be renewed.
// No way of printing, logging or encoding the source shows the token.
func StaticToken[Text ~string](token Text) TokenSource {
	return staticToken{new(ops.Secret(token))}
}

// staticToken holds a pointer, since fmt calls no Format method inside an
// unexported field or under a wrong verb, but never follows a pointer to a string.
type staticToken struct{ token *ops.Secret }

func (t staticToken) Token(_ context.Context, refused Refusal) (ops.Secret, error) {
	if refused.Err != nil {
		return "", refused.Err
	}
	return *t.token, nil
}

func (t staticToken) Format(w fmt.State, verb rune) { t.token.Format(w, verb) }

// Person is the owner, present for one call.
type Person struct {
	// Owner may be empty for the service's first owner.
	Owner    string
	Password ops.Secret `json:"-"`
	// Code may be empty to revoke or halt.
	Code ops.Secret `json:"-"`
	// Factor names the sign-in factor whose answer Code holds. It is empty for a code.
	Factor string
	// KeepSpare is given a new recovery code, which is never shown again, if the call took the last one.
	KeepSpare func(code ops.Secret) `json:"-"`
}

// Format prints the owner's name alone, under every verb.
func (p Person) Format(w fmt.State, _ rune) { _, _ = fmt.Fprintf(w, "the owner %q", p.Owner) }
