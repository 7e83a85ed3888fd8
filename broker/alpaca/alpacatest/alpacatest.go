// Package alpacatest is a stand-in for Alpaca on loopback, written from its API
// specification. It is as awkward as that allows: short pages, 429s, partial
// fills, cancellations that take time, and replies that get lost.
package alpacatest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

// Server is Alpaca. Its methods are safe to call beside its requests.
type Server struct {
	testenv.Interception
	Hosts alpaca.Hosts

	now       func() time.Time
	mu        sync.Mutex
	accounts  map[string]*Account
	bars      map[string][]bar
	actions   map[string]map[string][]map[string]any
	whole     map[string]bool
	closeOnly map[string]bool
	changes   int
}

// Account is one Alpaca account.
type Account struct {
	Keys api.BrokerKeys

	server     *Server
	id         string
	cash       decimal.Decimal
	positions  map[string]decimal.Decimal
	orders     []*Order
	activities []activity
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

func refuse(status int, message string) reply {
	return reply{status, map[string]any{"code": status * 100000, "message": message}}
}

// Start runs the stand-in until the test ends.
func Start(t testing.TB, now func() time.Time) *Server {
	s := &Server{now: now, accounts: map[string]*Account{}, bars: map[string][]bar{}, actions: map[string]map[string][]map[string]any{}, whole: map[string]bool{}}
	s.closeOnly = map[string]bool{}
	host := func(mode api.Mode, routes map[string]func(*Account, *http.Request) reply) string {
		mux := http.NewServeMux()
		for pattern, handle := range routes {
			mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, mode, handle) })
		}
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		return server.URL
	}
	trading := map[string]func(*Account, *http.Request) reply{
		"GET /v2/account": (*Account).getAccount, "GET /v2/positions": (*Account).getPositions, "GET /v2/assets/{symbol}": (*Account).getAsset,
		"POST /v2/orders": (*Account).postOrder, "GET /v2/orders:by_client_order_id": (*Account).getOrder,
		"GET /v2/orders": (*Account).listOrders, "GET /v2/orders/{id}": (*Account).getOrder, "DELETE /v2/orders/{id}": (*Account).deleteOrder,
		"GET /v2/account/activities": (*Account).listActivities,
	}
	s.Hosts = alpaca.Hosts{Paper: host(api.ModePaperAlpaca, trading), Live: host(api.ModeLive, trading), Data: host("", map[string]func(*Account, *http.Request) reply{
		"GET /v2/stocks/bars": s.getBars, "GET /v1/corporate-actions": s.getActions,
	})}
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, mode api.Mode, handle func(*Account, *http.Request) reply) {
	serve := func(w http.ResponseWriter) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Method != http.MethodGet {
			s.changes++
		}
		// It echoes the secret, as no real server should, so that a leak would show.
		answer := refuse(http.StatusUnauthorized, "unauthorized: "+r.Header.Get("APCA-API-SECRET-KEY"))
		if a := s.accounts[r.Header.Get("APCA-API-KEY-ID")]; a != nil && a.Keys.Secret.Reveal() == r.Header.Get("APCA-API-SECRET-KEY") && (mode == "" || mode == a.Keys.Mode) {
			answer = handle(a, r)
		}
		w.WriteHeader(answer.status)
		if answer.body != nil {
			_ = json.NewEncoder(w).Encode(answer.body)
		}
	}
	s.Answer(w, r, serve)
}

// Changes counts the requests so far that were not reads.
func (s *Server) Changes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changes
}

// Flaky answers every third request with a 429, and loses the reply to every order that it places.
func Flaky() testenv.Interceptor {
	var mu sync.Mutex
	var count int
	return func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		mu.Lock()
		count++
		limited := count%3 == 0
		mu.Unlock()
		switch {
		case limited:
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix(), 10))
			w.WriteHeader(http.StatusTooManyRequests)
		case r.Method == http.MethodPost:
			reply := httptest.NewRecorder()
			serve(reply)
			if reply.Code == http.StatusOK {
				panic(http.ErrAbortHandler)
			}
			http.Error(w, reply.Body.String(), reply.Code)
		default:
			serve(w)
		}
	}
}

// Open opens an account, whose keys work only on its mode's host.
func (s *Server) Open(mode api.Mode, cash int64) *Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := &Account{server: s, id: ops.NewID("alpaca"), cash: decimal.NewFromInt(cash), positions: map[string]decimal.Decimal{}}
	a.Keys = api.BrokerKeys{BrokerChoice: api.BrokerChoice{Mode: mode}, KeyID: ops.Secret(ops.NewID("id")), Secret: ops.Secret(ops.NewID("canary"))}
	s.accounts[a.Keys.KeyID.Reveal()] = a
	return a
}

// CloseOnly makes a symbol one that is active but not tradable: it can be sold, and not bought.
func (s *Server) CloseOnly(symbol string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeOnly[symbol] = true
}

// Hold sets a position, as trading outside pfin or a live account's corporate action would.
// The data feed's actions change no position by themselves, as at Alpaca's paper accounts.
func (a *Account) Hold(symbol string, quantity int64) {
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	a.positions[symbol] = decimal.NewFromInt(quantity)
}

// Held returns a position, or with no symbol the cash.
func (a *Account) Held(symbol string) decimal.Decimal {
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	if symbol == "" {
		return a.cash
	}
	return a.positions[symbol]
}

func (a *Account) getAccount(*http.Request) reply {
	return ok(map[string]any{
		"id": a.id, "account_number": "PA" + strings.ToUpper(a.id[len(a.id)-6:]), "currency": "USD", "status": "ACTIVE",
		"cash": a.cash, "buying_power": a.cash.Mul(decimal.NewFromInt(2)),
	})
}

func (a *Account) getPositions(*http.Request) reply {
	positions := []map[string]any{}
	for symbol, quantity := range a.positions {
		if price := a.server.lastPrice(symbol); !quantity.IsZero() {
			positions = append(positions, map[string]any{
				"symbol": symbol, "side": "long", "qty": quantity, "qty_available": a.available(symbol),
				"cost_basis": quantity.Mul(price), "current_price": price, "market_value": quantity.Mul(price),
			})
		}
	}
	return ok(positions)
}

func (a *Account) getAsset(r *http.Request) reply {
	symbol := r.PathValue("symbol")
	if a.server.bars[symbol] == nil {
		return refuse(http.StatusNotFound, "asset not found")
	}
	return ok(map[string]any{"symbol": symbol, "status": "active", "tradable": !a.server.closeOnly[symbol], "fractionable": !a.server.whole[symbol]})
}
