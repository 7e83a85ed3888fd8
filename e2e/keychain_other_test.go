//go:build !linux

package e2e

import (
	"testing"

	"github.com/pfin/pfin/internal/testenv"
)

// withKeychain skips: tests never touch the user's own keychain.
func withKeychain(t *testing.T) *machine {
	testenv.Skip(t, "a Secret Service")
	return nil
}
