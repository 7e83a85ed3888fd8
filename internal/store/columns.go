package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

// Time scans Unix milliseconds into target, and NULL as the zero time.
func Time(target *time.Time) sql.Scanner { return timeColumn{target} }

type timeColumn struct{ target *time.Time }

func (c timeColumn) Scan(source any) error {
	var millis sql.NullInt64
	err := millis.Scan(source)
	*c.target = time.Time{}
	if millis.Valid {
		*c.target = time.UnixMilli(millis.Int64).UTC()
	}
	return err
}

// JSONColumn is a value kept as JSON text.
type JSONColumn struct{ value any }

// JSON wraps a value to store, or a pointer to scan into.
func JSON(value any) JSONColumn { return JSONColumn{value} }

// Value encodes the value.
func (c JSONColumn) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

// Scan decodes into the pointer, and leaves it alone for NULL.
func (c JSONColumn) Scan(source any) error {
	var text sql.NullString
	if err := text.Scan(source); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), c.value)
}

// Column scans a row of one column, for [All].
func Column[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}
