package ops

import (
	"cmp"
	"net/url"
	"strings"
)

// Medium is where a result or an error is read.
type Medium string

// The media. The zero one is a program that uses the HTTP API.
const (
	InTerminal  Medium = "terminal"
	InConsole   Medium = "console"
	InLocalMCP  Medium = "mcp"
	InRemoteMCP Medium = "remote_mcp"
)

// Reader is who reads a result or an error. It chooses words, and grants nothing.
type Reader struct {
	Medium Medium
	// Profile is the profile in use, if there is one.
	Profile string
	// ProfileIsActive is true when a command needs no --profile to use that profile.
	ProfileIsActive bool
	// HasTool reports whether an agent can call an operation. Without it, it can call none.
	HasTool func(operation string) bool
}

// Say words advice as a step that this reader can take. It ends without a full stop.
func (r Reader) Say(advice Advice) string {
	step := r.step(advice)
	if advice.Purpose != "" {
		step = "to " + advice.Purpose + ", " + step
	}
	step = strings.ToUpper(step[:1]) + step[1:]
	if advice.Note != "" {
		return advice.Note + ". " + step
	}
	return step
}

// Word returns a copy of the error whose hint is for this reader.
func (r Reader) Word(failure *Error) *Error {
	worded := *failure
	if failure.Advice != nil {
		worded.Hint = r.Say(*failure.Advice)
	}
	return &worded
}

// Show is [Reader.Word] for an error's last stop, where only the words are wanted.
func (r Reader) Show(failure *Error) *Error {
	shown := r.Word(failure)
	shown.Advice = nil
	return shown
}

func (r Reader) step(advice Advice) string {
	switch advice.Action {
	case ActionSignIn:
		return r.signIn(advice.Scopes)
	case ActionLogIn:
		if r.Medium == InConsole {
			return "sign in again"
		}
		return r.run(r.inProfile("pfin owner login"))
	default:
		return r.use(advice)
	}
}

func (r Reader) signIn(scopes []Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	if r.Medium == InRemoteMCP {
		if len(scopes) == 0 {
			return "sign in again from your MCP client"
		}
		return "sign in again from your MCP client, and ask the owner to tick " + strings.Join(names, ", ")
	}
	// The profile is always named: another agent's may be the active one by the time this is run.
	command := "pfin agent signin"
	if r.Profile != "" || len(scopes) > 0 {
		command += " --profile " + cmp.Or(r.Profile, "NAME")
	}
	if len(scopes) > 0 {
		command += " --scope " + strings.Join(names, ",")
	}
	return r.run(command)
}

func (r Reader) use(advice Advice) string {
	command := r.inProfile(cmp.Or(advice.Command, "pfin call "+advice.Operation))
	switch {
	case r.isAgent() && r.HasTool != nil && r.HasTool(advice.Operation):
		return "use " + advice.Operation
	case r.Medium == InConsole && advice.page() != "":
		return "open " + advice.page()
	case r.Medium == "" && advice.Operation != "" && advice.Command == "":
		return "call " + advice.Operation
	case r.Medium == "" && advice.Operation != "":
		return "call " + advice.Operation + ", or run: " + command
	}
	return r.run(command)
}

func (r Reader) isAgent() bool { return r.Medium == InLocalMCP || r.Medium == InRemoteMCP }

func (r Reader) run(command string) string {
	if r.isAgent() {
		return "ask the owner to run: " + command
	}
	return "run: " + command
}

// inProfile points a command at the service that the reader is using.
func (r Reader) inProfile(command string) string {
	if r.Profile == "" || r.ProfileIsActive {
		return command
	}
	return command + " --profile " + r.Profile
}

// Encode returns the reader as the value of a header. [ParseReader] reads it.
func (r Reader) Encode() string {
	values := url.Values{}
	if r.Medium != "" {
		values.Set("in", string(r.Medium))
	}
	if r.ProfileIsActive {
		values.Set("active_profile", r.Profile)
	} else if r.Profile != "" {
		values.Set("profile", r.Profile)
	}
	return values.Encode()
}

// ParseReader reads what [Reader.Encode] wrote. It drops what it does not know,
// since only the wording depends on it, and a name that is not safe in a command.
func ParseReader(header string) Reader {
	if header == "" {
		return Reader{}
	}
	values, _ := url.ParseQuery(header)
	var reader Reader
	switch medium := Medium(values.Get("in")); medium {
	case InTerminal, InConsole, InLocalMCP, InRemoteMCP:
		reader.Medium = medium
	}
	if profile := cmp.Or(values.Get("active_profile"), values.Get("profile")); isPlainName(profile) {
		reader.Profile = profile
		reader.ProfileIsActive = values.Has("active_profile")
	}
	return reader
}

func isPlainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
	return name != "" && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

// readerOf completes a request's reader with the tools that its caller may call.
func (g *Gate[T]) readerOf(req Request, who Principal) Reader {
	reader := req.Reader
	viewer := Viewer{Kind: who.Kind, Scopes: who.Scopes, OverMCP: true}
	reader.HasTool = func(operation string) bool {
		op, bound := g.Find(operation)
		return bound && viewer.May(op) == nil
	}
	return reader
}
