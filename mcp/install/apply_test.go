package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

func stat(t *testing.T, path string) os.FileInfo {
	info, err := os.Stat(path)
	testenv.Must(t, err)
	return info
}

func TestApplyKeepsLinksAndModeAndAPrivateBackup(t *testing.T) {
	for _, link := range []func(string, string) error{os.Symlink, os.Link} {
		r := newRig(t, "claude-code")
		dotfile := filepath.Join(r.UserHome, "dotfiles", "claude.json")
		writeFile(t, dotfile, `{"a":1}`, 0o640)
		testenv.Must(t, link(dotfile, r.path()))
		mode := stat(t, dotfile).Mode()

		backup := r.install(mainEntry).Backup
		if !os.SameFile(stat(t, dotfile), stat(t, r.path())) || stat(t, dotfile).Mode() != mode || !strings.Contains(r.text(), "pfin-main") {
			t.Error("the file lost its identity or its mode")
		}
		if saved, _ := os.ReadFile(backup); string(saved) != `{"a":1}` || stat(t, backup).Mode() != 0o600 || stat(t, filepath.Dir(backup)).Mode().Perm() != 0o700 {
			t.Errorf("the backup is wrong or not private: %q", saved)
		}
	}
}

func TestOnlyOneOfSeveralPlansForAFileApplies(t *testing.T) {
	r := newRig(t, "cursor").with("{}")
	var changes []Change
	for _, profile := range []string{"a", "b", "c", "d"} {
		change, err := r.PlanInstall(r.client, Entry{Profile: profile, Home: "/h", Command: "/pfin-mcp"})
		testenv.Must(t, err)
		changes = append(changes, change)
	}
	r.expect("{}")
	codes := make([]ops.Code, len(changes))
	var group sync.WaitGroup
	for i, change := range changes {
		group.Go(func() { codes[i] = ops.CodeOf(change.Apply()) })
	}
	group.Wait()
	for i, code := range codes {
		if written := strings.Contains(r.text(), changes[i].Entry); written != (code == "") || !written && code != ops.Conflict {
			t.Errorf("%s: code %q, written: %v", changes[i].Entry, code, written)
		}
	}
	if entries, _ := r.List(); len(entries) != 1 {
		t.Errorf("got %d entries", len(entries))
	}
}

func TestNothingIsWrittenWhileClaudeDesktopMayBeRunning(t *testing.T) {
	for want, check := range map[ops.Code]func() (bool, error){
		ops.Conflict:    func() (bool, error) { return true, nil },
		ops.Unavailable: func() (bool, error) { return false, errors.New("no ps") },
	} {
		r := newRig(t, "claude-desktop").with("{}")
		r.DesktopRunning = check
		change, err := r.PlanInstall(r.client, mainEntry)
		testenv.Must(t, err)
		if err := change.Apply(); ops.CodeOf(err) != want || !strings.Contains(err.Error(), "Quit it") {
			t.Errorf("got %v, want %s", err, want)
		}
		r.expect("{}")
		on(t, r.Machine, "cursor").install(mainEntry)
	}
}
