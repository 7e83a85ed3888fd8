package calendar

import "time"

const (
	standardLag = 5 * time.Hour
	daylightLag = 4 * time.Hour
)

// DateOf returns the date in New York at a moment.
func DateOf(t time.Time) Date { return UTCDateOf(t.Add(-lagBehindUTC(t))) }

// inNewYork returns the moment, in UTC, when New York's clocks show a daytime hour of d.
func inNewYork(d Date, clock time.Duration) time.Time {
	shown := d.Time().Add(clock)
	return shown.Add(lagBehindUTC(shown.Add(standardLag)))
}

// lagBehindUTC follows the daylight saving rules of the United States since 1987.
func lagBehindUTC(t time.Time) time.Duration {
	year := t.UTC().Year()
	spring, autumn := nthWeekday(year, time.March, 2, time.Sunday), nthWeekday(year, time.November, 1, time.Sunday)
	if year < 2007 {
		spring, autumn = nthWeekday(year, time.April, 1, time.Sunday), lastWeekday(year, time.October, time.Sunday)
	}
	const change = 2 * time.Hour
	if t.Before(spring.Time().Add(change+standardLag)) || !t.Before(autumn.Time().Add(change+daylightLag)) {
		return standardLag
	}
	return daylightLag
}
