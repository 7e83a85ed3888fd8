package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/ops"
)

// Machine is everything that this package knows about where it runs.
type Machine struct {
	OS             string   // as runtime.GOOS
	Env            []string // as os.Environ
	UserHome       string
	PfinHome       config.Home // holds the backups
	DesktopRunning func() (bool, error)
}

// ThisMachine describes the running system.
func ThisMachine(pfinHome config.Home) (Machine, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, ops.Errorf(ops.Misconfigured, "cannot find your home folder: %v", err).WithHint("Set that variable")
	}
	return Machine{OS: runtime.GOOS, Env: os.Environ(), UserHome: userHome, PfinHome: pfinHome, DesktopRunning: desktopRunning}, nil
}

// Found returns the clients that have a config file, a folder or a command here.
func (m Machine) Found() []Client {
	return slices.DeleteFunc(Clients(), func(client Client) bool {
		file, folder := client.paths(m)
		return !exists(file) && !exists(folder) && !m.canRun(client.program)
	})
}

// File returns the path of a client's config file, which may not exist.
func (m Machine) File(client Client) string {
	file, _ := client.paths(m)
	return file
}

func (m Machine) getenv(name string) string { return m.valueIn(m.Env, name) }

func (m Machine) valueIn(environment []string, name string) string {
	for _, pair := range environment {
		if key, value, _ := strings.Cut(pair, "="); m.canonical(key) == m.canonical(name) {
			return value
		}
	}
	return ""
}

// canonical folds the case of a variable's name where the system ignores it.
func (m Machine) canonical(name string) string {
	if m.OS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// folder returns a variable's value, or else a path in the user's home.
func (m Machine) folder(variable string, inHome ...string) string {
	return cmp.Or(m.getenv(variable), filepath.Join(m.UserHome, filepath.Join(inHome...)))
}

func (m Machine) configFolder() string {
	switch m.OS {
	case "windows":
		return m.folder("APPDATA", "AppData", "Roaming")
	case "darwin":
		return filepath.Join(m.UserHome, "Library", "Application Support")
	default:
		return m.folder("XDG_CONFIG_HOME", ".config")
	}
}

// canRun is exec.LookPath for this machine's system and PATH.
func (m Machine) canRun(command string) bool {
	folders, suffixes := []string{""}, []string{""}
	if !strings.ContainsAny(command, `/\`) {
		folders = filepath.SplitList(m.getenv("PATH"))
	}
	if m.OS == "windows" {
		suffixes = append(suffixes, ".exe", ".cmd")
	}
	for _, folder := range folders {
		for _, suffix := range suffixes {
			info, err := os.Stat(filepath.Join(folder, command+suffix))
			if err == nil && info.Mode().IsRegular() && (m.OS == "windows" || info.Mode()&0o111 != 0) {
				return true
			}
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
