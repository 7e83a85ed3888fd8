package bench

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca/alpacatest"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/mcp"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/portfolio/ibkr/ibkrtest"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/service/servicetest"
)

// What a world stores, at scale 1.
var (
	heldSymbols = size{5, "symbols held"}
	tradedDays  = size{50, "days traded"}
	longBars    = size{1000, "bars of one symbol"}
	ledgerRows  = size{2000, "rows in a portfolio"}
	datasetRows = size{5000, "rows in a dataset"}
)

// heldBars is the history of each held symbol: ten years.
const heldBars = 2600

// caller is one identity on each interface.
type caller struct {
	profile string
	http    *client.Client
	mcp     *drive.MCP
}

// world is an installation that has been in use, with all that it stores multiplied by its scale.
type world struct {
	*installation
	b                testing.TB
	scale            int
	random           *rand.Rand
	alpaca           *alpacatest.Server
	flex             *ibkrtest.Server
	asAgent, asOwner caller
	brokerKeys       api.BrokerKeys
	nextOwner        *servicetest.Owner
	tab              context.Context
	tabOpened        time.Time
	attached         bool
	serial           int

	// What rows refer to.
	grant, order, proposal, job string
	findings, datasets          []string
}

func newWorld(b *testing.B, scale int) *world {
	w := &world{b: b, scale: scale, random: rand.New(rand.NewPCG(8, uint64(scale)))}
	// The programs judge a session's expiry by the real clock, so the history ends ahead of that.
	last := calendar.Next(owner.Today(time.Now()))
	days := calendar.Sessions(last.AddDays(-2*w.of(tradedDays)), last)
	w.flex = ibkrtest.Start(b)
	w.installation = newInstallation(b, servicetest.At(days[len(days)-1-w.of(tradedDays)]), servicetest.WithAlpaca(&w.alpaca),
		func(r *servicetest.Rig) { r.Options.QuotaPerMinute, r.Options.Flex = math.MaxInt32, w.flex.Service })
	// A profile with a URL never starts a service of its own, which would reach the real Alpaca.
	w.server, w.asAgent.profile, w.asOwner.profile = w.Site.URL, "agent", "me"
	_, err := w.pfin(nil, "", "profile", "create", w.asOwner.profile, "--owner", "--server", w.server, "--credential-store", "file")
	testenv.Must(b, err)
	b.Cleanup(func() {
		w.asAgent.stopMCP()
		w.asOwner.stopMCP()
	})
	w.brokerKeys = w.alpaca.Open(api.ModePaperAlpaca, 100_000).Keys
	w.trade(last)
	w.signInAgent()
	w.storeRecords()
	w.storeResearch()
	return w
}

func (w *world) of(s size) int { return w.scale * s.count }

func (w *world) today() calendar.Date { return owner.Today(w.Clock.Now()) }

// next returns a number that no call has had, so that none is a repeat.
func (w *world) next() int {
	w.serial++
	return w.serial
}

func (c *caller) stopMCP() {
	if c.mcp != nil {
		_ = c.mcp.Close()
	}
}

func (w *world) startMCP(c *caller, args ...string) {
	c.stopMCP()
	cmd := w.command("pfin-mcp", args...)
	cmd.Env = append(cmd.Env, "PFIN_PROFILE="+c.profile, mcp.AllowOwnerVariable+"=1")
	var err error
	c.mcp, err = drive.StartMCP(cmd)
	testenv.Must(w.b, err)
}

func (w *world) signInOwner() {
	w.asOwner.http = w.owner.Session()
	w.asOwner.http.Service, w.asOwner.http.Account = w.Port, api.DefaultAccount
	_, err := w.pfin(w.owner.Person().Person, "", "owner", "login", "--profile", w.asOwner.profile)
	testenv.Must(w.b, err)
	w.startMCP(&w.asOwner)
}

// signInAgent takes the HTTP client's tokens from the profile, so that every interface is the same agent.
func (w *world) signInAgent() {
	w.asAgent.http = w.addProfile(api.AllScopes()...).Client
	packs := map[string]bool{}
	for _, entry := range api.Catalog() {
		if entry.OverMCP && len(entry.Scopes) > 0 {
			packs[entry.Pack] = true
		}
	}
	w.startMCP(&w.asAgent, "--packs", strings.Join(slices.Sorted(maps.Keys(packs)), ","))
}

