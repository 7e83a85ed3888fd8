//go:build !linux

package profiles

import "context"

// probeKeychain has nothing to find out: macOS and Windows always have one.
func probeKeychain(context.Context) error { return nil }
