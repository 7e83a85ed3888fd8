package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc/artifact"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/mcp"
	"github.com/pfin/pfin/mcp/install"
	"github.com/pfin/pfin/ops"
)

const (
	// programTimeout is how long a program that the doctor starts may take.
	programTimeout = 20 * time.Second
	maxOutputBytes = 1000
)

// outputHead keeps the start of what a program prints, however much that is.
type outputHead struct{ kept []byte }

func (h *outputHead) Write(p []byte) (int, error) {
	room := maxOutputBytes - len(h.kept)
	h.kept = append(h.kept, p[:min(room, len(p))]...)
	return len(p), nil
}

func (h *outputHead) firstLine() string {
	line, _, _ := strings.Cut(strings.TrimSpace(string(h.kept)), "\n")
	return strings.TrimSpace(line)
}

func (c *checkup) checkEntries() {
	machine, err := install.ThisMachine(c.folder.Home)
	if err != nil {
		c.judge("Entry", "", "", err)
		return
	}
	entries, broken := machine.List()
	for _, file := range broken {
		c.judge("Entry", file.Client.Title+": ", "", file.Error)
	}
	if len(entries) == 0 {
		c.add(finding{"Entry", noted, "no client has a pfin entry", "Run: pfin mcp install"})
	}
	checked := signInChecks{}
	for _, entry := range entries {
		c.checkEntry(machine, entry, checked)
	}
}

func (c *checkup) checkEntry(machine install.Machine, entry install.Registered, checked signInChecks) {
	subject := entry.Name + " in " + entry.Client.Title + ": "
	works := false
	if entry.BinaryExists && !entry.Disabled {
		tools, err := c.tryEntry(machine, entry)
		c.judge("Entry", subject, describeTools(tools, entry.OwnerMode), err)
		works = err == nil
	}
	if entry.Store != "" {
		c.judge("Store", subject, "every file in "+entry.Store+" is whole", c.checkStore(machine, entry.Store))
	}
	status := failed
	if works || entry.Disabled {
		status = noted
	}
	for _, problem := range c.examine(machine, entry, checked).Problems {
		alreadyTold := c.findings[len(c.findings)-1].Detail == subject+problem.Message
		if !alreadyTold {
			c.add(finding{"Entry", status, subject + problem.Message, problem.Hint})
		}
	}
	if works && entry.Client.Note != "" {
		c.add(finding{"Entry", noted, subject + entry.Client.Note, ""})
	}
}

// checkStore reads a relative path as [checkup.tryEntry] has the entry read it.
func (c *checkup) checkStore(machine install.Machine, path string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(machine.UserHome, path)
	}
	store, err := artifact.NewFolder(path)
	if err != nil {
		return err
	}
	return store.Check(c.ctx)
}

func describeTools(tools []string, ownerMode bool) string {
	const shown = 3
	text := count(len(tools), "tool") + " (" + strings.Join(tools[:min(len(tools), shown)], ", ")
	if len(tools) > shown {
		text += ", ..."
	}
	if ownerMode {
		return text + "), with owner mode on"
	}
	return text + ")"
}

// tryEntry starts an entry as its client would. It also makes a call, since a
// reduced environment shows only when the keychain is needed.
func (c *checkup) tryEntry(machine install.Machine, entry install.Registered) (tools []string, err error) {
	ctx, cancel := context.WithTimeout(c.ctx, programTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, entry.Command, entry.Args...)
	var said outputHead
	process.Env = machine.Environment(entry)
	process.Dir = machine.UserHome
	process.Stderr = &said
	process.WaitDelay = time.Second
	server, err := drive.StartMCP(process)
	if err == nil {
		tools, err = useTools(server)
		_ = server.Close()
	}
	if _, explained := errors.AsType[*ops.Error](err); err != nil && !explained {
		_, _ = io.WriteString(&said, "\n"+err.Error()) // the cause, if the program gave none
		cause := said.firstLine()
		if ctx.Err() != nil {
			cause = "it gave no answer within " + programTimeout.String()
		}
		err = usage("it does not start: %s", ops.Redact(cause)).WithHint("Correct its command and arguments in %s", entry.File)
	}
	return tools, err
}

func useTools(server *drive.MCP) (tools []string, err error) {
	tools, err = server.List("tools")
	if slices.Contains(tools, mcp.SetupTool) {
		var answer struct{ Cause, Fix string }
		text, err := server.Call(mcp.SetupTool, api.None{})
		if err != nil {
			return tools, err
		}
		if err := json.Unmarshal(text, &answer); err != nil {
			return tools, err
		}
		return tools, usage("%s", answer.Cause).WithHint("%s", answer.Fix)
	}
	if slices.Contains(tools, api.GetAgentAccountSnapshot.Name) {
		_, err = server.Call(api.GetAgentAccountSnapshot.Name, api.None{})
	}
	return tools, err
}
