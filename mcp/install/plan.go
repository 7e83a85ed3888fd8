package install

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/profiles"
)

// Change is a planned edit of one entry. Nothing is written before [Change.Apply].
type Change struct {
	Client  Client `json:"client"`
	File    string `json:"file"`
	Entry   string `json:"entry"`
	Changed bool   `json:"changed"`
	// Diff shows the entry, a setting a line, and hides the values that the user added.
	Diff string `json:"diff,omitempty"`
	// Backup is where Apply copies the file first. It is empty if there is nothing to copy.
	Backup string `json:"backup,omitempty"`

	machine       Machine
	before, after configFile
}

// PlanInstall plans to add a profile's entry to a client, or to bring it up to date.
func (m Machine) PlanInstall(client Client, entry Entry) (Change, error) {
	if err := entry.check(client); err != nil {
		return Change{}, err
	}
	name := EntryName(entry.Profile)
	before, existing, err := m.readEntry(client, entry.Profile, entry.Home)
	if err != nil {
		return Change{}, err
	}
	after, err := before.withEntry(name, entry.mergeInto(existing, client))
	if err != nil {
		return Change{}, err
	}
	return m.change(name, before, after), nil
}

// PlanRemove plans to take a profile's entry out of a client. Entries with other names stay.
func (m Machine) PlanRemove(client Client, profile string) (Change, error) {
	name := EntryName(profile)
	before, existing, err := m.readEntry(client, profile, m.PfinHome)
	if err != nil {
		return Change{}, err
	}
	if len(existing) == 0 {
		return m.change(name, before, before), nil
	}
	after, err := before.withEntry(name, nil)
	if err != nil {
		return Change{}, err
	}
	return m.change(name, before, m.undoScaffolding(after, name)), nil
}

// undoScaffolding takes back what the first install put around its entry: the
// file itself, the root key, a line break in an empty object. The text cannot
// tell whether the user wrote those, but the backup of the original can.
func (m Machine) undoScaffolding(removed configFile, name string) configFile {
	original, known := m.original(removed)
	if !known || len(removed.servers()) > 0 {
		return removed
	}
	if original.afterInstallAndRemove(name).equals(removed) {
		return original
	}
	root, _, _ := removed.client.format.locate(removed.text, []string{removed.client.rootKey})
	isBare := string(removed.text[root.start:root.end]) == "{}" // otherwise the user has written in it
	_, hadRoot := original.settings[removed.client.rootKey]
	if !hadRoot && isBare {
		if pruned, err := removed.withSettings(removed.normalized()); err == nil {
			return pruned
		}
	}
	return removed
}

// afterInstallAndRemove returns what adding an entry and taking it out again would leave, or no file.
func (f configFile) afterInstallAndRemove(name string) configFile {
	installed, err := f.withEntry(name, table{"command": ""})
	if err != nil {
		return configFile{}
	}
	removed, err := installed.withEntry(name, nil)
	if err != nil {
		return configFile{}
	}
	return removed
}

func (m Machine) readEntry(client Client, profile string, home config.Home) (configFile, table, error) {
	file, err := readConfig(client, m.File(client))
	if err != nil {
		return file, nil, err
	}
	entry, err := file.entry(EntryName(profile))
	if err != nil {
		return file, nil, err
	}
	return file, entry, m.checkOurs(file, entry, profile, home)
}

func (m Machine) change(name string, before, after configFile) Change {
	change := Change{Client: before.client, File: before.path, Entry: name, Changed: !before.equals(after), machine: m, before: before, after: after}
	if change.Changed {
		change.Diff = diff(tableOf(before.servers()[name]), tableOf(after.servers()[name]))
		if before.exists {
			change.Backup = m.backupPath(before, previousBackup)
		}
	}
	return change
}

// checkOurs refuses an entry that has the profile's name and starts something else.
func (m Machine) checkOurs(file configFile, entry table, profile string, home config.Home) error {
	name, found := EntryName(profile), m.describe(Registered{Client: file.client}, entry)
	command, _ := entry["command"].(string)
	var other string
	switch reached := cmp.Or(found.flag("profile"), found.Profile, profile); {
	case len(entry) == 0:
		return nil
	case !isPfinMCP(command) || entry["url"] != nil: // a wrapper's arguments mean nothing to pfin-mcp, and a url beside a command breaks Codex
		other = "starts another program"
	case reached != profile:
		other = fmt.Sprintf("is for the profile %q", reached)
	case found.Home != "" && !sameFolder(found.Home, home) && slices.Contains(profiles.Folder{Home: found.Home}.Names(), profile):
		other = fmt.Sprintf("is for the profile of that name in %s", found.Home)
	default:
		return nil
	}
	return ops.Errorf(ops.Conflict, "the entry %s in %s %s", name, file.path, other).WithHint("Rename or delete it there, and run this again")
}

func sameFolder(a, b config.Home) bool {
	first, firstErr := os.Stat(string(a))
	second, secondErr := os.Stat(string(b))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
