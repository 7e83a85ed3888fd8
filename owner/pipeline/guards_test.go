package pipeline_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	st "github.com/pfin/pfin/service/servicetest"
)

type weights = map[api.Symbol]float64

func refuse(status int, when func(*http.Request) bool) testenv.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if when(r) {
			http.Error(w, `{"message":"no"}`, status)
		} else {
			serve(w)
		}
	}
}

func isPost(r *http.Request) bool { return r.Method == http.MethodPost }

func wantManaged(t *testing.T, tr *st.Trader, want string) {
	t.Helper()
	st.WantText(t, st.Call(t, tr.Client, api.GetAccount, api.Reading{}).Managed, want)
}

func tighten(t *testing.T, tr *st.Trader, limits api.Limits) api.Change {
	return st.Call(t, tr.Client, api.TightenLimits, api.LimitsChange{Limits: limits, Changing: confirmed})
}

// action makes the next trading day an ex-date of AAA, with the price from then on.
func (a atAlpaca) action(kind string, price float64, terms map[string]any) {
	ex := calendar.Next(a.Today())
	a.server.SetPrice("AAA", ex, ex.AddDays(90), price)
	a.server.AddAction("AAA", kind, ex, terms)
}

func TestAnotherBrokerAccountInheritsNothing(t *testing.T) {
	a := startAtAlpaca(t)
	a.invest()
	other := a.server.Open(api.ModePaperAlpaca, 500)
	other.Hold("AAA", 80)
	st.Call(t, a.Person(), api.LinkBroker, other.Keys)
	wantManaged(t, a.Trader, "{Amount:0.00 Cash:0.00 Equity:0.00}")
	_, err := client.Call(t.Context(), a.Person(), api.StartPipeline, api.Start{Confirmation: st.Confirmed})
	st.WantText(t, err, "say how much cash")
}

func TestKeysThatDiedWithOrdersOpenCanBeReplaced(t *testing.T) {
	a := startAtAlpaca(t)
	a.Run()
	a.server.Intercept(refuse(http.StatusUnauthorized, func(r *http.Request) bool { return r.Header.Get("APCA-API-KEY-ID") == a.account.Keys.KeyID.Reveal() }))
	keys := a.server.Open(api.ModePaperAlpaca, 1000).Keys
	_, err := client.Call(t.Context(), a.Person(), api.LinkBroker, keys)
	st.WantText(t, err, "orders are still working")
	a.Day(nil)
	st.Call(t, a.Person(), api.LinkBroker, keys)
	st.WantText(t, a.Orders(), "AAA: expired (its broker was unlinked")
}

func TestAReverseSplitNeverSellsTheOwnersShares(t *testing.T) {
	a := startAtAlpaca(t)
	a.invest()
	a.Hold("monthly", weights{"BBB": 0.5})
	a.Pass(nil)
	a.action("reverse_splits", 1000, map[string]any{"new_rate": 1, "old_rate": 10})
	a.account.Hold("AAA", 75) // 5 managed, and 70 the owner's
	a.open()
	a.Run()
	a.WantOrders(2, "sell 50 AAA: canceled (a split may have changed what a share is)")
	a.Day(nil)
	a.WantOrders(3, "sell 5 AAA: open")
}

func TestSellingOutOnAnExDateKeepsTheDividend(t *testing.T) {
	a := startLive(t)
	a.Hold("monthly", weights{})
	a.Pass(nil)
	a.action("cash_dividends", 98, map[string]any{"rate": 2})
	a.Run()
	a.open()
	a.account.Fill(1, st.Prices{"AAA": 98, "BBB": 50})
	a.Run()
	wantManaged(t, a.Trader, "Cash:10000.00 Equity:10000.00")
}

func TestADividendIsNotSpentBeforeItCanHaveBeenPaid(t *testing.T) {
	a := startLive(t)
	a.Hold("daily", halves)
	a.action("cash_dividends", 90, map[string]any{"rate": 10})
	a.Day(nil) // AAA is now 500 USD short of its target
	wantManaged(t, a.Trader, "Cash:500.00")
	a.WantOrders(4)
}

func TestASymbolWithoutPricesStopsNothingElse(t *testing.T) {
	a := startAtAlpaca(t)
	a.invest()
	a.server.Intercept(refuse(http.StatusBadRequest, func(r *http.Request) bool { return r.URL.Query().Get("symbols") == "AA-B" }))
	st.Call(t, a.Client, api.RecordForecast, api.NewForecast{Symbol: "AA-B", Direction: "up", Probability: 0.6, HorizonDays: 1, Confirmation: st.Confirmed})
	if status := a.Day(nil); status.LastRun != a.Today() || status.Warnings != nil {
		t.Fatalf("after a forecast: %+v", status)
	}
	a.Hold("monthly", weights{"AAA": 0.5, "BBB": 0.4, "GONE": 0.1})
	st.WantText(t, a.Day(nil), "Waiting for prices of GONE")
	a.MoveTo(a.Clock.Now().Add(time.Hour))
	st.WantText(t, a.Run(), "fell short for GONE")
	a.WantOrders(2, "sell 20 BBB: open")
}

