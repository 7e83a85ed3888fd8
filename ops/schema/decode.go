package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/pfin/pfin/quant/calendar"
)

// The caps on any input. A field's own bounds may be tighter.
const (
	MaxBytes  = 1 << 20
	MaxDepth  = 32
	MaxItems  = 10_000
	MaxLength = 10_000
)

// Problem is what is wrong with an input.
type Problem struct {
	// Field is a path such as "weights[2].symbol".
	Field    string
	Message  string
	TooLarge bool
}

func (p *Problem) Error() string { return p.Message }

// Decode checks raw against the schema and stores it in target, in one pass. No
// input, or null, counts as an empty object. Keys match exactly, unlike
// encoding/json's. resolver may be nil if no field takes a handle.
func (s *Schema) Decode(raw []byte, target any, resolver Resolver) error {
	if len(raw) > MaxBytes {
		return &Problem{Message: "the input is larger than 1 MiB: send less in one call", TooLarge: true}
	}
	if TooDeep(raw) {
		return &Problem{Message: fmt.Sprintf("the input is nested deeper than %d levels", MaxDepth), TooLarge: true}
	}
	switch string(bytes.TrimSpace(raw)) {
	case "", "null":
		raw = []byte("{}")
	}
	r := newReader(raw)
	into := reflect.ValueOf(target).Elem()
	if s.Type != "object" || r.peek() != '{' {
		problem := r.value(s, into)
		return cmp.Or(r.finish(raw), problem.orNil())
	}
	input := r.members(s, into, s.takesHandles())
	if err := r.finish(raw); err != nil {
		return err
	}
	if err := input.resolveHandles(resolver); err != nil {
		return err
	}
	return r.complete(&input).orNil()
}

// orNil keeps a nil pointer from becoming an error.
func (p *Problem) orNil() error {
	if p == nil {
		return nil
	}
	return p
}

// structural marks the bytes that can change how deep JSON text is.
var structural = [256]bool{'{': true, '}': true, '[': true, ']': true, '"': true, '\\': true}

// TooDeep reports whether JSON text nests deeper than [MaxDepth].
func TooDeep(raw []byte) bool {
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) <= MaxDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case !structural[c]:
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '}' || c == ']':
			depth--
		case depth == MaxDepth:
			return true
		default:
			depth++
		}
	}
	return false
}

// Quote shows a caller's text in a message: short, and with nothing that a
// terminal would act on.
func Quote(text string) string {
	const most = 40
	if len(text) > most {
		return strconv.Quote(text[:most]) + "…"
	}
	return strconv.Quote(text)
}

func parseDate(text string) error {
	if _, err := calendar.ParseDate(text); err != nil {
		return errors.New("a date such as 2026-03-31")
	}
	return nil
}

func parseTime(text string) error {
	if _, err := time.Parse(time.RFC3339, text); err != nil {
		return errors.New("a time such as 2026-03-31T14:30:00Z")
	}
	return nil
}
