package portfolio

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// reading is one way to understand a series.
type reading struct {
	currency *currency
	// unit turns a close into money of that currency.
	unit float64
	// mislabelled is true if the series is adjusted for the ledger's own splits though it says not, or the reverse.
	mislabelled bool
	// ledgerAdjusted is true if the ledger's trades are written in today's shares.
	ledgerAdjusted bool
	// remark says how it differs from the plain reading.
	remark string
}

// readings lists the ways to understand a series that the ledger's trades could tell apart, the likeliest first.
func (f *fitting) readings() []reading {
	in, series := f.in, f.series
	plain := reading{currency: in.currency, unit: cmp.Or(series.Unit, in.quoteUnit, 1)}
	if series.Currency != "" {
		plain.currency = f.currency(series.Currency)
	}
	var all []reading
	vary := func(remark string, change func(*reading)) {
		r := plain
		change(&r)
		r.remark = remark
		if f.rateOn(r.currency, in.currency, f.report.To).rate > 0 {
			all = append(all, r)
		}
	}
	if in.quoteUnit != 0 || len(in.positions) == 0 || series.Currency != "" {
		vary("", func(*reading) {})
	}
	if len(f.samples) == 0 {
		return all
	}
	if in.quoteUnit == 0 {
		vary("in "+in.currency.code, func(*reading) {})
	}
	if slices.ContainsFunc(f.splits, func(s *split) bool { return !s.onRecord }) {
		vary("with the ledger's splits counted once", func(r *reading) { r.mislabelled = true })
	}
	if len(f.splits) > 0 && !slices.ContainsFunc(f.splits, func(s *split) bool { return !s.onRecord || len(s.added) > 0 }) {
		vary("in today's shares", func(r *reading) { r.ledgerAdjusted = true })
	}
	// A ledger may give a bond's price for each unit of face value, which is near 1.
	isBond := in.multiplier.LessThan(one) || apart(toFloat(f.samples[0].price), 1) < 1.2
	if in.currency.code == pounds || isBond || in.currency.code == "ZAR" || in.currency.code == "ILS" {
		vary("in whole units of the currency, and not in hundredths such as pence", func(r *reading) { r.unit *= 100 })
		vary("in hundredths, as pence or per 100 of face value", func(r *reading) { r.unit /= 100 })
	}
	for _, c := range f.currencies {
		if series.Currency == "" && c != in.currency {
			vary("in "+c.code, func(r *reading) { r.currency, r.unit = c, 1 })
		}
	}
	return all
}

func (f *fitting) feedFor(r reading) (*feed, error) {
	series := f.series
	feed := &feed{library: f.query.Library, symbol: f.symbol, from: series.First, to: series.Last, scale: r.unit * toFloat(f.in.multiplier)}
	if r.currency != f.in.currency {
		feed.rate = func(day calendar.Date) float64 { return f.rateOn(r.currency, f.in.currency, day).rate }
	}
	var steps []step
	for _, s := range f.splits {
		switch {
		case r.ledgerAdjusted:
			steps = append(steps, step{s.date, 1 / s.ratio()})
		case !s.onRecord && s.date <= series.Last && (s.date <= series.SplitsThrough) != r.mislabelled:
			steps = append(steps, step{s.date, s.ratio()})
		}
	}
	feed.steps = accumulate(steps)
	if !series.TotalReturn {
		return feed, nil
	}
	dividends, err := f.dividendSteps(feed)
	feed.steps = accumulate(append(steps, dividends...))
	return feed, err
}

// dividendSteps takes the dividends out of a total-return series again, from the last to the first.
func (f *fitting) dividendSteps(feed *feed) (steps []step, err error) {
	payouts := f.payouts(feed)
	if len(payouts) == 0 {
		return nil, nil
	}
	h := &f.history
	if h.days == nil {
		if h.days, h.closes, err = f.query.Library.Closes(f.symbol, payouts[0].Date-1, payouts[len(payouts)-1].Date); err != nil {
			return nil, err
		}
	}
	later := 1.0
	for _, payout := range slices.Backward(payouts) {
		eve, _ := slices.BinarySearch(h.days, payout.Date)
		if eve == 0 {
			continue
		}
		price := []float64{h.closes[eve-1]}
		feed.convert(h.days[eve-1:eve], price)
		factor := 1 + payout.Amount/(price[0]*later)
		steps, later = append(steps, step{payout.Date, factor}), later*factor
	}
	return steps, nil
}

// payouts returns the dividends within the series for one unit of the instrument: those on record, or else the ledger's.
func (f *fitting) payouts(feed *feed) (payouts []Payout) {
	for _, payout := range f.series.Dividends {
		payout.Amount *= feed.scale
		if feed.rate != nil {
			payout.Amount *= feed.rate(payout.Date)
		}
		payouts = append(payouts, payout)
	}
	for i := 0; i < len(f.in.positions) && len(f.series.Dividends) == 0; i++ {
		payouts = f.addLedgerPayouts(payouts, f.in.positions[i])
	}
	payouts = slices.DeleteFunc(payouts, func(p Payout) bool { return p.Date < f.events[0].date || p.Date > f.series.Last })
	slices.SortFunc(payouts, func(a, b Payout) int { return cmp.Compare(a.Date, b.Date) })
	return payouts
}

// addLedgerPayouts adds a position's dividends, but for those that another account has shown.
func (f *fitting) addLedgerPayouts(payouts []Payout, p *position) []Payout {
	others := payouts
	p.walk(f.splits, p.openingShares(f.splits), func(e *event, held num) {
		isKnown := func(other Payout) bool { return daysApart(other.Date, e.date) <= postingDays }
		if e.kind == Dividend && held.IsPos() && e.amount.IsPos() && !slices.ContainsFunc(others, isKnown) {
			gross := e.amount.Add(e.money(toNum(e.Tax).Add(toNum(e.Fee))))
			payouts = append(payouts, Payout{e.date, toFloat(gross) / toFloat(held) * f.rateOn(e.cashBalance.currency, f.in.currency, e.date).rate})
		}
	}, nil)
	return payouts
}
