package feeds

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const (
	// overlapDays is how much is fetched again, which proves that the two parts match.
	overlapDays = 14
	// actionsEveryDays is how often a source that counts its requests is asked for late actions.
	actionsEveryDays = 28
	// lateBarDelay is until the next morning, by when a fund has its price.
	lateBarDelay = 12 * time.Hour
)

// fetched is one listing's history, on its way into the library.
type fetched struct {
	source.History
	feed  *feed
	query source.Query
	// replace says that it takes the place of the stored series.
	replace  bool
	warnings []string
}

// fetch brings one symbol up to date. What keeps it from that is a *problem.
func (r *run) fetch(t *task) (api.Imported, error) {
	if t.state.Chosen != nil {
		return r.fetchChosen(t)
	}
	if !t.isFed() || t.state.Replace {
		return r.findListing(t)
	}
	imported, err := r.extend(t)
	failed, _ := errors.AsType[*problem](err)
	switch {
	case errors.Is(err, errMismatch):
		return r.refetch(t)
	case failed != nil && failed.Reason == api.StaleUnknown && t.ISIN != "":
		return r.findListing(t) // its ticker may have changed
	}
	return imported, err
}

var errMismatch = errors.New("the new bars do not match the stored ones")

// extend asks for the new bars, and for as many older ones as may have changed.
func (r *run) extend(t *task) (api.Imported, error) {
	f := r.feeds.named(t.state.Source)
	q := source.Query{Listing: t.state.Listing, From: t.last().AddDays(-overlapDays), To: readyThrough(f.Description, r.now)}
	q.From = min(q.From, q.To, cmp.Or(t.jumpFrom, q.From))
	if t.lacksEarlierDays(f) {
		q.From = min(q.From, t.firstDay(f))
	}
	routine := t.jumpFrom.IsZero() && !t.lacksEarlierDays(f) && t.state.ActionsThrough.AddDays(actionsEveryDays) > q.To
	if !routine || f.Key == brokerKey {
		q.ActionsFrom = min(q.From, q.To.AddDays(-lateDays))
	}
	err := r.stage.Read(func(tx *store.Tx) error {
		known, err := market.Actions(tx, r.ownerID, t.Symbol, q.From, 0)
		for _, action := range known {
			q.Known = append(q.Known, action.ExDate)
		}
		return err
	})
	if err != nil {
		return api.Imported{}, err
	}
	got, err := r.ask(f, q)
	if err != nil {
		return api.Imported{}, err
	}
	// Bars that share no day with the series could leave a hole, or be another security's.
	if len(got.Bars) == 0 || got.Bars[0].Date() > t.last() && t.last() <= q.To {
		return api.Imported{}, r.incomplete(f, q)
	}
	return r.store(t, got)
}

func (r *run) incomplete(f *feed, q source.Query) error {
	return f.classify(ops.Errorf(ops.Unavailable, "the answer from %s for %s lacks days that it had before", f.Title, q.Listing.Code), r.now)
}

// refetch replaces a series that its vendor has revised.
func (r *run) refetch(t *task) (api.Imported, error) {
	f := r.feeds.named(t.state.Source)
	got, err := r.askWhole(t, f, t.state.Listing)
	if err != nil {
		return api.Imported{}, err
	}
	stored, err := r.storedBars(t)
	if err != nil {
		return api.Imported{}, err
	}
	if !covers(got.Bars, stored) {
		return api.Imported{}, r.incomplete(f, got.query)
	}
	if !continues(got.Bars, stored) && fitOf(t.Trades, got.Bars) != fits {
		why := fmt.Sprintf("%s now has quite other prices for %s, which may be another security's", f.Title, t.state.Listing.Code)
		return api.Imported{}, unsure(t, why, []candidate{{f.Name, t.state.Listing}})
	}
	got.warnings = []string{fmt.Sprintf("%s has revised %s, so its whole history was fetched again", f.Title, t.Symbol)}
	return r.replaceWith(t, got, stored)
}

func (r *run) storedBars(t *task) ([]market.Bar, error) {
	if !t.isFed() {
		return nil, nil
	}
	return ops.Get(r.stage, func(tx *store.Tx) ([]market.Bar, error) { return market.Bars(tx, t.series, 0, 0) })
}

// replaceWith keeps the bars that were fetched before a plan's history now begins, if the two meet at the same close.
func (r *run) replaceWith(t *task, got *fetched, stored []market.Bar) (api.Imported, error) {
	begins := got.Bars[0].Date()
	meet, found := barOf(stored, begins)
	switch first := calendar.UTCDateOf(t.series.First); {
	case found && t.state.Source == got.feed.Name && near(stored[meet].Close, got.Bars[0].Close, 0.001):
		got.Bars = slices.Concat(stored[:meet], got.Bars)
	case t.series.Bars > 0 && first.AddDays(overlapDays) < begins:
		got.warnings = append(got.warnings, fmt.Sprintf("the prices from %s begin on %s, and those that they replace began on %s", got.feed.Title, begins, first))
	case t.From > 0 && t.From.AddDays(overlapDays) < begins:
		got.warnings = append(got.warnings, fmt.Sprintf("the prices from %s begin on %s, and are needed from %s", got.feed.Title, begins, t.From))
	}
	got.replace = true
	return r.store(t, got)
}

// askWhole asks for all the days that are needed or stored. The history that it returns has bars.
func (r *run) askWhole(t *task, f *feed, listing source.Listing) (*fetched, error) {
	q := source.Query{Listing: listing, From: t.firstDay(f), To: readyThrough(f.Description, r.now)}
	if t.series.Bars > 0 {
		q.From = min(q.From, calendar.UTCDateOf(t.series.First))
	}
	q.From = min(q.From, q.To.AddDays(-overlapDays))
	q.ActionsFrom = q.From
	got, err := r.ask(f, q)
	if err == nil && len(got.Bars) == 0 {
		return nil, f.classify(f.Unknown(listing.Code), r.now)
	}
	return got, err
}

// ask returns a history with its bars in order.
func (r *run) ask(f *feed, q source.Query) (*fetched, error) {
	if f.stopped != nil {
		return nil, f.keptBack(r.now)
	}
	history, err := f.client.History(r.stage.Context(), q)
	err = f.settleRefusal(r.stage.Context(), err, q.Listing.Code)
	if err := f.classify(err, r.now); err != nil {
		return nil, err
	}
	history.Bars = slices.DeleteFunc(history.Bars, func(bar market.Bar) bool { return bar.Close == 0 })
	slices.SortFunc(history.Bars, func(a, b market.Bar) int { return cmp.Compare(a.Unix, b.Unix) })
	return &fetched{History: history, feed: f, query: q}, nil
}
