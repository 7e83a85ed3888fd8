package calendar

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"
	"time"
	_ "time/tzdata" // the reference for New York's clock
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestYearsMatchTheReference(t *testing.T) {
	var reference struct {
		Cases []struct {
			Year, Sessions int
			Closed         []Date          `json:"closed_weekdays"`
			Early          map[Date]string `json:"early_closes"`
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/nyse_calendar.json")), &reference); err != nil || len(reference.Cases) == 0 {
		t.Fatal("no reference: ", err)
	}
	newYork := must(time.LoadLocation("America/New_York"))
	for _, want := range reference.Cases {
		first, last := NewDate(want.Year, 1, 1), NewDate(want.Year, 12, 31)
		var closed []Date
		early := map[Date]string{}
		for d := first; d <= last; d++ {
			if !IsSession(d) && d.Weekday() != time.Saturday && d.Weekday() != time.Sunday {
				closed = append(closed, d)
			}
			if clock := Close(d).In(newYork).Format("15:04"); clock != "16:00" {
				early[d] = clock
			}
		}
		if got := len(Sessions(first, last)); got != want.Sessions || !slices.Equal(closed, want.Closed) || !maps.Equal(early, want.Early) {
			t.Errorf("%d sessions, closed %v, early %v; want %+v", got, closed, early, want)
		}
	}
}

func TestDaysOutsideTheReference(t *testing.T) {
	for text, want := range map[string]bool{"2025-01-09": false, "2021-12-31": true, "2021-06-18": true, "2027-06-18": false, "2049-04-16": false} {
		if IsSession(must(ParseDate(text))) != want {
			t.Errorf("IsSession(%s) is not %v", text, want)
		}
	}
}

func TestClockMatchesTheZoneDatabase(t *testing.T) {
	newYork := must(time.LoadLocation("America/New_York"))
	for at := NewDate(1987, 1, 1).Time(); at.Year() < 2040; at = at.Add(time.Hour) {
		local := at.In(newYork)
		if d := DateOf(at); d != NewDate(local.Date()) || d.Weekday() != local.Weekday() {
			t.Fatalf("DateOf(%v) = %v", local, d)
		} else if local.Hour() == 9 && !Open(d).Equal(at.Add(30*time.Minute)) {
			t.Fatalf("Open(%v) = %v", d, Open(d))
		}
	}
}

func TestSessionsAroundAMoment(t *testing.T) {
	for _, c := range [][3]string{
		{"2024-07-03T13:29:59Z", "2024-07-02", "2024-07-03"},
		{"2024-07-03T13:30:00Z", "2024-07-02", "2024-07-05"},
		{"2024-07-03T16:59:59Z", "2024-07-02", "2024-07-05"},
		{"2024-07-03T17:00:00Z", "2024-07-03", "2024-07-05"},
		{"2024-07-06T02:00:00Z", "2024-07-05", "2024-07-08"},
	} {
		now := must(time.Parse(time.RFC3339, c[0]))
		if got := [3]string{c[0], LastClosed(now).String(), NextOpen(now).String()}; got != c {
			t.Errorf("got %v, want %v", got, c)
		}
	}
}

func TestDateText(t *testing.T) {
	const text = `["","1969-12-31","2024-02-29"]`
	var dates []Date
	if err := json.Unmarshal([]byte(text), &dates); err != nil || !dates[0].IsZero() || string(must(json.Marshal(dates))) != text {
		t.Errorf("got %v, %v", dates, err)
	}
	for _, bad := range []string{"", "2023-02-29", "2024-1-2", "0000-12-31"} {
		if _, err := ParseDate(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
