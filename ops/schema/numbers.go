package schema

import (
	"bytes"
	"cmp"
	"reflect"
	"strconv"
)

// numbers reads a list of numbers. Series are the bulk of large inputs, so it
// takes the list whole, and only one that is not plain is read item by item.
func (r *reader) numbers(s *Schema, into *[]float64) *Problem {
	text := r.raw()
	if r.broken {
		return nil
	}
	if plain, ok := plainNumbers(s, text); ok {
		*into = plain
		return nil
	}
	items := newReader(text)
	items.path = r.path
	return items.list(s, reflect.ValueOf(into).Elem())
}

// plainNumbers reads valid JSON that is a list of unquoted numbers within the schema's bounds.
func plainNumbers(s *Schema, text []byte) (numbers []float64, ok bool) {
	count := bytes.Count(text, []byte(",")) + 1
	if text[0] != '[' || count < s.MinItems || count > cmp.Or(s.MaxItems, MaxItems) {
		return nil, false
	}
	least, most := s.Items.Minimum, s.Items.Maximum
	numbers = make([]float64, 0, count)
	for item := range bytes.SplitSeq(text[1:len(text)-1], []byte(",")) {
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(item)), 64)
		if err != nil || (least != nil && number < *least) || (most != nil && number > *most) {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
