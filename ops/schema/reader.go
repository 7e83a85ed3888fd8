package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// reader checks JSON against a schema and stores it in a Go value as it goes.
// Each method consumes its whole value even if that has a problem, so that
// reading can go on. A syntax error ends all reading.
type reader struct {
	tokens *jsontext.Decoder
	broken bool
	// path leads to the value being read. It becomes text only for a problem.
	path []step
}

// step is a key of an object, or without one an index of a list.
type step struct {
	key   []byte
	index int
}

func newReader(text []byte) *reader {
	// A bytes.Buffer is read in place, so values stay valid.
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &reader{tokens: tokens}
}

// peek returns the kind of the next token, or 0 after a syntax error.
func (r *reader) peek() jsontext.Kind {
	if r.broken {
		return 0
	}
	kind := r.tokens.PeekKind()
	r.broken = kind == 0
	return kind
}

// skipToken passes over a bracket or a brace.
func (r *reader) skipToken() {
	if _, err := r.tokens.ReadToken(); err != nil {
		r.broken = true
	}
}

// raw returns the text of the next value.
func (r *reader) raw() jsontext.Value {
	text, err := r.tokens.ReadValue()
	if err != nil {
		r.broken = true
	}
	return text
}

// more reports whether a list or an object goes on, and otherwise passes its end.
func (r *reader) more() bool {
	switch r.peek() {
	case 0:
		return false
	case ']', '}':
		r.skipToken()
		return false
	}
	return true
}

// finish refuses text that was not exactly one JSON value.
func (r *reader) finish(text []byte) error {
	if r.broken {
		// encoding/json has the plainer words for what is wrong.
		err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
		return &Problem{Message: "the input is not valid JSON: " + fmt.Sprint(err)}
	}
	if _, err := r.tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return &Problem{Message: "the input must be one JSON object, with nothing after it"}
	}
	return nil
}

// field returns the path as text, such as "weights[2].symbol".
func (r *reader) field() string {
	var text strings.Builder
	for i, s := range r.path {
		switch {
		case s.key == nil:
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		case i > 0:
			text.WriteString("." + string(s.key))
		default:
			text.Write(s.key)
		}
	}
	return text.String()
}

// fieldOf returns the path of a key of the object being read.
func (r *reader) fieldOf(key string) string {
	if len(r.path) == 0 {
		return key
	}
	return r.field() + "." + key
}

func (r *reader) value(s *Schema, into reflect.Value) *Problem {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch s.Type {
	case "object":
		return r.object(s, into)
	case "array":
		if numbers, ok := reflect.TypeAssert[*[]float64](into.Addr()); ok {
			return r.numbers(s, numbers)
		}
		return r.list(s, into)
	}
	text := r.raw()
	if r.broken {
		return nil
	}
	switch s.Type {
	case "string":
		return r.setString(s, text, into)
	case "integer", "number":
		return r.setNumber(s, text, into)
	case "boolean":
		return r.setBool(text, into)
	}
	if json.Unmarshal(text, into.Addr().Interface()) != nil {
		return mustBe(r.field(), "JSON whose numbers are finite", text)
	}
	return nil
}

// list stores no item after a problem or beyond the limit, and only counts those.
func (r *reader) list(s *Schema, into reflect.Value) (problem *Problem) {
	if r.peek() != '[' {
		return mustBe(r.field(), "a list", r.raw())
	}
	r.skipToken()
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	limit := cmp.Or(s.MaxItems, MaxItems)
	depth := len(r.path)
	r.path = append(r.path, step{})
	count := 0
	for ; r.more(); count++ {
		if problem != nil || count >= limit {
			r.raw()
			continue
		}
		if count == into.Cap() {
			into.Grow(max(4, count))
		}
		into.SetLen(count + 1)
		r.path[depth].index = count
		problem = r.value(s.Items, into.Index(count))
	}
	r.path = r.path[:depth]
	return cmp.Or(r.checkSize("items", count, s.MinItems, s.MaxItems, MaxItems), problem)
}

// unquote returns the characters of a JSON string, with U+FFFD for what is not UTF-8.
func unquote(text jsontext.Value) []byte {
	if len(text) < 2 {
		return []byte{}
	}
	inner := text[1 : len(text)-1]
	if bytes.IndexByte(inner, '\\') < 0 && utf8.Valid(inner) {
		return inner
	}
	unquoted, _ := jsontext.AppendUnquote([]byte{}, text) // the only error left is one that it has mended
	return unquoted
}
