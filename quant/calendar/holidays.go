package calendar

import "time"

func isHoliday(d Date) bool {
	year, month, _ := d.Time().Date()
	switch month {
	case time.January:
		// A New Year's Day on a Saturday is not made up in December.
		return d == observed(year, month, 1) || year >= 1998 && d == nthWeekday(year, month, 3, time.Monday)
	case time.February:
		return d == nthWeekday(year, month, 3, time.Monday)
	case time.March, time.April:
		return d == easter(year).AddDays(-2)
	case time.May:
		return d == lastWeekday(year, month, time.Monday)
	case time.June:
		return year >= 2022 && d == observed(year, month, 19)
	case time.July:
		return d == observed(year, month, 4)
	case time.September:
		return d == nthWeekday(year, month, 1, time.Monday)
	case time.November:
		return d == thanksgiving(year)
	case time.December:
		return d == observed(year, month, 25)
	default:
		return false
	}
}

func closedUnscheduled(d Date) bool {
	switch digits(d) {
	case 2001_09_11, 2001_09_12, 2001_09_13, 2001_09_14, // the attacks of September 11
		2012_10_29, 2012_10_30, // Hurricane Sandy
		2004_06_11, 2007_01_02, 2018_12_05, 2025_01_09: // mourning for Reagan, Ford, Bush and Carter
		return true
	default:
		return false
	}
}

// ClosesEarly reports whether d is a session that ends at 13:00.
func ClosesEarly(d Date) bool {
	if !IsSession(d) {
		return false
	}
	year, month, day := d.Time().Date()
	switch {
	case month == time.July && year < 2013 && NewDate(year, month, 4).Weekday() == time.Thursday:
		return day == 5
	case month == time.July:
		return day == 3
	case month == time.December:
		return day == 24 || digits(d) == 2003_12_26
	default:
		return d == thanksgiving(year).AddDays(1)
	}
}

func digits(d Date) int {
	year, month, day := d.Time().Date()
	return year*10000 + int(month)*100 + day
}

// observed moves a holiday off the weekend, to the nearest weekday.
func observed(year int, month time.Month, day int) Date {
	switch d := NewDate(year, month, day); d.Weekday() {
	case time.Saturday:
		return d - 1
	case time.Sunday:
		return d + 1
	default:
		return d
	}
}

func thanksgiving(year int) Date { return nthWeekday(year, time.November, 4, time.Thursday) }

// easter is the first Sunday after the Gregorian paschal full moon.
func easter(year int) Date {
	golden, century := year%19, year/100
	moon := (19*golden + 15 + century - century/4 - (8*century+13)/25) % 30
	if moon == 29 || moon == 28 && golden > 10 {
		moon--
	}
	fullMoon := NewDate(year, time.March, 21+moon)
	return fullMoon.AddDays(7 - int(fullMoon.Weekday()))
}
