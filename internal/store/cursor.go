package store

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
)

// Cursor is a place in a list that is ordered by a number and an id, highest
// first. A query takes the rows with (number, id) < (Number, ID).
type Cursor struct {
	Number int64
	ID     string
}

// CursorAt returns the cursor of a row in a list ordered by time.
func CursorAt(at time.Time, id string) string { return Cursor{at.UnixMilli(), id}.String() }

// ParseCursor reads a cursor. No text is the start of the list.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{Number: math.MaxInt64}, nil
	}
	digits, id, _ := strings.Cut(text, ".")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || number < 0 {
		return Cursor{}, api.ErrBadCursor
	}
	return Cursor{number, id}, nil
}

func (c Cursor) String() string {
	return strings.TrimSuffix(strconv.FormatInt(c.Number, 10)+"."+c.ID, ".")
}
