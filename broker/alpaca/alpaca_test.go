package alpaca_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca"
	"github.com/pfin/pfin/broker/alpaca/alpacatest"
	"github.com/pfin/pfin/broker/brokertest"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/calendar"
)

var (
	day   = calendar.NewDate(2026, time.March, 2)
	at100 = map[string]float64{"ACME": 100}
)

func start(t *testing.T, mode api.Mode) (*alpacatest.Server, *alpacatest.Account, *alpaca.Client) {
	server := alpacatest.Start(t, func() time.Time { return calendar.Close(day).Add(20 * time.Minute) })
	server.SetPrice("ACME", day.AddDays(-60), day.AddDays(5), 100)
	account := server.Open(mode, 10_000)
	client, err := alpaca.New(server.Hosts, mode, alpaca.Keys{ID: account.Keys.KeyID, Secret: account.Keys.Secret})
	testenv.Must(t, err)
	return server, account, client
}

func buy(quantity, amount int64) api.PlannedOrder {
	o := api.PlannedOrder{Symbol: "ACME", Side: api.Buy, Price: api.Cents(decimal.NewFromInt(100))}
	o.Quantity.Decimal, o.Amount.Decimal = decimal.NewFromInt(quantity), decimal.NewFromInt(amount)
	return o
}

func TestConformance(t *testing.T) {
	for mode, trouble := range map[api.Mode]testenv.Interceptor{api.ModePaperAlpaca: nil, api.ModeLive: alpacatest.Flaky()} {
		t.Run(string(mode), func(t *testing.T) {
			server, account, client := start(t, mode)
			server.Intercept(trouble)
			brokertest.Run(t, client, day, func() { account.Fill(1, at100) })
			if placed := len(account.Orders()); placed != 5 {
				t.Errorf("%d orders were placed", placed)
			}
		})
	}
}

func TestPartialFillsReplacementsAndSlowCancellations(t *testing.T) {
	_, account, client := start(t, api.ModePaperAlpaca)
	_, err := client.Submit(t.Context(), "id", buy(10, 0), day)
	testenv.Must(t, err)
	want := func(want string) {
		t.Helper()
		if e, _, err := client.Lookup(t.Context(), "id"); err != nil || fmt.Sprint(e.Status, " ", e.Filled, " ", e.FilledValue) != want {
			t.Fatalf("got %+v, %v; want %s", e, err, want)
		}
	}
	account.Fill(0.2, at100)
	account.Replace()
	want("open 2 200.00") // done_for_day is not final
	account.Fill(0.5, map[string]float64{"ACME": 101})
	if e, err := client.Cancel(t.Context(), "id"); err != nil || e.Status != api.OrderOpen {
		t.Fatalf("an accepted cancellation was reported as %+v, %v", e, err)
	}
	account.Fill(1, at100)
	want("canceled 6 604.00")
}

func TestAnUnclearResultIsNeverARejection(t *testing.T) {
	server, account, client := start(t, api.ModePaperAlpaca)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			serve(w)
		}
	})
	if _, err := client.Submit(t.Context(), "id", buy(1, 0), day); err == nil || len(account.Orders()) != 0 {
		t.Errorf("got %v, with %d orders", err, len(account.Orders()))
	}
}

func TestWholeSharesStayWithinTheAmount(t *testing.T) {
	server, account, client := start(t, api.ModePaperAlpaca)
	server.WholeSharesOnly("ACME")
	_, err := client.Submit(t.Context(), "id", buy(0, 1000), day)
	testenv.Must(t, err)
	small, err := client.Submit(t.Context(), "small", buy(0, 50), day)
	if o := account.Orders(); err != nil || small.Status != api.OrderRejected || len(o) != 1 || o[0].Qty.String() != "9" || o[0].LimitPrice.String() != "102" {
		t.Errorf("%+v, %v, %+v", small, err, o)
	}
}

func TestKeysGoOnlyToTheirModesHost(t *testing.T) {
	server, account, client := start(t, api.ModePaperAlpaca)
	keys := alpaca.Keys{ID: account.Keys.KeyID, Secret: account.Keys.Secret}
	for _, mode := range []api.Mode{"", "paper", "true", "live-alpaca "} {
		if _, err := alpaca.New(server.Hosts, mode, keys); err == nil {
			t.Errorf("the mode %q has a host", mode)
		}
	}
	live, _ := alpaca.New(server.Hosts, api.ModeLive, keys)
	if _, err := live.Account(t.Context()); err == nil || strings.Contains(err.Error(), "canary") || !strings.Contains(err.Error(), "paper and live ones differ") {
		t.Errorf("paper keys at the live host: %v", err)
	}
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer other.Close()
	server.Intercept(func(w http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	if _, err := client.Account(t.Context()); err == nil {
		t.Error("a redirect counted as an answer")
	}
}

func TestDataIsPagedToTheEnd(t *testing.T) {
	server, _, client := start(t, api.ModePaperAlpaca)
	server.Intercept(alpacatest.Flaky())
	from := day.AddDays(-30)
	bars, err := client.Bars(t.Context(), "ACME", from, day)
	if sessions := calendar.Sessions(from, day); err != nil || len(bars) != len(sessions) || bars[len(bars)-1].Date() != day {
		t.Errorf("%d bars for %d sessions, %v", len(bars), len(sessions), err)
	}
	for _, exDate := range []calendar.Date{day, day, day.AddDays(1)} {
		server.AddAction("ACME", "cash_dividends", exDate, map[string]any{"rate": 0.25})
	}
	server.AddAction("ACME", "cash_dividends", day, map[string]any{"rate": 0.25, "special": true})
	server.AddAction("ACME", "reverse_splits", from, map[string]any{"new_rate": 1, "old_rate": 8})
	actions, err := client.Actions(t.Context(), "ACME", from, day)
	if err != nil || len(actions) != 2 || actions[0].SharesAfter(decimal.NewFromInt(16)).String() != "2" || actions[1].Amount.String() != "0.5" {
		t.Errorf("%+v, %v", actions, err)
	}
}
