package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
)

type clientView struct {
	Era              string
	Tools, Resources []string
	Result           struct{ StructuredContent api.Snapshot }
}

func TestTheWholeFlowInChromium(t *testing.T) {
	m, b := withKeychain(t), newTab(t)
	m.ok("profile", "create", "agent")
	_, wait := m.with("BROWSER=/bin/true").start("Waiting for the browser", "agent", "signin")
	private, _ := filepath.Glob(m.home.Path("run", "link_*.html")) // which keeps the enrolment secret out of the browser's arguments
	b.open("file://" + strings.Join(private, ""))
	b.sees("Welcome to pfin", "“agent” asks for access", "See a summary of the account")
	b.fits("enrol")
	m.codes = evaluate[[]string](b, `[...document.querySelectorAll(".recovery code")].map((e) => e.textContent)`)
	code, err := totp.GenerateCode(evaluate[string](b, `document.getElementById("seed").textContent`), time.Now())
	testenv.Must(t, err)
	b.fill("password", password, "password_again", password, "code", code+"\r")
	wait().want(t, 0, "is signed in", "keychain")
	b.sees("This agent has access", "collect_grant")
	if at := evaluate[string](b, `location.hash + document.cookie`); at != "#/grants/"+m.grant().ID+"?account=default" {
		t.Errorf("the tab landed at %s", at)
	}

	agent := m.with("PFIN_PROFILE=agent")
	agent.run("", "agent", "snapshot", "--json").want(t, 0, `"cash": "100000.00"`)
	views := decode[[]clientView](t, agent.node("clients.mjs", filepath.Join(testenv.Binaries(t), "pfin-mcp"), snapshot).want(t, 0).out)
	for i, era := range []string{"legacy", "modern"} {
		if v := views[i]; v.Era != era || !slices.Equal(v.Tools, []string{snapshot}) || !slices.Equal(v.Resources, []string{"pfin://docs/agent-access"}) ||
			v.Result.StructuredContent.Paper.Equity.String() != "100000.00" {
			t.Errorf("the %s client saw %+v", era, v)
		}
	}

	m.run("", "call", "list_grants").want(t, 1)
	b.press("Activity")
	b.sees("get_agent_account_snapshot", "for the owner only")
	b.fits("activity")
	b.press("Sessions")
	b.sees("this tab")
	b.fits("sessions")
	b.press("Grants")
	b.sees("Revoke all")
	b.fits("grants")
	b.press("agent")
	b.sees("What it has done")
	b.fits("grant")

	b.press("Log out")
	b.sees("This also revokes")
	b.fits("logout")
	m.ok("agent", "snapshot")
	b.press("Log out and revoke")
	b.sees("Sign in")
	b.fits("sign-in")
	m.run("", "agent", "snapshot").want(t, 4, "logged out")
}

func TestRenewalRefusalAndTheDevicePageInChromium(t *testing.T) {
	m, b := signedIn(t), newTab(t)
	const name = `<img src=x onerror=alert(1)>`
	m.signIn("--scope", "paper:propose,research", "--agent", name)

	link, wait := m.start(consentLink, "agent", "signin", "--no-browser")
	b.open(link)
	b.press("Deny")
	b.sees("Nothing was granted")
	wait().want(t, 1, "refused")

	// The form needs no script.
	b.scripts(false)
	link, wait = m.start(consentLink, "agent", "signin", "--no-browser")
	b.open(link)
	b.fill("password", "not the password", "code", "123456\r")
	b.sees("The password or the code is wrong", name+"” asks for access")
	b.fits("renewal")
	b.fill("password", password, "code", m.code())
	b.press("Approve the same as last time")
	wait().want(t, 0, "snapshot:read research paper:propose")
	b.scripts(true)

	code, wait := m.start(`[A-Z]{4}-[A-Z]{4}`, "agent", "signin", "--device")
	console := strings.TrimSpace(m.ok("console", "--no-browser"))
	b.open(strings.Replace(console, "console/", "device", 1))
	b.fits("device")
	b.fill("user_code", strings.ToLower(code)+"\r")
	b.sees("it must match your terminal")
	b.fill("password", password, "code", m.code()+"\r")
	b.sees("What it has done")
	wait().want(t, 0, "Scopes   snapshot:read\n")
	b.sees("This agent has access") // without a reload

	evaluate[bool](b, `sessionStorage.clear() ?? true`)
	b.open(console)
	b.sees("Sign in")
	b.fill("password", password, "code", m.code()+"\r")
	b.sees("Needs you")
	b.press("Grants")
	b.sees(name)
	b.press("Revoke")
	b.sees("Revoke " + name + "?")
	b.press("Revoke")
	b.sees("No agent has access")
	m.run("", "agent", "snapshot").want(t, 4, "revoked")
}
