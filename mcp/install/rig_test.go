package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/internal/testenv"
)

var mainEntry = Entry{Profile: "main", Home: "/data/pfin", Command: "/opt/pfin-mcp"}

func newMachine(t testing.TB, system string) Machine {
	return Machine{
		OS: system, UserHome: t.TempDir(), PfinHome: config.Home(t.TempDir()),
		DesktopRunning: func() (bool, error) { return false, nil },
	}
}

// rig is one client on a scratch machine.
type rig struct {
	Machine
	t      testing.TB
	client Client
}

func newRig(t testing.TB, name string) rig { return on(t, newMachine(t, "linux"), name) }

func on(t testing.TB, machine Machine, name string) rig {
	client, err := ClientNamed(name)
	testenv.Must(t, err)
	return rig{machine, t, client}
}

func writeFile(t testing.TB, path, text string, mode os.FileMode) {
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Must(t, os.WriteFile(path, []byte(text), mode))
}

func (r rig) path() string { return r.File(r.client) }

func (r rig) with(text string) rig {
	writeFile(r.t, r.path(), text, 0o600)
	return r
}

func (r rig) text() string {
	text, err := os.ReadFile(r.path())
	testenv.Must(r.t, err)
	return string(text)
}

func (r rig) expect(want string) {
	r.t.Helper()
	if got := r.text(); got != want {
		r.t.Errorf("%s has\n%s\n%q\nwant\n%q", r.client.Name, got, got, want)
	}
}

func (r rig) apply(change Change, err error) Change {
	r.t.Helper()
	testenv.Must(r.t, err)
	testenv.Must(r.t, change.Apply())
	return change
}

func (r rig) install(entry Entry) Change {
	r.t.Helper()
	return r.apply(r.PlanInstall(r.client, entry))
}

func (r rig) remove(profile string) Change {
	r.t.Helper()
	return r.apply(r.PlanRemove(r.client, profile))
}
