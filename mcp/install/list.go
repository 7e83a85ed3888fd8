package install

import (
	"cmp"
	"fmt"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/ops"
)

// Registered is an entry that starts pfin-mcp, with its client's variables filled in.
type Registered struct {
	Client  Client   `json:"client"`
	File    string   `json:"file"`
	Project string   `json:"project,omitempty"` // the one folder where Claude Code uses it
	Name    string   `json:"name"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Env may hold the user's secrets: do not print it.
	Env     map[string]string `json:"-"`
	Profile string            `json:"profile,omitempty"`
	Home    config.Home       `json:"home,omitempty"`
	// Store is the folder of an entry that has --store, and so uses no profile.
	Store string `json:"store,omitempty"`
	// Pinned means that the entry itself sets both the profile and the home.
	Pinned bool `json:"pinned"`
	// Managed means that install and remove act on this entry. Others are edited by hand.
	Managed bool `json:"managed"`
	// OwnerMode is also on when the client would inherit it from this environment.
	OwnerMode    bool `json:"owner_mode"`
	Disabled     bool `json:"disabled,omitempty"`
	BinaryExists bool `json:"binary_exists"`
	// Wrapped means that another program, such as ssh, starts pfin-mcp.
	Wrapped bool `json:"wrapped,omitempty"`

	forwarded []string
}

// Problem is a config file that its client cannot use.
type Problem struct {
	Client Client     `json:"client"`
	File   string     `json:"file"`
	Error  *ops.Error `json:"error"`
}

// List returns every pfin-mcp entry of every client, whoever wrote it. A file
// with a problem still has its entries listed if pfin can make them out.
func (m Machine) List() (entries []Registered, problems []Problem) {
	for _, client := range Clients() {
		file, err := readConfig(client, m.File(client))
		if err == nil {
			_, err = file.entry("")
		}
		if err != nil {
			problems = append(problems, Problem{Client: client, File: file.path, Error: ops.Public(err)})
		}
		entries = append(entries, m.registeredIn(file, "", file.servers())...)
		if client.Name == claudeCode {
			projects := tableOf(file.settings["projects"])
			for _, project := range sortedKeys(projects, nil) {
				entries = append(entries, m.registeredIn(file, project, tableOf(tableOf(projects[project])[client.rootKey]))...)
			}
		}
	}
	return entries, problems
}

func (m Machine) registeredIn(file configFile, project string, servers table) (entries []Registered) {
	for _, name := range sortedKeys(servers, nil) {
		if entry := tableOf(servers[name]); runsPfin(entry) {
			entries = append(entries, m.describe(Registered{Client: file.client, File: file.path, Project: project, Name: name}, entry))
		}
	}
	return entries
}

func (m Machine) describe(found Registered, entry table) Registered {
	command, _ := entry["command"].(string)
	found.Command = m.expand(found.Client, command)
	found.Env = map[string]string{}
	for _, arg := range texts(entry["args"]) {
		found.Args = append(found.Args, m.expand(found.Client, arg))
	}
	for name, value := range tableOf(entry["env"]) {
		if value != nil {
			found.Env[m.canonical(name)] = m.expand(found.Client, fmt.Sprint(value))
		}
	}
	if found.Client.Name == codex {
		found.forwarded = texts(entry["env_vars"])
	}
	found.Profile = found.Env[profileVariable]
	found.Home = config.Home(found.Env[homeVariable])
	found.Pinned = found.Profile != "" && found.Home != ""
	found.OwnerMode = m.valueIn(m.Environment(found), ownerVariable) == "1"
	found.Disabled = entry["enabled"] == false || entry["disabled"] == true
	found.BinaryExists = m.canRun(found.Command)
	found.Wrapped = !isPfinMCP(found.Command)
	if !found.Wrapped {
		found.Store = found.flag("store")
	}
	found.Managed = found.Project == "" && !found.Wrapped && found.Profile != "" &&
		found.Name == EntryName(found.Profile) && cmp.Or(found.flag("profile"), found.Profile) == found.Profile
	return found
}
