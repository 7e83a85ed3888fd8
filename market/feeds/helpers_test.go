package feeds_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market/schedule"
	"github.com/pfin/pfin/market/source/sourcetest"
	"github.com/pfin/pfin/quant/calendar"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var monday = calendar.NewDate(2026, 1, 5)

// night is late enough for every source to have a day's bars.
func night(day calendar.Date) time.Time { return calendar.Close(day).Add(5 * time.Hour) }

// world is an owner, the service and the vendors' stand-in.
type world struct {
	*st.Trader
	rig     *st.Rig
	vendors *sourcetest.Server
}

func withVendors(target **sourcetest.Server) st.Option {
	return func(r *st.Rig) {
		r.Clock.Set(night(monday))
		*target = sourcetest.New(r.T, r.Clock.Now)
		r.Options.SourceHost = (*target).URL
	}
}

func newWorld(t testing.TB) world {
	var vendors *sourcetest.Server
	r := st.Start(t, withVendors(&vendors))
	return world{r.NewTrader(), r, vendors}
}

func (w world) add(names ...string) {
	for _, name := range names {
		in := api.NewSource{SourceChoice: api.SourceChoice{Name: name}, Key: sourcetest.Key}
		if name == "ecb" || name == "alpaca" {
			in.Key = ""
		}
		st.Call(w.T, w.Person(), api.AddPriceSource, in)
	}
}

// work does what the service's queue would do now, with nobody signed in.
func (w world) work() {
	due, err := store.Get(w.T.Context(), w.rig.DB, schedule.Due)
	testenv.Must(w.T, err)
	for _, call := range due {
		testenv.Must(w.T, schedule.Runner{DB: w.rig.DB, Gate: w.rig.Gate}.Make(w.T.Context(), call))
	}
}

// workAt is [world.work] at a later time, after which the owner looks in.
func (w world) workAt(at time.Time) {
	w.Clock.Set(at)
	w.work()
	w.Client = w.Session()
}

func (w world) hold(rows ...string) {
	text := "date,type,symbol,quantity,price,currency,isin\n" + strings.Join(rows, "\n")
	st.Call(w.T, w.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: text})
}

func (w world) sync(symbols ...api.Symbol) api.Synced {
	return st.Call(w.T, w.Client, api.SyncPrices, api.PriceSync{Symbols: symbols})
}

// wantLibrary compares each series' symbol, source, currency and days, and then each reason for being behind.
func (w world) wantLibrary(want string) api.SeriesList {
	w.T.Helper()
	list := st.Call(w.T, w.Client, api.ListPrices, api.None{})
	var got []string
	for _, s := range list.Series {
		got = append(got, fmt.Sprint(s.Symbol, " ", s.Source, " ", s.Currency, " ", s.First, " ", s.Last))
	}
	for _, s := range list.Stale {
		got = append(got, fmt.Sprint(s.Symbol, " is ", s.Reason))
	}
	if text := strings.Join(got, "; "); text != want {
		w.T.Errorf("\n got %s\nwant %s\n%+v", text, want, list.Stale)
	}
	return list
}

// wantRequests compares the paths and first days that were asked for at this moment.
func (w world) wantRequests(want string) {
	w.T.Helper()
	var got []string
	for _, r := range w.vendors.Requests(w.Clock.Now().Add(-10 * time.Minute)) {
		got = append(got, strings.TrimSpace(r.Path+" "+r.From))
	}
	if text := strings.Join(got, "; "); text != want {
		w.T.Errorf("\n got %s\nwant %s", text, want)
	}
}
