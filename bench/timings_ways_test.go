package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/service/servicetest"
)

// request is one call. It has a person if it is a control operation.
type request struct {
	op     ops.Spec
	input  json.RawMessage
	caller *caller
	person *client.Person
}

// way is an interface through which operations are called.
type way struct {
	name string
	send func(*world, request) ([]byte, error)
}

var ways = []way{{"MCP", (*world).overMCP}, {"HTTP", (*world).overHTTP}, {"CLI", (*world).overCLI}}

// whyNotOverMCP has a reason for each pack that MCP does not offer.
var whyNotOverMCP = map[string]string{api.PackAdmin.Name: "kept from agents", api.PackGrant.Name: "not a tool"}

func offeredOverMCP(op ops.Spec) bool {
	return ops.Viewer{Kind: ops.Owner, OverMCP: true}.May(op) == nil
}

func (w *world) overMCP(r request) ([]byte, error) {
	if r.op.Name == api.ListPages.Name {
		return r.caller.mcp.Request("resources/read", map[string]string{"uri": "pfin://sessions"})
	}
	return r.caller.mcp.Call(r.op.Name, r.input)
}

func (w *world) overHTTP(r request) ([]byte, error) {
	c := *r.caller.http
	c.Person = r.person
	return c.Invoke(w.b.Context(), r.op.Name, r.input)
}

func (w *world) overCLI(r request) ([]byte, error) {
	args := []string{"call", r.op.Name, "-", "--profile", r.caller.profile}
	if r.caller.http.Account != "" {
		args = append(args, "--account", r.caller.http.Account)
	}
	return w.pfin(r.person, string(r.input), args...)
}

// pfin runs the CLI. A person's password and code come before the rest of its input.
func (w *world) pfin(person *client.Person, stdin string, args ...string) ([]byte, error) {
	if person != nil {
		args, stdin = append(args, "--password-stdin"), person.Password.Reveal()+"\n"+person.Code.Reveal()+"\n"+stdin
	}
	var stderr bytes.Buffer
	cmd := w.command("pfin", args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	return stdout, nil
}

// newRequest is made by the agent if a grant can open the operation, and otherwise by the owner.
func (w *world) newRequest(op ops.Spec, input string) request {
	r := request{op: op, input: json.RawMessage(input), caller: &w.asOwner}
	switch {
	case len(op.Pack.Scopes) > 0:
		r.caller = &w.asAgent
	case op.Effect == ops.Control:
		r.person = w.owner.Person().Person
	case op.Pack == api.PackOwner:
		r.input = json.RawMessage(`{"rationale": "To time it."` + strings.Replace(","+input[1:], ",}", "}", 1))
	}
	return r
}

// time returns the milliseconds of one call, which must succeed.
func (w *world) time(r row, through way) float64 {
	input := "{}"
	if r.input != nil {
		input = r.input(w, w.scale*r.size.count)
	}
	request := w.newRequest(r.op.Spec(), input)
	start := time.Now()
	result, err := through.send(w, request)
	took := millisecondsSince(start)
	var compact bytes.Buffer
	if err == nil {
		err = json.Compact(&compact, result)
	}
	// A batch or a job reports a failure within its result.
	if text := compact.String(); err != nil || !strings.Contains(text, r.shows) || strings.Contains(text, `"error":{`) {
		w.b.Fatalf("it should show %q: %v %.1000s", r.shows, err, &compact)
	}
	return took
}

// do makes an untimed call, which must succeed.
func do[In, Out any](w *world, op *ops.Op[In, Out], format string, args ...any) (out Out) {
	result, err := w.overHTTP(w.newRequest(op.Spec(), fmt.Sprintf(format, args...)))
	if err != nil {
		w.b.Fatalf("%s: %v", op.Name, err)
	}
	testenv.Must(w.b, json.Unmarshal(result, &out))
	return out
}

// passwordHash returns the milliseconds of a sign-in with the real hash, which would hide all else in a control operation's row.
func passwordHash(b *testing.B) float64 {
	home := newInstallation(b, func(r *servicetest.Rig) { r.Options.Cost = auth.DefaultCost })
	times := make([]float64, samples)
	for i := range times {
		start := time.Now()
		home.owner.Session()
		times[i] = millisecondsSince(start)
	}
	return median(times)
}
