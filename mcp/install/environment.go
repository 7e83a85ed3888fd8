package install

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pfin/pfin/config"
)

// What each client passes on from its own environment. A desktop app does not
// start from the user's shell, so only the MCP SDK's basic set is certain.
var (
	isBasicVariable = regexp.MustCompile(`^(HOME|LOGNAME|PATH|SHELL|TERM|USER|APPDATA|HOMEDRIVE|HOMEPATH|LOCALAPPDATA|` +
		`PROCESSOR_ARCHITECTURE|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|TEMP|USERNAME|USERPROFILE)$`).MatchString
	isCodexExtra = regexp.MustCompile(`^(LANG|LC_ALL|TMPDIR|TZ|PATHEXT|TMP|USERDOMAIN)$`).MatchString
	looksSecret  = regexp.MustCompile(`(?i)AUTH|CERT|CREDENTIAL|CREDS|KEY|PASSWD|PASSWORD|PRIVATE|SECRET|TOKEN`).MatchString
)

func anyVariable(string) bool           { return true }
func isCodexVariable(name string) bool  { return isBasicVariable(name) || isCodexExtra(name) }
func isGeminiVariable(name string) bool { return !looksSecret(name) }

// Environment returns the variables that an entry's client starts it with, as
// sorted NAME=value pairs. It is never nil, which os/exec takes as "inherit all".
func (m Machine) Environment(entry Registered) []string {
	values := map[string]string{}
	for _, pair := range m.Env {
		name, value, _ := strings.Cut(pair, "=")
		if entry.Client.passes(m.canonical(name)) {
			values[m.canonical(name)] = value
		}
	}
	for _, name := range entry.forwarded {
		if value := m.getenv(name); value != "" {
			values[m.canonical(name)] = value
		}
	}
	for name, value := range entry.Env {
		values[m.canonical(name)] = value
	}
	environment := []string{}
	for _, name := range sortedKeys(values, nil) {
		environment = append(environment, name+"="+values[name])
	}
	return environment
}

// Target returns the home and the profile that pfin-mcp will find, pinned or not.
// No profile means the only agent profile.
func (m Machine) Target(entry Registered) (home config.Home, profile string) {
	m.Env = m.Environment(entry)
	home = config.Home(cmp.Or(m.getenv(homeVariable), filepath.Join(m.configFolder(), "pfin")))
	return home, cmp.Or(entry.flag("profile"), m.getenv(profileVariable))
}

// flag returns the value that the entry gives one of pfin-mcp's flags.
func (entry Registered) flag(wanted string) (last string) {
	for i, arg := range entry.Args {
		name, value, joined := strings.Cut(arg, "=")
		if name != "--"+wanted && name != "-"+wanted {
			continue
		}
		last = value
		if !joined && i+1 < len(entry.Args) {
			last = entry.Args[i+1]
		}
	}
	return last
}

// expand fills in the variables that a client would, and leaves unknown ones as they are.
func (m Machine) expand(client Client, text string) string {
	if client.variable == nil {
		return text
	}
	return client.variable.ReplaceAllStringFunc(text, func(reference string) string {
		name, fallback, _ := strings.Cut(strings.TrimPrefix(strings.Trim(reference, "${}"), "env:"), ":-")
		if name == "userHome" {
			return m.UserHome
		}
		return cmp.Or(m.getenv(name), fallback, reference)
	})
}
