package api

import (
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// CalendarSpan is an exchange and the days to look at.
type CalendarSpan struct {
	Exchange string        `json:"exchange,omitempty" enum:"XNYS"`
	From     calendar.Date `json:"from"`
	To       calendar.Date `json:"to" doc:"Included."`
}

// CalendarDays is an exchange's schedule over a span.
type CalendarDays struct {
	Sessions        int                      `json:"sessions"`
	ClosedWeekdays  []calendar.Date          `json:"closed_weekdays"`
	EarlyCloses     map[calendar.Date]string `json:"early_closes" doc:"The closing time in New York, by date."`
	PreviousSession calendar.Date            `json:"previous_session" doc:"The last before the span."`
	NextSession     calendar.Date            `json:"next_session" doc:"The first after the span."`
	Caveats
}

// CalendarSessions counts trading days.
var CalendarSessions = &ops.Op[CalendarSpan, CalendarDays]{
	Name: "calendar_sessions", Pack: PackCalendar, Effect: ops.Compute,
	Description: "Use to count NYSE trading days between two dates, or to find holidays, early closes and the next session.",
}
