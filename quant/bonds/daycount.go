package bonds

import (
	"time"

	"github.com/pfin/pfin/quant/calendar"
)

// DayCount says how much of a coupon period has passed.
type DayCount string

// The day counts. In spreadsheets they are bases 0 to 4, in this order.
const (
	Thirty360US       DayCount = "30/360 US"
	ActualActualICMA  DayCount = "ACT/ACT ICMA"
	Actual360         DayCount = "ACT/360"
	Actual365Fixed    DayCount = "ACT/365F"
	Thirty360European DayCount = "30E/360"
)

// split returns the periods from the previous coupon to settlement, and from
// there to the next. Under ACT/360 and ACT/365F they need not add up to one.
func (c DayCount) split(previous, settle, next calendar.Date, frequency int) (gone, left float64, ok bool) {
	var period float64
	switch c {
	case Thirty360US, Thirty360European:
		gone = float64(c.days360(previous, settle)*frequency) / 360
		// A period that starts at the end of February can count past its length.
		return gone, max(1-gone, 0), true
	case ActualActualICMA:
		period = float64(next - previous)
	case Actual360:
		period = 360 / float64(frequency)
	case Actual365Fixed:
		period = 365 / float64(frequency)
	default:
		return 0, 0, false
	}
	return float64(settle-previous) / period, float64(next-settle) / period, true
}

func (c DayCount) days360(from, to calendar.Date) int {
	year1, month1, day1 := from.Time().Date()
	year2, month2, day2 := to.Time().Date()
	// This comes before February's rule, as in QuantLib 1.29: 28 February to 31 March is 31 days.
	if c == Thirty360European || day1 >= 30 {
		day1, day2 = min(day1, 30), min(day2, 30)
	}
	if c == Thirty360US && month1 == time.February && isMonthEnd(from) {
		day1 = 30
		if month2 == time.February && isMonthEnd(to) {
			day2 = 30
		}
	}
	return 360*(year2-year1) + 30*int(month2-month1) + day2 - day1
}

func isMonthEnd(d calendar.Date) bool { return d.AddDays(1).Time().Day() == 1 }

// monthsBefore counts back from a date. A month end stays a month end.
func monthsBefore(d calendar.Date, months int) calendar.Date {
	year, month, day := d.Time().Date()
	month -= time.Month(months)
	end := calendar.NewDate(year, month+1, 0)
	if isMonthEnd(d) {
		return end
	}
	return min(calendar.NewDate(year, month, day), end)
}
