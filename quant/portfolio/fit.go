package portfolio

import (
	"fmt"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

const (
	// mostSamples bounds the ledger's prices that a series is checked against, and so the closes that are read.
	mostSamples = 5
	// unlike is the factor beyond which a trade is not in the shares or the unit of its day's closes.
	unlike = 1.3
	// biased is the factor beyond which trades that all lie to one side are in another currency, or before dividends.
	biased = 1.04
)

// sample is a price of the ledger, with the close of its day and the one before.
type sample struct {
	*event
	days   []calendar.Date
	closes []float64
}

// deviation returns the ledger's price over the nearest one between the two closes.
func (s sample) deviation(f *feed) float64 {
	closes := slices.Clone(s.closes)
	f.convert(s.days, closes)
	price, low, high := toFloat(s.price), slices.Min(closes), slices.Max(closes)
	if high > 2*low { // a split or a jump lies between them
		low, high = closes[len(closes)-1], closes[len(closes)-1]
	}
	return price / min(max(price, low), high)
}

// fitting is the attempt to tie a series to an instrument.
type fitting struct {
	*book
	in      *instrument
	symbol  string
	series  *Series
	splits  []*split
	samples []sample
	// history is all the closes from the ledger's start, once dividends have to be taken out of them.
	history struct {
		days   []calendar.Date
		closes []float64
	}
}

// fitPrices gives each instrument its splits, and the first series of its names that fits.
func (b *book) fitPrices() error {
	for _, in := range b.instruments {
		if err := b.ctx.Err(); err != nil {
			return err
		}
		for _, p := range in.positions {
			if !slices.IsSortedFunc(p.events, byDate) {
				arrange(p.events)
			}
		}
		splits, err := b.fitInstrument(in)
		if err != nil {
			return err
		}
		b.scheduleSplits(in, splits)
	}
	return b.addLibraryActions()
}

func (b *book) fitInstrument(in *instrument) ([]*split, error) {
	var refusals []string
	for _, symbol := range in.names() {
		if b.query.Library == nil {
			break
		}
		series, err := b.query.Library.Series(symbol)
		if err != nil {
			return nil, err
		}
		if series == nil {
			continue
		}
		f := &fitting{book: b, in: in, symbol: symbol, series: series}
		refusal, err := f.fit()
		if err != nil {
			return nil, err
		}
		if refusal == "" {
			b.schedule(in.feed.from, firstClose).link().instrument = in
			return f.splits, nil
		}
		refusals = append(refusals, fmt.Sprintf("The library's prices of %s are not used: %s.", symbol, refusal))
	}
	in.unused = append(in.unused, refusals...)
	return in.gatherSplits(nil, nil), nil
}

// fit gives the instrument its feed, or says why not.
func (f *fitting) fit() (refusal string, err error) {
	if f.series.Currency != "" {
		f.currency(f.series.Currency)
	}
	if err := f.readLibraryRates(); err != nil {
		return "", err
	}
	f.in.unmaskSplits(f.series.Splits)
	f.splits = f.in.gatherSplits(f.series.Splits, f.series.Jumps)
	if err := f.takeSamples(); err != nil {
		return "", err
	}
	var best *feed
	var chosen reading
	bestScore := -1
	for _, r := range f.readings() {
		feed, err := f.feedFor(r)
		if err != nil {
			return "", err
		}
		if score := f.score(feed); score > bestScore {
			best, chosen, bestScore = feed, r, score
		}
		if bestScore == 2*len(f.samples) {
			break
		}
	}
	if best == nil {
		return fmt.Sprintf("they are in %s, and there is no rate to %s", f.series.Currency, f.in.currency.code), nil
	}
	if refusal := f.judge(best); refusal != "" {
		return refusal, nil
	}
	if chosen.ledgerAdjusted {
		f.splits = nil
	}
	if chosen.remark != "" {
		f.in.remarks = append(f.in.remarks, fmt.Sprintf("To fit the ledger's trades, the library's prices of %s are taken %s.", f.symbol, chosen.remark))
	}
	best.series = f.series
	f.in.feed = best
	return "", nil
}

// takeSamples reads the closes around some of the ledger's prices, spread from the first to the last.
func (f *fitting) takeSamples() error {
	var priced []*event
	for _, p := range f.in.positions {
		for _, e := range between(p.events, f.series.First, f.series.Last) {
			if e.price.IsPos() && e.kind != Redemption && e.kind != Merger && e.kind != spent {
				priced = append(priced, e)
			}
		}
	}
	slices.SortStableFunc(priced, byDate)
	priced = slices.CompactFunc(priced, func(a, b *event) bool { return a.date == b.date })
	count := min(len(priced), mostSamples)
	for i := range count {
		e := priced[i*(len(priced)-1)/max(1, count-1)]
		days, closes, err := f.query.Library.Closes(f.symbol, e.date-1, e.date)
		if err != nil {
			return err
		}
		for len(days) > 0 && e.date-days[0] > StaleAfterDays {
			days, closes = days[1:], closes[1:]
		}
		if len(days) > 0 {
			f.samples = append(f.samples, sample{e, days, closes})
		}
	}
	return nil
}

// score gives 2 for each sample that is close, and 1 for each that is not unlike.
func (f *fitting) score(feed *feed) (score int) {
	for _, s := range f.samples {
		switch factor := apart(s.deviation(feed), 1); {
		case factor <= biased:
			score += 2
		case factor <= f.tolerance():
			score++
		}
	}
	return score
}

// tolerance is wider for options, whose price may double within a day.
func (f *fitting) tolerance() float64 {
	if f.in.Kind == KindOption {
		return 3
	}
	return unlike
}