func (w *world) moveTo(day calendar.Date) {
	servicetest.At(day)(w.Rig)
	w.signInOwner()
}

// trade runs a strategy from the rig's day to the last one.
func (w *world) trade(last calendar.Date) {
	w.signInOwner()
	do(w, api.UpdateStrategy, `{"confirm": true, "rebalance": "weekly", "drift_band": 0, "weights": %s}`, weights(w.of(heldSymbols), 1))
	do(w, api.StartPipeline, `{"confirm": true, "amount": "50000"}`)
	w.moveTo(last)
	for i := range w.of(heldSymbols) {
		do(w, api.ImportPrices, "%s", w.priceFile(fmt.Sprint("S", i), heldBars))
	}
	if status := do(w, api.RunPipeline, `{}`); status.LastRun != last {
		w.b.Fatalf("the pipeline has not caught up: %+v", status)
	}
	w.order = do(w, api.ListOrders, `{}`).Orders[0].ID
}

func (w *world) storeRecords() {
	for range 2*w.scale - 1 {
		do(w, api.CreateAccount, "%s", newAccount(w, 0))
	}
	do(w, api.ImportPortfolio, `{"name": "main", "text": %q}`, schwabExport(w.of(ledgerRows)))
	for range 2*w.scale - 1 {
		do(w, api.ImportPortfolio, `{"name": "other%d", "text": %q}`, w.next(), schwabExport(ledgerRows.count))
	}
	for range 30 * w.scale {
		do(w, api.RecordForecast, "%s", forecast)
		do(w, api.ReportAgentFeedback, "%s", feedback(w, 100))
		do(w, api.WithdrawProposal, "%s", pendingProposal(w, 3))
	}
	for range w.scale {
		w.proposal = do(w, api.CreateProposal, "%s", newProposal(w, w.of(proposedOrders))).ID
	}
	w.grant = do(w, api.GetOwnGrant, `{}`).ID
	w.fill(w.of(liveGrants), 20_000*w.scale)
}

func (w *world) storeResearch() {
	do(w, api.ImportPrices, "%s", w.priceFile("LONG", w.of(longBars)))
	for range 20 * w.scale {
		do(w, api.WriteRule, "%s", newRule(w, 2))
		do(w, api.WriteRuleset, "%s", newRuleset(w, 5))
		w.findings = append(w.findings, do(w, api.RunStudy, `{"rule": "sma_cross", "symbol": "LONG", "grid": %s}`, grid(10)).ID)
	}
	for range 5 * w.scale {
		do(w, api.ImportDataset, "%s", newDataset(w, 100))
		w.runJob(`{"operation": "option_price", "input": {"type": "call", "spot": %d, "strike": 100, "years": 1, "vol": 0.2}}`, w.next())
	}
	for range 2 {
		w.datasets = append(w.datasets, do(w, api.ImportDataset, "%s", newDataset(w, w.of(datasetRows))).Handle)
	}
	w.job = w.runJob(`{"operation": "indicator_calculate", "input": {"name": "rsi", "limit": %d, "handles": {"close": %q}}}`, w.of(jobRows), w.datasets[0])
}

func (w *world) runJob(format string, args ...any) (id string) {
	job := do(w, api.JobSubmit, format, args...)
	testenv.Must(w.b, awaitJob(w.b.Context(), w.asAgent.http, job))
	return job.ID
}

// awaitJob returns an error unless the job succeeds.
func awaitJob(ctx context.Context, c *client.Client, job api.Job) (err error) {
	for err == nil && !job.Ended() {
		time.Sleep(20 * time.Millisecond)
		job, err = client.Call(ctx, c, api.JobStatus, api.ByID{ID: job.ID})
	}
	if err == nil && job.State != api.JobSucceeded {
		err = fmt.Errorf("the job is %s: %w", job.State, job.Error)
	}
	return err
}
