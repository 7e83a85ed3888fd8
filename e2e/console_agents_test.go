package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/testenv"
	st "github.com/pfin/pfin/service/servicetest"
)

// inOwnerMode returns the client of an agent in owner mode.
func inOwnerMode(tr *st.Trader, account string) *client.Client {
	agent := *tr.Client
	agent.OverMCP, agent.Account = true, account
	return &agent
}

func because(reason string) api.Changing {
	return api.Changing{Confirmation: api.Confirmation{Confirm: true, Why: api.Why{Rationale: reason}}}
}

// closed waits until no dialog is open and the page is drawn.
func (b *tab) closed() { b.waits(`!document.querySelector("dialog, [aria-busy]")`) }

func TestHomeShowsWhatNeedsTheOwnerInEveryAccount(t *testing.T) {
	m, tr := onRig(t)
	b := consoleAt(t, tr, "home")
	b.sees("Nothing is waiting for you")

	tr.Import(tr.Today(), st.Prices{"AAA": 100})
	st.Call(t, tr.Client, api.ImportPrices, api.PriceFile{Symbol: "OLD", Adjustment: "raw", Text: "date,close\n2026-01-05,10\n"})
	st.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: "date,type,symbol,quantity,price\n2026-01-05,buy,OLD,1,10\n2026-01-06,wobble,OLD,1,10\n"})
	st.Call(t, tr.Client, api.CreateAccount, api.NewAccount{Name: "savings"})
	proposal := proposeOn(tr, "savings", "10", "Cheap")
	agent := inOwnerMode(tr, "default")
	st.Call(t, agent, api.UpdateStrategy, api.StrategyUpdate{Name: `A"; cash: 1 → 2`, Weights: []api.Weight{{Symbol: "AAA", Weight: 0.6}}, Changing: because("<b>Momentum</b>")})
	st.Call(t, agent, api.HaltPipeline, api.Halt{Confirmation: because("The owner halted it").Confirmation})
	ends := st.Call(t, tr.Client, api.ListGrants, api.GrantQuery{}).Grants[0].ExpiresAt
	evaluate[bool](b, fmt.Sprintf(`Date.now = () => %d - 5 * 3600_000, dispatchEvent(new Event("refresh"))`, ends.UnixMilli()))
	b.sees("proposes a trade in savings: Buy 10 AAA", "changed the strategy of default", "<b>Momentum</b>", "Weight of AAA", "0% → 60%",
		"An agent in owner mode halted default", "to savings ends in 5 hours", "Prices are behind for OLD", "1 row of the portfolio main in default was not understood")
	b.fits("home")
	b.press("Keep")
	b.waits(`!document.body.innerText.includes("Momentum")`)
	b.press("Review")
	b.sees("Approve, for savings (paper)")
	b.press("Reject")
	b.press("Reject it")
	b.sees("rejected")

	b.press("Activity")
	b.sees("An agent in owner mode changed the strategy in default.", "Reason: <b>Momentum</b>", `Hold cash → A"; cash: 1 → 2`, "0% → 60%",
		"proposed a trade in savings.", "You rejected a proposal in savings.", "You signed in.")
	b.fits("sentences")
	b.press("Only savings")
	b.waits(`!document.body.innerText.includes("in default")`)
	b.sees("You rejected a proposal in savings.")

	b.visit(tr, "overview?account=default")
	b.sees("An agent in owner mode halted it. Its reason: The owner halted it")

	m.ok("profile", "create", "me", "--owner", "--server", tr.Site.URL)
	m.asPerson("owner", "login").want(t, 0)
	m.run("", "audit", "list").want(t, 0, "ACCOUNT", "savings", "default")
	m.run("", "audit", "list", "--account", "nowhere").want(t, 1, `no account "nowhere"`)
	if only := m.ok("audit", "list", "--account", "savings"); !strings.Contains(only, proposal.ID) ||
		!strings.Contains(only, "approve_grant") || strings.Contains(only, "update_strategy") {
		t.Errorf("the log of savings is:\n%s", only)
	}
}

func TestStrategyAndLimitsAreEditedAndUndoneThroughTheDryRun(t *testing.T) {
	_, tr := onRig(t)
	tr.Import(tr.Today(), st.Prices{"AAA": 100, "BBB": 50})
	agent := inOwnerMode(tr, "")
	b := consoleAt(t, tr, "strategy")
	b.press("Edit strategy")
	b.sees("What to hold")
	b.fill("symbol", "aaa", "weight", "160%\r")
	b.sees("The weights add up to 160%")
	b.fill("weight", "60,5\r")
	b.sees("0% → 60.5%", "Orders that it would lead to", "of AAA")
	b.fits("strategy-review")

	// An agent gets in between. Its change stays, and the owner sees the new effect before it is applied.
	st.Call(t, agent, api.UpdateStrategy, api.StrategyUpdate{Weights: []api.Weight{{Symbol: "BBB", Weight: 0.2}}, CashBuffer: new(0.3), Changing: because("Safer")})
	b.press("Apply")
	b.sees("The account changed while this was open", "20% → 0%")
	b.lacks("revision", "dry run")
	b.endSession(tr)
	b.press("Apply")
	b.prove(tr)
	b.closed()
	b.sees("AAA 60.5%", "An agent in owner mode changed the strategy", "Its reason: Safer", "→ 30%")
	b.fits("agent-change")
	b.press("Undo…")
	b.press("Undo it")
	b.closed()
	b.lacks("An agent in owner mode", "30%")
	b.sees("AAA 60.5%")

	st.Call(t, agent, api.UpdateStrategy, api.StrategyUpdate{Rebalance: "daily", Changing: because("Faster")})
	evaluate[bool](b, `dispatchEvent(new Event("refresh"))`)
	b.press("Undo…")
	b.press("Undo it")
	b.closed()
	b.lacks("Daily\n", "Faster")

	// Tightening takes the session. Taking an agent's tightening back takes a person.
	b.press("Edit limits")
	b.sees("Allowed symbols")
	b.fill("max_order", "1,000.505\r")
	b.sees("Largest order, in USD: an amount has two decimals at most")
	b.fill("max_order", "1,000.50\r")
	b.sees("No limit → $1,000.50")
	b.lacks("Password")
	b.press("Apply")
	b.closed()
	st.Call(t, agent, api.TightenLimits, api.LimitsChange{Limits: api.Limits{MaxOrder: tr.USD("5"), Symbols: []api.Symbol{"BBB"}}, Changing: because("Small")})
	evaluate[bool](b, `dispatchEvent(new Event("refresh"))`)
	b.press("Undo…")
	b.sees("$5.00 → $1,000.50", "BBB → Any")
	b.prove(tr)
	b.closed()
	st.WantText(t, st.Call(t, tr.Client, api.GetAccount, api.Reading{}).Limits, "Symbols:[] MaxOrder:1000.50")

	b.press("Overview")
	b.press("Start trading")
	b.sees("Cash that it may manage")
	b.fill("amount", "50,000\r")
	b.sees("$0.00 → $50,000.00")
	st.Call(t, agent, api.RecordForecast, api.NewForecast{Symbol: "AAA", Direction: "up", Probability: 0.6, HorizonDays: 5, Confirmation: because("x").Confirmation})
	b.prove(tr) // a new revision with the same effect is no obstacle
	b.sees("The pipeline manages $50,000.00")
}