func TestNewLimitsStopOrdersThatWereReleased(t *testing.T) {
	a := startAtAlpaca(t)
	a.server.Intercept(refuse(http.StatusInternalServerError, isPost))
	a.Run()
	a.server.Intercept(nil)
	st.WantText(t, tighten(t, a.Trader, api.Limits{MaxOrder: a.USD("100"), Symbols: []api.Symbol{"AAA"}}).Diff, "cancel requested")
	a.Day(nil)
	a.WantOrders(0, "buy 5000.00 USD of AAA: canceled", "buy 5000.00 USD of BBB: canceled", "buy 100.00 USD of AAA: open")
}

func TestRejectedOrdersShowInTheStatus(t *testing.T) {
	a := startAtAlpaca(t)
	a.server.Intercept(refuse(http.StatusForbidden, isPost))
	st.WantText(t, a.Run(), "fell short for AAA, BBB")
}

func TestOneSymbolFallingShortDoesNotMakeMonthlyDaily(t *testing.T) {
	a := startAtAlpaca(t)
	a.server.SetPrice("CCC", thursday.AddDays(-7), thursday.AddDays(60), 900)
	a.server.WholeSharesOnly("CCC")
	a.Hold("monthly", weights{"AAA": 0.5, "BBB": 0.45, "CCC": 0.05})
	a.invest()
	a.Day(nil)
	a.server.SetPrice("AAA", calendar.Next(a.Today()), thursday.AddDays(60), 110)
	a.Day(nil)
	if placed := len(a.account.Orders()); placed != 2 {
		t.Errorf("%d orders reached the broker: %q", placed, a.Orders())
	}
}

func TestAnOlderDatabaseHaltsAndOrdersNothingAgain(t *testing.T) {
	a := startAtAlpaca(t)
	rewind := rewinder(t, a.Trader)
	a.Restart()
	a.Client = a.Session()
	a.invest()
	rewind()
	a.Restart()
	a.Client = a.Session()
	if st.WantText(t, a.Run().HaltReason, "older copy"); len(a.account.Orders()) != 2 {
		t.Errorf("the broker has %d orders", len(a.account.Orders()))
	}
}

func TestAgentsCannotUseUpTheBrokersRateLimit(t *testing.T) {
	a := startAtAlpaca(t)
	agent := a.Grant(api.ScopePropose).Client()
	draft := api.Draft{Orders: []api.ProposedOrder{{Symbol: "AAA", Side: api.Buy, Quantity: api.Shares(*a.USD("1"))}}}
	for range 20 {
		st.Call(t, agent, api.PreflightProposal, draft)
	}
	_, err := client.Call(t.Context(), agent, api.PreflightProposal, draft)
	st.WantCode(t, ops.QuotaExceeded, err)
}

func TestPaperOrdersCannotBeCanceledWithHindsight(t *testing.T) {
	tr := started(t, st.Start(t, st.At(thursday)), "monthly")
	tr.Run()
	tr.Pass(nil)
	st.Call(t, tr.Client, api.HaltPipeline, api.Halt{Confirmation: st.Confirmed})
	tr.Import(tr.Today(), flat)
	tr.Run()
	tr.WantOrders(0, firstBuys...)
}

func TestMoneyGivenLaterNeverTradesEarlier(t *testing.T) {
	tr := started(t, st.Start(t, st.At(thursday)), "daily")
	tr.Run()
	tr.Day(flat)
	tr.Pass(flat)
	tr.Pass(flat)
	tr.Pass(up)
	tr.StartWith("20500") // having seen AAA rise
	tr.Run()
	tr.WantOrders(2, "buy 5000.00 USD of AAA: open", "buy 5500.00 USD of BBB: open")
}

func TestBuysLeaveTheCashBufferWhenASaleIsNotAllowed(t *testing.T) {
	tr := started(t, st.Start(t, st.At(thursday)), "monthly")
	st.Call(t, tr.Client, api.UpdateStrategy, api.StrategyUpdate{CashBuffer: new(0.2), Changing: confirmed})
	tr.Run()
	tr.Day(flat)
	tighten(t, tr, api.Limits{Symbols: []api.Symbol{"BBB"}})
	st.Call(t, tr.Client, api.UpdateStrategy, api.StrategyUpdate{Weights: []api.Weight{{Symbol: "BBB", Weight: 1}}, Changing: confirmed})
	tr.Day(flat)
	tr.WantOrders(2)
	wantManaged(t, tr, "Cash:2000.00")
}

func TestAfterALossItGivesBackWhatItHas(t *testing.T) {
	tr := started(t, st.Start(t, st.At(thursday)), "monthly")
	tr.Run()
	tr.Day(flat)
	tr.Pass(st.Prices{"AAA": 85, "BBB": 45})
	tr.Run()
	tr.Day(st.Prices{"AAA": 85, "BBB": 45})
	tr.StartWith("0")
	for range 2 {
		tr.Day(st.Prices{"AAA": 80, "BBB": 45})
	}
	tr.StartWith("1000")
	wantManaged(t, tr, "{Amount:1000.00 Cash:1000.00 Equity:1000.00}")
}
