//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
)

func TestAClientsEntryWithAStoreNeedsNoProfile(t *testing.T) {
	t.Parallel()
	m, store := newMachine(t, "PATH=/usr/bin:/bin"), t.TempDir()
	dataset := m.importCloses(func(args ...string) result { return m.run("", args...) }, "--store", store)
	program := m.command("pfin-mcp").Path
	m.write(cursorFile, fmt.Sprintf(`{"mcpServers": {"calculator": {"command": %q, "args": ["--store", %q]}}}`, program, store))

	if listed := m.run("", "mcp", "list").want(t, 0, "Store", store); strings.Contains(listed.out, "Problem") {
		t.Errorf("the list has a problem:\n%s", listed.out)
	}
	m.run("", "doctor").want(t, 1, "ok    Entry     calculator in Cursor", "ok    Store     calculator in Cursor: every file in "+store)
	testenv.Must(t, os.Truncate(filepath.Join(store, strings.TrimPrefix(dataset, api.HandlePrefix)+".dataset"), 2000))
	m.run("", "doctor").want(t, 1, "FAIL  Store", dataset+" is damaged")
}
