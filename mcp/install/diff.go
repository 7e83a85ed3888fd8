package install

import (
	"fmt"
	"slices"
	"strings"
)

// shownSettings are the ones that pfin writes. Any other could hold a secret.
var shownSettings = []string{"type", "command", "args", "env_vars", "env." + profileVariable, "env." + homeVariable, "env." + ownerVariable}

// diff lists an entry's settings, with - before the old ones and + before the new.
func diff(before, after table) string {
	var out strings.Builder
	old, wanted := displayed(before), displayed(after)
	for _, key := range sortedKeys(old, wanted) {
		line := func(mark, value string) {
			if value != "" {
				fmt.Fprintf(&out, "%s %s = %s\n", mark, key, value)
			}
		}
		if old[key] == wanted[key] {
			line(" ", old[key])
			continue
		}
		line("-", old[key])
		line("+", wanted[key])
	}
	return out.String()
}

func displayed(entry table) map[string]string {
	settings := cloneTable(entry)
	delete(settings, "env")
	for name, value := range tableOf(entry["env"]) {
		settings["env."+name] = value
	}
	lines := map[string]string{}
	for key, value := range settings {
		lines[key] = "(hidden)"
		if slices.Contains(shownSettings, key) {
			lines[key] = tomlFormat{}.literal(value)
		}
	}
	return lines
}
