package ops_test

import (
	"encoding/json"
	"testing"

	"github.com/pfin/pfin/ops"
)

func TestAdviceIsWordedForItsReader(t *testing.T) {
	var (
		program  = ops.Reader{}
		terminal = ops.Reader{Medium: ops.InTerminal, Profile: "main", ProfileIsActive: true}
		flagged  = ops.Reader{Medium: ops.InTerminal, Profile: "work"}
		console  = ops.Reader{Medium: ops.InConsole}
		agent    = ops.Reader{Medium: ops.InLocalMCP, Profile: "bot", HasTool: func(op string) bool { return op == "list_findings" }}
		remote   = ops.Reader{Medium: ops.InRemoteMCP}

		widen    = ops.SignIn("compute", "snapshot:read")
		findings = ops.Use("list_findings", "pfin research findings").To("list them").OrPage("Research")
		job      = ops.Use("job_submit", "")
	)
	for _, c := range []struct {
		reader ops.Reader
		advice ops.Advice
		want   string
	}{
		{program, ops.SignIn(), "Run: pfin agent signin"},
		{program, widen, "Run: pfin agent signin --profile NAME --scope compute,snapshot:read"},
		{terminal, widen, "Run: pfin agent signin --profile main --scope compute,snapshot:read"},
		{agent, widen, "Ask the owner to run: pfin agent signin --profile bot --scope compute,snapshot:read"},
		{remote, widen, "Sign in again from your MCP client, and ask the owner to tick compute, snapshot:read"},
		{remote, ops.SignIn().To("renew it"), "To renew it, sign in again from your MCP client"},
		{terminal, ops.LogIn(), "Run: pfin owner login"},
		{flagged, ops.LogIn(), "Run: pfin owner login --profile work"},
		{console, ops.Run("pfin data source add ecb").To("fetch rates"), "To fetch rates, open Prices"},
		{console, ops.Run("pfin broker link"), "Run: pfin broker link"},
		{console, ops.LogIn(), "Sign in again"},
		{program, findings, "To list them, call list_findings, or run: pfin research findings"},
		{terminal, findings, "To list them, run: pfin research findings"},
		{console, findings, "To list them, open Research"},
		{agent, findings, "To list them, use list_findings"},
		{remote, findings, "To list them, ask the owner to run: pfin research findings"},
		{program, job, "Call job_submit"},
		{flagged, job, "Run: pfin call job_submit --profile work"},
		{agent, ops.Run("pfin owner unlock"), "Ask the owner to run: pfin owner unlock --profile bot"},
	} {
		if got := c.reader.Say(c.advice); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAdviceSurvivesTheWire(t *testing.T) {
	sent := ops.Errorf(ops.Locked, "it is locked").WithHint("Wait a moment").WithAdvice(ops.Run("pfin owner unlock").To("go on"))
	text, _ := json.Marshal(sent)
	var received ops.Error
	if err := json.Unmarshal(text, &received); err != nil || received.Hint != "Wait a moment. To go on, run: pfin owner unlock" {
		t.Fatalf("%s: %v", text, err)
	}
	shown := ops.Reader{Medium: ops.InRemoteMCP}.Show(&received)
	if shown.Hint != "Wait a moment. To go on, ask the owner to run: pfin owner unlock" || shown.Advice != nil {
		t.Errorf("an agent is shown %+v", *shown)
	}
	if replaced := (ops.Reader{}).Word(sent.WithHint("Give up")); replaced.Hint != "Give up" {
		t.Errorf("a later hint lost to the advice: %s", replaced.Hint)
	}
}

func TestAReadersHeaderCannotPutAnythingInACommand(t *testing.T) {
	for profile, want := range map[string]string{"bot-2": "bot-2", "a; ls": "", "a\nb": "", "$(a)": ""} {
		got := ops.ParseReader(ops.Reader{Medium: ops.InLocalMCP, Profile: profile}.Encode())
		if got.Profile != want || got.Medium != ops.InLocalMCP {
			t.Errorf("%q was read as %+v", profile, got)
		}
	}
}
