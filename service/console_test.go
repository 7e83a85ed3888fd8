package service_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/service/servicetest"
)

func TestABrowserKeepsOnlyTheFilesOfThisVersion(t *testing.T) {
	r := servicetest.Start(t)
	r.Enrol("")
	shell, err := drive.Visit(r.Browser, r.Site.URL+"/console/")
	testenv.Must(t, err)
	version := regexp.MustCompile(`[0-9a-f]{16}`)
	paths := shell.Find(`(?:href|src)="(/[^"]+)"`)
	if len(paths) < 10 {
		t.Fatalf("the shell loads %v", paths)
	}
	for _, path := range paths {
		if status, header := send(t, r, "GET", path, ""); status != http.StatusOK || !strings.Contains(header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: status %d, %v", path, status, header)
		}
		older := version.ReplaceAllString(path, "older")
		if status, header := send(t, r, "GET", older, ""); status != http.StatusOK || header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: status %d, %v", older, status, header)
		}
	}
}

func TestTheSurveySaysWhatThereIsInEachAccount(t *testing.T) {
	servicetest.Each(t, func(t *testing.T, r *servicetest.Rig) {
		tr := r.NewTrader()
		tr.Import(tr.Today(), servicetest.Prices{"AAA": 100})
		tr.StartWith("1000")
		servicetest.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: "date,type,amount\n2026-01-05,deposit,1\n"})
		servicetest.Call(t, tr.Client, api.CreateAccount, api.NewAccount{Name: "idle"})
		servicetest.Call(t, tr.Client, api.CreateAccount, api.NewAccount{Name: "savings"})
		agent := *tr.Client
		agent.OverMCP, agent.Account = true, "savings"
		reason := api.Confirmation{Confirm: true, Why: api.Why{Rationale: "Safer"}}
		servicetest.Call(t, &agent, api.UpdateStrategy, api.StrategyUpdate{Rebalance: "daily", Changing: api.Changing{Confirmation: reason}})
		draft := api.Draft{Orders: []api.ProposedOrder{{Symbol: "AAA", Side: api.Buy, Quantity: api.Shares(*tr.USD("1"))}}}
		servicetest.Call(t, tr.GrantOn("savings", api.ScopePropose).Client(), api.CreateProposal, api.NewProposal{Draft: draft, RequestID: "1", Rationale: "Cheap"})

		var got []string
		for _, a := range servicetest.Call(t, tr.Client, api.SurveyAccounts, api.None{}).Accounts {
			got = append(got, fmt.Sprintln(a.Account.Name, a.Running, a.Halted, a.Portfolios, a.Proposals, a.AgentChanges))
		}
		want := "default true false true false false\nidle false false false false false\nsavings false false false true true\n"
		if strings.Join(got, "") != want {
			t.Errorf("the survey has %q", got)
		}

		ends := servicetest.Call(t, tr.Client, api.ListGrants, api.GrantQuery{}).Grants[0].ExpiresAt
		for by, want := range map[time.Time]int{ends: 1, ends.Add(-time.Second): 0} {
			if grants := servicetest.Call(t, tr.Client, api.ListGrants, api.GrantQuery{EndsBy: by}).Grants; len(grants) != want {
				t.Errorf("%d grants end by %s", len(grants), by)
			}
		}
	})
}
