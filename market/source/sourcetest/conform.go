package sourcetest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// The history that a [Vendor] must have: a close of 100 from First, and of 50 from
// SplitOn to Last. If it has actions, they are a 2-for-1 split then, and 0.25 paid on DividendOn.
var (
	First      = calendar.NewDate(2026, 1, 5)
	DividendOn = calendar.NewDate(2026, 1, 15)
	SplitOn    = calendar.NewDate(2026, 2, 2)
	Last       = calendar.NewDate(2026, 2, 26)
)

// Now is the evening of [Last].
func Now() time.Time { return calendar.Close(Last).Add(4 * time.Hour) }

// Vendor is a source with its stand-in.
type Vendor struct {
	Source source.Source
	// Key opens it, and must show in no error.
	Key ops.Secret
	// Has is the instrument with the history, and Lacks the code of a listing that does not exist.
	Has       source.Instrument
	Lacks     string
	Intercept func(testenv.Interceptor)
}

// Conform checks what [source.Client] promises.
func Conform(t *testing.T, v Vendor) {
	t.Run("history", v.hasTheHistory)
	t.Run("faults", v.failsCleanly)
	t.Run("budget", v.asksBeforeEachRequest)
}

func (v Vendor) connect(t *testing.T, spend func(string) error) (source.Client, source.Query) {
	client, err := v.Source.Connect(t.Context(), source.Access{Key: v.Key, Now: Now(), Spend: spend})
	testenv.Must(t, err)
	listings, err := client.Search(t.Context(), v.Has)
	if err != nil || len(listings) == 0 || listings[0].Currency == "" {
		t.Fatalf("found %v, %v", listings, err)
	}
	return client, source.Query{Listing: listings[0], From: First, To: Last, ActionsFrom: First}
}

func free(string) error { return nil }

func (v Vendor) hasTheHistory(t *testing.T) {
	client, q := v.connect(t, free)
	testenv.Must(t, client.Check(t.Context()))
	q.To = calendar.Previous(Last)
	history, err := client.History(t.Context(), q)
	testenv.Must(t, err)
	var days []calendar.Date
	for _, bar := range history.Bars {
		days = append(days, bar.Date())
		if want := map[bool]float64{true: 100, false: 50}[bar.Date() < SplitOn]; bar.Close != want {
			t.Errorf("the close of %s is %v, and traded at %v", bar.Date(), bar.Close, want)
		}
	}
	slices.Sort(days)
	if !slices.Equal(days, calendar.Sessions(q.From, q.To)) {
		t.Errorf("the days are %v", days)
	}
	parsed, err := market.FromBars(history.Bars, history.Actions, v.Source.Describe().Name, market.Raw)
	testenv.Must(t, err)
	if a := parsed.Actions; v.Source.Describe().Can(source.Splits) {
		if len(a) != 2 || fmt.Sprint(a[0].ExDate, a[0].Amount, a[1].ExDate, a[1].NewShares.Div(a[1].OldShares)) != fmt.Sprint(DividendOn, 0.25, SplitOn, 2) {
			t.Errorf("the actions are %+v", a)
		}
	}

	early := source.Query{Listing: q.Listing, From: First.AddDays(-20), To: First.AddDays(-3)}
	if history, err := client.History(t.Context(), early); err != nil || len(history.Bars) > 0 {
		t.Errorf("before its first day: %+v, %v", history, err)
	}
	q.Listing.Code = v.Lacks
	if history, err := client.History(t.Context(), q); len(history.Bars) > 0 || err != nil && ops.CodeOf(err) != ops.NotFound {
		t.Errorf("an unknown listing: %+v, %v", history, err)
	}
}

func (v Vendor) failsCleanly(t *testing.T) {
	defer v.Intercept(nil)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	answer := func(status int, body string) testenv.Interceptor {
		return func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, body)
		}
	}
	page := "<html><body>Sorry, " + v.Key.Reveal() + "</body></html>"
	for name, fault := range map[string]testenv.Interceptor{
		"an error page": answer(http.StatusBadGateway, page), "a portal's page": answer(http.StatusOK, page),
		"no body": answer(http.StatusOK, ""), "a redirect": answer(http.StatusFound, ""),
		"a limit": answer(http.StatusTooManyRequests, page), "a refused key": answer(http.StatusUnauthorized, page),
		"a refused listing or key": answer(http.StatusForbidden, page),
		"half a reply": func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
			whole := httptest.NewRecorder()
			serve(whole)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		},
		"a lost connection": func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) },
		"silence":           func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) { <-r.Context().Done() },
	} {
		v.Intercept(nil)
		client, q := v.connect(t, free)
		v.Intercept(fault)
		patience := time.Minute
		if name == "silence" {
			patience = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		_, err := client.History(ctx, q)
		cancel()

		right := ops.CodeOf(err) == ops.Unavailable
		if name == "a limit" {
			_, right = errors.AsType[source.Limited](err)
		} else if strings.HasPrefix(name, "a refused") && v.Source.Describe().Key != source.NoKey {
			refused, isRefusal := errors.AsType[source.KeyRefused](err)
			right = isRefusal && refused.Doubtful == (name != "a refused key")
		}
		text := fmt.Sprintf("%v %+v", err, err)
		if !right || v.Key != "" && strings.Contains(text, v.Key.Reveal()) || strings.Contains(text, "http://") || followed.Load() {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func (v Vendor) asksBeforeEachRequest(t *testing.T) {
	defer v.Intercept(nil)
	var refusal error
	client, q := v.connect(t, func(string) error { return refusal })
	refusal = source.Limited{Title: "the stand-in", Wait: time.Hour}
	v.Intercept(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { t.Error("a request was sent") })
	if _, err := client.History(t.Context(), q); !errors.Is(err, refusal) || !errors.Is(client.Check(t.Context()), refusal) {
		t.Error(err)
	}
}

// WithHistory returns a stand-in whose listing has the history that [Conform] expects.
func WithHistory(t testing.TB, code string) *Server {
	s := New(t, Now)
	s.Upgrade()
	s.SetPrice(code, First, Last, 100)
	s.SetPrice(code, SplitOn, Last, 50)
	s.Edit(code, func(l *Listing) { l.Dividends[DividendOn], l.Splits[SplitOn] = 0.25, 2 })
	return s
}
