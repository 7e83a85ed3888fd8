package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

func TestFilesOnEverySystem(t *testing.T) {
	for _, c := range []struct{ system, client, variable, want string }{
		{"linux", "claude-code", "", ".claude.json"},
		{"darwin", "claude-code", "CLAUDE_CONFIG_DIR", "set/.claude.json"},
		{"windows", "codex", "", ".codex/config.toml"},
		{"linux", "codex", "CODEX_HOME", "set/config.toml"},
		{"darwin", "gemini", "", ".gemini/settings.json"},
		{"linux", "gemini", "GEMINI_CLI_HOME", "set/.gemini/settings.json"},
		{"windows", "cursor", "", ".cursor/mcp.json"},
		{"linux", "claude-desktop", "", ".config/Claude/claude_desktop_config.json"},
		{"darwin", "claude-desktop", "XDG_CONFIG_HOME", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"windows", "claude-desktop", "", "AppData/Roaming/Claude/claude_desktop_config.json"},
		{"linux", "vscode", "XDG_CONFIG_HOME", "set/Code/User/mcp.json"},
		{"darwin", "vscode", "", "Library/Application Support/Code/User/mcp.json"},
		{"windows", "vscode", "AppData", "set/Code/User/mcp.json"},
	} {
		r := on(t, newMachine(t, c.system), c.client)
		r.Env = []string{c.variable + "=" + filepath.Join(r.UserHome, "set")}
		r.install(mainEntry)
		if found := r.Found(); !exists(filepath.Join(r.UserHome, c.want)) || len(found) != 1 || found[0].Name != c.client {
			t.Errorf("%+v: wrote %s and found %v", c, r.path(), found)
		}
	}
}

func TestThePackagedClaudeDesktopIsPreferred(t *testing.T) {
	r := on(t, newMachine(t, "windows"), "claude-desktop").with("{}")
	packaged := filepath.Join(r.UserHome, "AppData/Local/Packages/Claude_b/LocalCache/Roaming/Claude")
	testenv.Must(t, os.MkdirAll(packaged, 0o700))
	r.install(mainEntry)
	testenv.Must(t, os.MkdirAll(strings.Replace(packaged, "Claude_b", "Claude_a", 1), 0o700))
	if filepath.Dir(r.path()) != packaged {
		t.Errorf("got %s", r.path())
	}
}

func TestAClientThatNeverRanIsFoundByItsCommand(t *testing.T) {
	m := newMachine(t, "linux")
	m.Env = []string{"PATH=" + m.UserHome}
	writeFile(t, filepath.Join(m.UserHome, "codex"), "", 0o700)
	writeFile(t, filepath.Join(m.UserHome, "gemini"), "", 0o600)
	if found := m.Found(); len(found) != 1 || found[0].Name != "codex" {
		t.Errorf("found %v", found)
	}
	if _, err := ClientNamed("zed"); !strings.Contains(ops.Public(err).Hint, "claude-code") {
		t.Errorf("got %v", err)
	}
}

func TestClaudeDesktopIsToldFromClaudeCode(t *testing.T) {
	for program, want := range map[string]bool{
		"/Applications/Claude.app/Contents/MacOS/Claude":                    true,
		"/usr/lib/claude-desktop/node_modules/electron/dist/electron":       true,
		`C:\Program Files\WindowsApps\Claude_1.2.0_x64__abc\app\Claude.exe`: true,
		`C:\Users\a\AppData\Local\AnthropicClaude\app-1.2.0\claude.exe`:     true,
		`C:\Users\a\.local\bin\claude.exe`:                                  false,
		"/Users/a/.local/bin/claude":                                        false,
		"/Applications/Claude.app/Contents/Helpers/chrome-native-host":      false,
	} {
		if desktopProgram.MatchString(program) != want {
			t.Errorf("%s: want %v", program, want)
		}
	}
	programs, err := runningPrograms()
	testenv.Must(t, err)
	if self, _ := os.Executable(); !slices.Contains(programs, self) {
		t.Errorf("%s is missing from the running programs", self)
	}
}