func TestProposalsOrdersAndTheDigestSayWhatReallyHappened(t *testing.T) {
	_, tr := onRig(t)
	tr.Import(tr.Today(), st.Prices{"AAA": 100})
	proposal := proposeOn(tr, "default", "10", "Cheap")
	b := consoleAt(t, tr, "home")
	b.press("Review")
	b.sees("At most $1,020.00", "Shares of AAA", "0 → 10", "$100,000.00 → $98,980.00")
	st.Call(t, tr.Client, api.SetSimulator, api.CostsChange{Costs: api.Costs{Fee: *tr.USD("1")}, Confirmation: st.Confirmed})
	b.prove(tr)
	b.sees("The account changed while this was open", "At most $1,021.00")
	b.press("Approve and submit") // the code is unspent
	b.sees("submitted")
	b.press("Orders")
	b.press("Cancel…")
	b.press("Cancel the order")
	b.sees("canceled")
	b.visit(tr, "approvals/"+proposal.ID)
	b.waits(`document.querySelector("h1 .badge")?.outerHTML === '<span class="badge ">canceled</span>'`)

	tr.Hold("monthly", map[api.Symbol]float64{"AAA": 1})
	tr.StartWith("1000")
	tr.Run()
	tr.Day(st.Prices{"AAA": 110})
	b.press("Orders")
	b.prove(tr) // a day has passed
	b.sees("Fill price", "$110.00")
	b.press("Overview")
	b.sees("filled at $110.00")
	b.lacks("Not made")

	tr.Hold("daily", map[api.Symbol]float64{"AAA": 0.2})
	tr.Day(st.Prices{"AAA": 110})
	st.Call(t, tr.Client, api.HaltPipeline, api.Halt{Confirmation: st.Confirmed})
	evaluate[bool](b, `dispatchEvent(new Event("refresh"))`)
	b.prove(tr)
	b.sees("You halted it.", "AAA canceled")
	b.lacks("Made")
}

func TestAFindingHasOneVerdictAndAdoptingShowsItsDryRunFirst(t *testing.T) {
	_, tr := onRig(t)
	st.Call(t, tr.Client, api.ImportPrices, api.PriceFile{Symbol: "XYZ", Adjustment: "total", Text: plantedPrices()})
	_, err := tr.Client.Invoke(t.Context(), api.WriteRule.Name, []byte(`{"name": "bear", "premise": "p", "short": {"entry": "true"}}`))
	testenv.Must(t, err)
	bear := st.Call(t, tr.Client, api.RunStudy, api.Study{Symbol: "XYZ", Search: api.Search{Rule: "bear"}})
	agent := tr.GrantOn("default", api.ScopeResearch).Client()
	walk := st.Call(t, agent, api.RunWalkForward, api.WalkForward{Symbol: "XYZ", Search: api.Search{Rule: "breakout", Grid: map[string][]float64{"length": {5, 10}}}})
	st.Call(t, tr.Client, api.RunStudy, api.Study{Symbol: "XYZ", Search: api.Search{Rule: "sma_cross", Grid: map[string][]float64{"fast": {2, 3, 4, 5, 6}, "slow": {20, 30, 40, 50, 60}}}})

	b := consoleAt(t, tr, "research/"+bear.ID)
	b.press("Adopt as the strategy…")
	b.sees("Bear sells short")
	b.lacks("Password")

	b.press("Cancel")
	b.press("Findings")
	b.sees("all 28 trials")
	b.press("breakout on XYZ")
	b.sees("28 allowed for", walk.Folds[0].From+" to "+walk.To.String())
	b.press("Adopt as the strategy…")
	b.sees("None → breakout on XYZ", "Its verdict is", "Password")
	b.prove(tr)
	b.sees("Set by the rule after each close")

	// Without its prices the rule cannot run, and the page is still there to change course.
	_, err = tr.Client.Invoke(t.Context(), api.RemovePrices.Name, []byte(`{"symbol": "XYZ"}`))
	testenv.Must(t, err)
	b.do(chromedp.Reload())
	b.sees("Try again", "breakout on XYZ", "Edit strategy", "Daily turnover")
}
