package feeds

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const (
	brokerKey = source.BrokerKey
	// outageAfter is how many failures in a row show that the source is down, and not one symbol.
	outageAfter = 3
	// checkKeyEvery is how many listings in a row may be refused before the key is checked again.
	checkKeyEvery = 3
	retryDelay    = time.Hour
)

// feed is a source as one owner has it.
type feed struct {
	source.Description
	vendor source.Source
	on     bool
	state  feedState

	// The rest lasts for one sync. client is nil if the source takes no part in it.
	client source.Client
	budget budget
	// stopped is why the source is asked nothing more.
	stopped  *problem
	failures int
	// refusals counts the listings in a row that the source has refused.
	refusals int
	asked    bool
	// waiting counts the symbols that a limit has kept back.
	waiting int
}

// feedState is what is stored of a source that is on.
type feedState struct {
	Paid    bool     `json:"paid,omitempty"`
	Problem *problem `json:"problem,omitempty"`
}

type feedList []*feed

func (s *Service) loadFeeds(tx *store.Tx, ownerID string) (feeds feedList, err error) {
	for _, vendor := range s.Sources {
		feeds = append(feeds, &feed{Description: vendor.Describe(), vendor: vendor})
	}
	return feeds, tx.Each(func(row store.Row) error {
		var name string
		var state feedState
		err := row.Scan(&name, store.JSON(&state))
		if f := feeds.named(name); f != nil {
			f.on, f.state = true, state
		}
		return err
	}, `SELECT name, state FROM price_sources WHERE owner_id = $1`, ownerID)
}

func (l feedList) named(name string) *feed {
	if i := slices.IndexFunc(l, func(f *feed) bool { return f.Name == name }); i >= 0 {
		return l[i]
	}
	return nil
}

// binding ties a sealed key to its source and its host.
func (f *feed) binding() string { return "source " + f.Name + " " + f.Host }

func (f *feed) limits() []source.Limit {
	if f.state.Paid {
		return nil
	}
	return f.FreeLimits
}

func (f *feed) takesPart() bool { return f.client != nil || f.stopped != nil }

// dealsIn reports whether the source may have an instrument, without asking it.
func (f *feed) dealsIn(instrument source.Instrument) bool {
	switch {
	case instrument.Rate:
		return f.Can(source.ExchangeRates)
	case instrument.Symbol == instrument.ISIN:
		return f.Can(source.ISINSearch)
	case instrument.Currency == "" || instrument.Currency == "USD":
		return f.Can(source.USListings) || f.Can(source.WorldListings)
	}
	return f.Can(source.WorldListings)
}

// settleRefusal finds out whether a 403 was for the key or for one listing, by a request that any good key may make.
// It checks only at every few refusals in a row, to spare the plan. Any other error is returned as it is.
func (f *feed) settleRefusal(ctx context.Context, err error, listing string) error {
	if refused, _ := errors.AsType[source.KeyRefused](err); !refused.Doubtful {
		return err
	}
	if f.refusals%checkKeyEvery == 0 {
		err := f.client.Check(ctx)
		if limited, _ := errors.AsType[source.Limited](err); err != nil && !limited.OnlyNew {
			return err
		}
	}
	f.refusals++
	return ops.Errorf(ops.NotFound, "%s accepts the key but refuses %s, which its plan may not include", f.Title, listing)
}

// classify turns the failure of a request into a symbol's problem, and stops the source if it is the source's.
// Any other error, such as the database's, is returned as it is.
func (f *feed) classify(err error, now time.Time) error {
	f.asked = true
	limited, isLimit := errors.AsType[source.Limited](err)
	_, isRefused := errors.AsType[source.KeyRefused](err)
	switch code := ops.CodeOf(err); {
	case err == nil:
		f.failures, f.refusals = 0, 0
		return nil
	case isLimit:
		reached := &problem{Reason: api.StaleLimit, Text: "the limit of requests to " + f.Title + " is reached", At: now.Add(limited.Wait)}
		if limited.OnlyNew {
			reached.Text = "the limit of different symbols at " + f.Title + " is reached"
			return reached
		}
		reached.cause = ops.Errorf(ops.Unavailable, "%s", reached.Text)
		f.stopped = reached
		return f.keptBack(now)
	case isRefused:
		f.stopped = problemOf(api.StaleKeyRefused, err, nextReady(f.Description, now))
		return f.stopped
	case code == ops.NotFound:
		f.failures = 0
		return problemOf(api.StaleUnknown, err, time.Time{})
	case code == ops.Unavailable:
		failed := problemOf(api.StaleUnavailable, err, now.Add(retryDelay))
		f.failures++
		if f.failures >= outageAfter {
			f.stopped = failed
		}
		return failed
	}
	return err
}

// keptBack is the problem of one more symbol that a stopped source does not get to.
func (f *feed) keptBack(now time.Time) *problem {
	waits := *f.stopped
	if waits.Reason == api.StaleLimit {
		waits.At = latest(waits.At, f.budget.freeAt(f.waiting, now))
		f.waiting++
	}
	return &waits
}

// readyThrough returns the last day whose bars a source should have by now.
func readyThrough(d source.Description, now time.Time) calendar.Date {
	if !d.Can(source.WorldListings) && !d.Can(source.ExchangeRates) {
		return calendar.LastClosed(now.Add(-d.Delay))
	}
	// Other markets open on New York's holidays, and close before it does.
	const lateCloseUTC = 21 * time.Hour
	day := calendar.UTCDateOf(now.Add(-d.Delay - lateCloseUTC))
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = day.AddDays(-1)
	}
	return day
}

// nextReady returns when a source should have another day's bars.
func nextReady(d source.Description, now time.Time) time.Time {
	const step = 10 * time.Minute
	at := now.Truncate(step)
	for readyThrough(d, at) <= readyThrough(d, now) {
		at = at.Add(step)
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
