package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

var buildBinaries = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "pfin-bin-")
	if err != nil {
		return "", err
	}
	atExit(func() { _ = os.RemoveAll(dir) })
	build := exec.Command("go", "build", "-trimpath", "-o", dir, "./cmd/...")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return dir, nil
})

// Binaries builds pfin and pfin-mcp, once, and returns their folder.
func Binaries(t testing.TB) string {
	t.Helper()
	dir, err := buildBinaries()
	Must(t, err)
	return dir
}
