package cli

import (
	"cmp"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/mcp/install"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/profiles"
)

// entryState is a registered entry, and what is wrong with it.
type entryState struct {
	install.Registered
	Account string `json:"account,omitempty"`
	// State is that of its grant or owner session: active, inactive or unknown. An entry with a store has none.
	State     string       `json:"state"`
	ExpiresAt time.Time    `json:"expires_at,omitzero"`
	Problems  []*ops.Error `json:"problems"`
}

// checkSignIn asks the service, since a profile's file does not hear of a revocation.
func (a *app) checkSignIn(folder profiles.Folder, p profiles.Profile) error {
	folder.Start = client.StartExisting
	if err := p.Usable(time.Now()); err != nil {
		return err
	}
	session, err := folder.Open(p)
	if err != nil {
		return err
	}
	op := api.GetOwnGrant.Name
	if p.Kind == ops.Owner {
		op = api.GetOwner.Name
	}
	_, err = session.Client.Invoke(a.ctx, op, nil)
	return err
}

// signInChecks remembers each profile's answer, since a stuck keychain takes seconds.
type signInChecks map[string]error

func (a *app) examine(machine install.Machine, entry install.Registered, checked signInChecks) entryState {
	state := entryState{Registered: entry, State: "unknown", Problems: []*ops.Error{}}
	var p profiles.Profile
	switch {
	case entry.Wrapped:
		state.Args = nil // another program's arguments may hold secrets
	case entry.Store != "":
		state.State = "none"
	default:
		p = a.examineProfile(machine, &state, checked)
	}
	var inHome string
	if entry.Managed && entry.Pinned && entry.Home != a.folder.Home {
		inHome = ", with PFIN_HOME set to " + string(entry.Home)
	}
	problem := func(message, fix string) {
		state.Problems = append(state.Problems, &ops.Error{Code: ops.Misconfigured, Message: message, Hint: fix})
	}
	reinstall := "Run: pfin mcp install --client " + entry.Client.Name + " --profile " + cmp.Or(p.Name, "NAME")
	if entry.OwnerMode && p.Kind == ops.Owner {
		reinstall += " --allow-owner-session"
	}
	if !entry.Managed {
		reinstall = "Delete this entry from its file by hand. " + reinstall
	}
	if !entry.BinaryExists {
		problem("its program "+entry.Command+" does not exist or cannot be run", reinstall+inHome)
	}
	if !entry.Pinned && !entry.Wrapped && entry.Store == "" {
		problem("it is unpinned: without PFIN_PROFILE and PFIN_HOME, what it reaches can change", reinstall)
	}
	if p.Kind == ops.Owner && !entry.OwnerMode {
		problem("its profile is an owner's, and owner mode is off", reinstall+" --allow-owner-session"+inHome)
	}
	if entry.Disabled {
		problem("it is switched off", "Switch it on in "+entry.Client.Title)
	}
	return state
}

func (a *app) examineProfile(machine install.Machine, state *entryState, checked signInChecks) (p profiles.Profile) {
	home, name := machine.Target(state.Registered)
	folder := profiles.Folder{Home: home}
	p, err := folder.Named(name)
	if err == nil {
		key := home.Path(p.Name)
		if _, done := checked[key]; !done {
			checked[key] = a.checkSignIn(folder, p)
		}
		state.Profile = p.Name
		state.Account = p.AccountLabel()
		err = checked[key]
	}
	switch ops.CodeOf(err) {
	case "":
		state.State, state.ExpiresAt = api.GrantActive, p.SignIn.ExpiresAt
		return p
	case ops.ReauthorizationRequired, ops.Misconfigured:
		state.State = "inactive"
	}
	problem := explain(err)
	if home != a.folder.Home {
		problem = problem.WithHint("%s, with PFIN_HOME set to %s", problem.Hint, home)
	}
	state.Problems = append(state.Problems, problem)
	return p
}

func (a *app) listEntries() error {
	machine, err := install.ThisMachine(a.folder.Home)
	if err != nil {
		return err
	}
	entries, broken := machine.List()
	states, checked := []entryState{}, signInChecks{}
	for _, entry := range entries {
		states = append(states, a.examine(machine, entry, checked))
	}
	return a.show(map[string]any{"entries": states, "broken_files": append([]install.Problem{}, broken...)}, func() {
		for _, state := range states {
			a.printEntry(state)
		}
		for _, file := range broken {
			a.line("%s cannot use its file", file.Client.Title)
			a.rows(problemRows(file.Error)...)
			a.line("")
		}
		if len(states) == 0 {
			a.say("No client has a pfin entry. To add one, run: pfin setup")
		}
	})
}

func (a *app) printEntry(state entryState) {
	a.line("%s in %s", state.Name, state.Client.Title)
	rows := []row{{"  File", state.File}}
	if state.Project != "" {
		rows = append(rows, row{"  Project", state.Project})
	}
	profile, grant := cmp.Or(state.Profile, "unknown"), state.State
	if state.Account != "" {
		profile += ", on the account " + state.Account
	}
	if !state.ExpiresAt.IsZero() {
		grant += " until " + cell(state.ExpiresAt)
	}
	program := state.Command
	if !state.BinaryExists {
		program += " (missing)"
	}
	ownerMode := "off"
	if state.OwnerMode {
		ownerMode = "ON"
	}
	rows = append(rows, row{"  Program", program})
	if state.Store != "" {
		rows = append(rows, row{"  Store", state.Store})
	} else {
		rows = append(rows, row{"  Profile", profile}, row{"  Grant", grant}, row{"  Owner mode", ownerMode})
	}
	a.rows(append(rows, problemRows(state.Problems...)...)...)
	a.line("")
}

func problemRows(problems ...*ops.Error) (rows []row) {
	for _, problem := range problems {
		rows = append(rows, row{"  Problem", problem.Message}, row{"  Fix", cmp.Or(problem.Hint, "Run: pfin doctor")})
	}
	return rows
}
