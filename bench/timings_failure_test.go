package bench

import (
	"fmt"
	"testing"
)

// rowFailure is what stopped one row.
type rowFailure string

// withinRow is a benchmark in which a fatal error ends only the row.
type withinRow struct{ testing.TB }

func (withinRow) Fatal(args ...any) { panic(rowFailure(fmt.Sprint(args...))) }

func (withinRow) Fatalf(format string, args ...any) { panic(rowFailure(fmt.Sprintf(format, args...))) }

// try takes one sample, or says why it could not.
func (w *world) try(once func(*world) float64) (took float64, failure rowFailure) {
	whole := w.b
	w.b, w.T = withinRow{whole}, withinRow{whole}
	defer func() {
		w.b, w.T = whole, whole
		switch cause := recover().(type) {
		case nil:
		case rowFailure:
			failure = cause
		default:
			panic(cause)
		}
	}()
	return once(w), ""
}
