package install

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pfin/pfin/internal/testenv"
)

func TestListFindsEntriesWhoeverWroteThem(t *testing.T) {
	m := newMachine(t, "linux")
	binary := filepath.Join(m.UserHome, "pfin-mcp")
	writeFile(t, binary, "", 0o700)
	m.Env = []string{"PATH=" + m.UserHome}
	on(t, m, "claude-code").with(`{"mcpServers": {"other": {"command": "pfin-mcp-like"}, "odd": 1},
		"projects": {"/work": {"mcpServers": {"money": {"command": "pfin-mcp", "env": {"KEY": "s3cret"}}}}}}`)
	on(t, m, "claude-desktop").with("\uFEFF" + `{"mcpServers": {"far": {"command": "ssh", "args": ["host", "pfin-mcp --packs a"]}}}`)
	on(t, m, "cursor").with(`{"mcpServers": {"mine": {"command": "${userHome}/pfin-mcp", "disabled": true,
		"env": {"PFIN_PROFILE": "boss", "PFIN_MCP_ALLOW_OWNER_SESSION": 1}}}}`)
	on(t, m, "codex").install(mainEntry)
	on(t, m, "gemini").with("{\n\"a\" 1}")

	entries, problems := m.List()
	var got []string
	for _, e := range entries {
		line := fmt.Sprint(e.Client.Name, ":", e.Project, ":", e.Name, ":", e.Profile, ":", e.Home)
		for i, flag := range []bool{e.Pinned, e.Managed, e.OwnerMode, e.Disabled, e.BinaryExists} {
			if flag {
				line += []string{" pinned", " managed", " owner", " disabled", " exists"}[i]
			}
		}
		got = append(got, line)
	}
	for _, problem := range problems {
		_, line, _ := strings.Cut(problem.Error.Message, problem.File+": ")
		got = append(got, problem.Client.Name+" "+line[:len("line 1")])
	}
	want := []string{
		"claude-code:/work:money:: exists", "claude-desktop::far::", "cursor::mine:boss: owner disabled exists",
		"codex::pfin-main:main:/data/pfin pinned managed", "claude-desktop line 1", "gemini line 2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	printed, err := json.Marshal(entries)
	testenv.Must(t, err)
	if strings.Contains(string(printed), "s3cret") {
		t.Errorf("a secret is in %s", printed)
	}
}

func TestEnvironmentIsWhatEachClientPasses(t *testing.T) {
	const pins = "PFIN_HOME=/data/pfin PFIN_PROFILE=main"
	for name, want := range map[string]string{
		"claude-code":    "API_TOKEN=t EDITOR=vi HOME=/h LANG=C " + pins + " XDG_RUNTIME_DIR=/r",
		"gemini":         "EDITOR=vi HOME=/h LANG=C " + pins + " XDG_RUNTIME_DIR=/r",
		"codex":          "HOME=/h LANG=C " + pins + " XDG_RUNTIME_DIR=/r",
		"claude-desktop": "HOME=/h " + pins,
	} {
		r := newRig(t, name)
		r.Env = []string{"HOME=/h", "LANG=C", "EDITOR=vi", "API_TOKEN=t", "XDG_RUNTIME_DIR=/r", "PFIN_PROFILE=shell"}
		r.install(mainEntry)
		entries, _ := r.List()
		if got := strings.Join(r.Environment(entries[0]), " "); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAnEntrysTargetIsWhatItsClientWouldPassOn(t *testing.T) {
	m := newMachine(t, "linux")
	m.Env = []string{"PFIN_HOME=/shell", "PFIN_PROFILE=shell"}
	on(t, m, "claude-code").with(`{"mcpServers": {"a": {"command": "pfin-mcp"}, "b": {"command": "pfin-mcp", "args": ["--profile", "flag"]}}}`)
	on(t, m, "cursor").with(`{"mcpServers": {"a": {"command": "pfin-mcp"}, "b": {"command": "pfin-mcp", "args": ["-profile=flag"], "env": {"PFIN_HOME": "/own"}}}}`)
	var got []string
	entries, _ := m.List()
	for _, entry := range entries {
		home, profile := m.Target(entry)
		got = append(got, string(home)+":"+profile)
	}
	if want := []string{"/shell:shell", "/shell:flag", filepath.Join(m.UserHome, ".config", "pfin") + ":", "/own:flag"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
