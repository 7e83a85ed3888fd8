// Package sourcetest has a stand-in on loopback for Tiingo, EODHD and the ECB,
// and the suite that every source must pass.
package sourcetest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/calendar"
)

// Key is the one that the stand-in accepts.
const Key = "0123456789abcdef-stand-in"

// Server answers as each vendor does, under that vendor's paths.
type Server struct {
	testenv.Interception
	URL string

	mu       sync.Mutex
	now      func() time.Time
	listings map[string]*Listing
	requests []Request
	paid     bool
}

// Listing is a security on one exchange, such as AAPL.US or VOD.LSE, or a rate, such as EURUSD.
type Listing struct {
	Name, ISIN, Currency string
	Closes               map[calendar.Date]float64
	// Dividends are in whole units of the currency, also for a listing in pence. Splits are new shares for one.
	Dividends, Splits map[calendar.Date]float64
}

// Request is one that a vendor got, without its key.
type Request struct {
	Vendor, Path, From string
	At                 time.Time
	// OverLimit says that the vendor refused it for its free plan's limit.
	OverLimit bool
}

// New starts a stand-in on a clock, until the test ends. It has SPY.US, with no prices.
func New(t testing.TB, now func() time.Time) *Server {
	s := &Server{now: now, listings: map[string]*Listing{}}
	s.Edit("SPY.US", func(*Listing) {})
	mux := http.NewServeMux()
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET /tiingo/daily/{code}": s.tiingo(tiingoAbout), "GET /tiingo/daily/{code}/prices": s.tiingo(s.tiingoPrices),
		"GET /api/internal-user": s.eodhd(eodhdUser), "GET /api/search/{query}": s.eodhd(s.eodhdSearch),
		"GET /api/{kind}/{code}": s.eodhd(s.eodhdSeries), "GET /stats/eurofxref/{file}": s.ecb,
	} {
		mux.HandleFunc(pattern, handle)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := func(w http.ResponseWriter) {
			s.mu.Lock()
			defer s.mu.Unlock()
			mux.ServeHTTP(w, r)
		}
		s.Answer(w, r, serve)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Upgrade lifts the limits of the free plans.
func (s *Server) Upgrade() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paid = true
}

// Edit changes a listing, which it makes in dollars if need be.
func (s *Server) Edit(code string, edit func(*Listing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listings[code] == nil {
		type byDay = map[calendar.Date]float64
		s.listings[code] = &Listing{Name: code, Currency: "USD", Closes: byDay{}, Dividends: byDay{}, Splits: byDay{}}
	}
	edit(s.listings[code])
}

// Rename moves a listing to another code.
func (s *Server) Rename(from, to string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listings[to] = s.listings[from]
	delete(s.listings, from)
}

// SetPrice gives a listing one close for every trading day from one to another.
func (s *Server) SetPrice(code string, from, to calendar.Date, price float64) {
	s.Edit(code, func(l *Listing) {
		for _, day := range calendar.Sessions(from, to) {
			l.Closes[day] = price
		}
	})
}

// Requests returns those from a time on, in order.
func (s *Server) Requests(since time.Time) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return r.At.Before(since) })
}

// count records a request, and reports whether it is within the most that a period of the clock may hold.
func (s *Server) count(vendor string, r *http.Request, from string, most int, period time.Duration) bool {
	now, used := s.now(), 0
	for i := len(s.requests) - 1; !s.paid && i >= 0 && !s.requests[i].At.Before(now.Truncate(period)); i-- {
		if s.requests[i].Vendor == vendor {
			used++
		}
	}
	s.requests = append(s.requests, Request{vendor, r.URL.Path, from, now, used >= most})
	return used < most
}

// days returns those of a listing's closes that are in a range and have come.
func (s *Server) days(l *Listing, fromText, toText string) []calendar.Date {
	from, _ := calendar.ParseDate(fromText)
	to, err := calendar.ParseDate(toText)
	if today := calendar.LastClosed(s.now()); err != nil || to > today {
		to = today
	}
	days := slices.DeleteFunc(slices.Collect(maps.Keys(l.Closes)), func(day calendar.Date) bool { return day < from || day > to })
	slices.Sort(days)
	return days
}

// adjusted returns a day's close less the later splits and dividends.
func (l *Listing) adjusted(day calendar.Date) float64 {
	price := l.Closes[day]
	for exDate, ratio := range l.Splits {
		if exDate > day {
			price /= ratio
		}
	}
	for exDate, amount := range l.Dividends {
		if before := l.Closes[calendar.Previous(exDate)]; exDate > day && before > 0 {
			price *= 1 - amount/before
		}
	}
	return price
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func isRate(code string) bool { return !strings.Contains(code, ".") }
