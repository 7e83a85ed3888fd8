package portfolio

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// daily follows the value from close to close. It serves only returns and charts, so it works in whole cents
// held as floats, and touches just the holdings that changed or have a new close.
type daily struct {
	// changed are the instruments whose worth must be worked out again, and following those held that have a feed.
	changed, following []*instrument
	nextClose          calendar.Date
	// morning is the previous close's holdings at today's prices, and late the income that earlier days earned.
	morning, late float64
	// drained is the last day on which most of the capital was taken out.
	drained calendar.Date
}

type dailyWorth struct {
	units, cents       float64
	changed, following bool
}

// Day is a close on which something was entered or priced.
type Day struct {
	Date                   calendar.Date
	Value, PaidIn, PaidOut decimal.Decimal
	// These are in cents. in and out also move late income to the day that earned it.
	value, morning, in, out float64
	// paid is what really went out, less what came in.
	paid float64
	// overdrawn is true if more was borrowed than a broker would lend, which means that deposits are missing.
	overdrawn bool
}

// Cents is the value as a float, for drawing.
func (d Day) Cents() float64 { return d.value }

func inCents(amount num) float64 { return math.Round(toFloat(amount) * 100) }

// changed notes that an instrument's price or holdings are not what they were.
func (b *book) changed(in *instrument) {
	if b.daily != nil && !in.daily.changed {
		in.daily.changed = true
		b.daily.changed = append(b.daily.changed, in)
	}
}

func (in *instrument) setWorth(cents float64) {
	in.currency.invested += cents - in.daily.cents
	in.daily.cents = cents
}

// takeCloses revalues the holdings that have a close today.
func (b *book) takeCloses() {
	d := b.daily
	if d == nil || b.day < d.nextClose {
		return
	}
	d.nextClose = b.report.To
	following := d.following[:0]
	for _, in := range d.following {
		f := in.feed
		if f.days[f.next] == b.day {
			in.setWorth(math.Round(in.daily.units * f.prices[f.next] * 100))
			f.next++
		}
		in.daily.following = f.next < len(f.days) && in.daily.units != 0
		if in.daily.following {
			following = append(following, in)
			d.nextClose = min(d.nextClose, f.days[f.next])
		}
	}
	d.following = following
}

// nextPriced returns the next day with a close or an exchange rate.
func (b *book) nextPriced() calendar.Date {
	next := b.daily.nextClose
	for _, c := range b.currencies {
		if c == b.base || c.cash.IsZero() && c.invested == 0 {
			continue
		}
		for _, series := range c.rates {
			i, _ := slices.BinarySearchFunc(series, b.day+1, rateOnOrAfter)
			if i < len(series) {
				next = min(next, series[i].date)
			}
		}
	}
	return next
}

func (b *book) revalue(in *instrument) {
	var units, cost float64
	for _, p := range in.positions {
		if p.account.counted {
			units += toFloat(p.held.quantity)
			cost += toFloat(p.held.listed)
		}
	}
	in.daily.units = units
	if units != 0 {
		b.follow(in)
		b.refresh(in)
	}
	if in.source == "" {
		in.setWorth(math.Round(cost * 100))
	} else {
		in.setWorth(math.Round(units * toFloat(in.price) * 100))
	}
	in.daily.changed = false
}

// follow starts taking an instrument's closes, and loads them the first time.
func (b *book) follow(in *instrument) {
	f, d := in.feed, b.daily
	if f == nil || in.daily.following {
		return
	}
	if !f.loaded {
		days, prices, err := f.closes(b.day, b.report.To)
		b.fail(err)
		f.days, f.prices, f.loaded = days, prices, true
	}
	f.next, _ = slices.BinarySearch(f.days, b.day+1)
	if f.next < len(f.days) {
		in.daily.following = true
		d.following = append(d.following, in)
		d.nextClose = min(d.nextClose, f.days[f.next])
	}
}

// dailyValue returns the value of the whole and of its cash, in cents of the base currency.
func (b *book) dailyValue() (value, cash float64) {
	d := b.daily
	for i := 0; i < len(d.changed); i++ { // a spin-off's first price changes its parent
		b.revalue(d.changed[i])
	}
	d.changed = d.changed[:0]
	for _, c := range b.currencies {
		if own := inCents(c.cash); own != 0 || c.invested != 0 {
			rate := b.rateOn(c, b.base, b.day).rate
			value += math.Round((own + c.invested) * rate)
			cash += own * rate
		}
	}
	return value, cash
}

// noteMorning values the holdings before the day's trades. What openings and corporate actions paid in is not yet part of them.
func (b *book) noteMorning() {
	if d := b.daily; d != nil {
		value, _ := b.dailyValue()
		d.morning, d.late = value-inCents(b.paidIn)+inCents(b.paidOut), 0
	}
}

func (b *book) noteClose() {
	d := b.daily
	if d == nil {
		return
	}
	value, cash := b.dailyValue()
	day := Day{Date: b.day, Value: decimal.New(int64(value), -2), PaidIn: toDecimal(b.paidIn), PaidOut: toDecimal(b.paidOut)}
	if math.Abs(value) > 1e18 && !math.IsInf(value, 0) {
		day.Value = decimal.NewFromFloat(value).Shift(-2)
	}
	day.value, day.morning, day.in, day.out = value, d.morning, inCents(b.paidIn), inCents(b.paidOut)-d.late
	day.paid = inCents(b.paidOut) - day.in
	day.overdrawn = cash < 0 && -cash > 1.5*value
	if inCents(b.paidOut) > value {
		d.drained = b.day
	} else if day.in > d.morning {
		d.drained = 0
	}
	b.report.Days = append(b.report.Days, day)
}

// How long after a sale its shares may still be paid a dividend, and after a withdrawal its cash interest.
const lateDividendDays, lateInterestDays = 120, 45

// creditEarner counts income that follows a sale in the return of the day of that sale, whose capital earned it.
func (b *book) creditEarner(e *event) {
	d := b.daily
	if d == nil || !e.cashBalance.account.counted {
		return
	}
	earned, limit := d.drained, calendar.Date(lateInterestDays)
	if p := e.position; p != nil && p.instrument != nil {
		earned, limit = p.soldOn, lateDividendDays
	}
	if earned.IsZero() || earned == b.day || b.day-earned > limit {
		return
	}
	amount := inCents(e.amount) * b.rateOn(e.cashBalance.currency, b.base, b.day).rate
	d.late += amount
	days := b.report.Days
	i, found := slices.BinarySearchFunc(days, earned, func(d Day, date calendar.Date) int { return cmp.Compare(d.Date, date) })
	if found {
		days[i].out += amount
	}
}
