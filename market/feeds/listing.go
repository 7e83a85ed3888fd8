package feeds

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/market/source"
	"github.com/pfin/pfin/ops"
)

const (
	// mostTried is how many of a source's listings are fetched to compare them with the trades.
	mostTried = 2
	// mostChoices is how many the owner is shown.
	mostChoices = 8
)

// feedsFor returns the sources that may be asked for a symbol which has none, the best first.
func (r *run) feedsFor(t *task) (feeds feedList) {
	for _, f := range r.feeds {
		// A broker that is linked and not added learns only of what is traded, named or already fetched from it.
		allowed := f.on || t.Traded || t.named || t.state.Source == f.Name
		if f.takesPart() && allowed && f.dealsIn(t.Instrument) {
			feeds = append(feeds, f)
		}
	}
	beginsTooLate := func(f *feed) int {
		if t.From > 0 && t.From < f.Begins {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(feeds, func(a, b *feed) int { return beginsTooLate(a) - beginsTooLate(b) })
	return feeds
}

// search is what the sources have said of a symbol so far.
type search struct {
	choices []candidate
	// contradicted says that some listing's prices are not those of the trades.
	contradicted bool
	// unusable is the problem of a source that could not be asked, and unknown that of one which lacks the symbol.
	unusable, unknown *problem
}

// findListing finds a symbol's listing and stores its history, or else asks the owner.
func (r *run) findListing(t *task) (api.Imported, error) {
	hasRates := slices.ContainsFunc(r.feeds, func(f *feed) bool { return f.on && f.Can(source.ExchangeRates) })
	if hasRates && t.Currency == "" && looksLikeRate(t.Symbol) {
		t.Rate = true
	}
	stored, err := r.storedBars(t)
	if err != nil {
		return api.Imported{}, err
	}
	var s search
	for _, f := range r.feedsFor(t) {
		got, err := r.searchAt(f, t, stored, &s)
		failed, _ := errors.AsType[*problem](err)
		switch {
		case got != nil:
			return r.replaceWith(t, got, stored)
		case failed != nil && (failed.Reason == api.StaleKeyRefused || failed.Reason == api.StaleLocked):
			s.unusable = cmp.Or(s.unusable, failed)
		case err != nil: // a limit or an outage passes, and is no reason to settle on another source
			return api.Imported{}, err
		}
	}
	switch {
	case s.contradicted:
		return api.Imported{}, unsure(t, "the prices that were found for it do not fit the ledger's trades, or the stored prices", s.choices)
	case len(s.choices) > 0:
		return api.Imported{}, unsure(t, "it is not certain which listing it is", s.choices)
	case s.unusable != nil || s.unknown != nil:
		return api.Imported{}, cmp.Or(s.unusable, s.unknown)
	}
	advice := ops.Run("pfin data source list").To("see which could")
	return api.Imported{}, &problem{Reason: api.StaleNoSource, Text: "no source that is on has " + t.Symbol, Advice: &advice}
}

func looksLikeRate(symbol string) bool {
	return len(symbol) == len("EURUSD") && strings.HasPrefix(symbol, "EUR")
}

// searchAt returns the history of the listing at one source that is surely the symbol's, if there is one.
func (r *run) searchAt(f *feed, t *task, stored []market.Bar, s *search) (*fetched, error) {
	if f.stopped != nil {
		return nil, f.keptBack(r.now)
	}
	listings, err := f.client.Search(r.stage.Context(), t.Instrument)
	err = f.settleRefusal(r.stage.Context(), err, t.Symbol)
	if err != nil && ops.CodeOf(err) != ops.NotFound {
		return nil, f.classify(err, r.now)
	}
	wanted, _ := market.CurrencyAndUnit(t.Currency)
	var likely []source.Listing
	for _, listing := range listings {
		if currency, _ := market.CurrencyAndUnit(listing.Currency); wanted == "" || currency == wanted {
			likely = append(likely, listing)
		}
	}
	if len(likely) == 0 && f.Can(source.WorldListings) {
		s.unknown = cmp.Or(s.unknown, problemOf(api.StaleUnknown, f.Unknown(t.Symbol), r.now))
		s.offer(f, listings...)
	}
	for i, listing := range likely {
		sameISIN := t.ISIN != "" && listing.ISIN == t.ISIN
		// A ticker alone settles it only where there is no other, and no ISIN from abroad to doubt it.
		evident := sameISIN || len(likely) == 1 && (t.ISIN == "" || strings.HasPrefix(t.ISIN, "US"))
		if i >= mostTried || !evident && len(t.Trades) == 0 && stored == nil {
			s.offer(f, listing)
			continue
		}
		got, err := r.askWhole(t, f, listing)
		if failed, _ := errors.AsType[*problem](err); failed != nil && failed.Reason == api.StaleUnknown {
			s.unknown = cmp.Or(s.unknown, failed)
			continue
		} else if err != nil {
			return nil, err
		}
		fit := fitOf(t.Trades, got.Bars)
		if fit == untested && stored != nil && !t.state.Replace {
			fit = contradicts
			if continues(got.Bars, stored) {
				fit = fits
			}
		}
		if fit == fits || fit == untested && evident {
			return got, nil
		}
		s.contradicted = s.contradicted || fit == contradicts
		s.offer(f, listing)
	}
	return nil, nil
}

func (s *search) offer(f *feed, listings ...source.Listing) {
	for _, listing := range listings[:min(len(listings), mostChoices-len(s.choices))] {
		s.choices = append(s.choices, candidate{f.Name, listing})
	}
}

func unsure(t *task, why string, choices []candidate) *problem {
	advice := ops.Run("pfin data choose " + t.Symbol).To("settle it")
	return &problem{Reason: api.StaleUnsure, Text: why, Advice: &advice, Choices: choices}
}

// fetchChosen takes the owner's word for the listing.
func (r *run) fetchChosen(t *task) (api.Imported, error) {
	f := r.feeds.named(t.state.Chosen.Source)
	if f == nil || !f.takesPart() {
		return api.Imported{}, &problem{Reason: api.StaleNoSource, Text: "the source of the listing that was chosen is off"}
	}
	got, err := r.askWhole(t, f, t.state.Chosen.Listing)
	if err != nil {
		return api.Imported{}, err
	}
	stored, err := r.storedBars(t)
	if err != nil {
		return api.Imported{}, err
	}
	return r.replaceWith(t, got, stored)
}
