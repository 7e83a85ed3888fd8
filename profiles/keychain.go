package profiles

import (
	"context"
	"errors"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/pfin/pfin/ops"
)

const (
	keychainService  = "pfin"
	keychainDeadline = 5 * time.Second
)

// keychain is the OS credential store.
type keychain struct{}

func (keychain) Get(item string) (ops.Secret, error) {
	return withKeychain(func() (string, error) { return keyring.Get(keychainService, item) })
}

func (keychain) Set(item string, secret ops.Secret) error {
	_, err := withKeychain(func() (string, error) { return "", keyring.Set(keychainService, item, secret.Reveal()) })
	return err
}

func (keychain) Delete(item string) error {
	_, err := withKeychain(func() (string, error) { return "", keyring.Delete(keychainService, item) })
	if errors.Is(err, ErrNoItem) {
		return nil
	}
	return err
}

// withKeychain adds the deadline that go-keyring lacks. A call that misses it
// is left behind, and may still take effect.
func withKeychain(call func() (string, error)) (ops.Secret, error) {
	ctx, cancel := context.WithTimeout(context.Background(), keychainDeadline)
	defer cancel()
	var secret string
	done := make(chan error, 1)
	go func() {
		err := probeKeychain(ctx)
		if err == nil {
			secret, err = call()
		}
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err == nil:
		return ops.Secret(secret), nil
	case ctx.Err() != nil:
		return "", keychainProblem("the keychain did not answer within "+keychainDeadline.String(), "Answer its prompt or restart it")
	case errors.Is(err, keyring.ErrNotFound):
		return "", ErrNoItem
	case ops.CodeOf(err) == ops.Internal:
		return "", keychainProblem("the keychain failed: "+err.Error(), "Unlock it")
	}
	return "", err
}

func keychainProblem(cause, fix string) error {
	return ops.Errorf(ops.Unavailable, "%s", cause).
		WithHint("%s, and try again. Or choose a private plaintext file, by signing in with PFIN_CREDENTIAL_STORE=file", fix)
}
