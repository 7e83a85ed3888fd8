package calendar

import "time"

// IsSession reports whether the exchange trades on d.
func IsSession(d Date) bool {
	weekday := d.Weekday()
	return weekday != time.Saturday && weekday != time.Sunday && !isHoliday(d) && !closedUnscheduled(d)
}

// Next returns the first session after d.
func Next(d Date) Date { return seek(d+1, 1) }

// Previous returns the last session before d.
func Previous(d Date) Date { return seek(d-1, -1) }

func seek(d, step Date) Date {
	for !IsSession(d) {
		d += step
	}
	return d
}

// Sessions lists the sessions from one date to another, both included.
func Sessions(from, to Date) []Date {
	var sessions []Date
	for d := seek(from, 1); d <= to; d = Next(d) {
		sessions = append(sessions, d)
	}
	return sessions
}

// Open returns 09:30 in New York on d, in UTC. It does not ask whether d is a session.
func Open(d Date) time.Time { return inNewYork(d, 9*time.Hour+30*time.Minute) }

// Close returns 16:00 in New York on d, or 13:00 if it closes early, in UTC.
// It does not ask whether d is a session.
func Close(d Date) time.Time {
	if ClosesEarly(d) {
		return inNewYork(d, 13*time.Hour)
	}
	return inNewYork(d, 16*time.Hour)
}

// LastClosed returns the latest session whose close is not after now.
func LastClosed(now time.Time) Date {
	today := DateOf(now)
	if IsSession(today) && !Close(today).After(now) {
		return today
	}
	return Previous(today)
}

// NextOpen returns the first session whose open is after now.
func NextOpen(now time.Time) Date {
	today := DateOf(now)
	if IsSession(today) && Open(today).After(now) {
		return today
	}
	return Next(today)
}
