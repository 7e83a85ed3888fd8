package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// check validates a parsed value and returns it with the conversions that
// clients need: "true", "false" and plain numbers may arrive as strings.
func (s *Schema) check(path string, value any) (any, error) {
	switch s.Type {
	case "object":
		return s.checkObject(path, value)
	case "array":
		return s.checkArray(path, value)
	case "string":
		return s.checkString(path, value)
	case "integer", "number":
		return s.checkNumber(path, value)
	case "boolean":
		switch value {
		case true, "true":
			return true, nil
		case false, "false":
			return false, nil
		}
		return nil, mustBe(path, "true or false", value)
	}
	return value, nil
}

func (s *Schema) checkObject(path string, value any) (any, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return nil, mustBe(path, "an object", value)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		property := s.Properties[key]
		if property == nil {
			if property, ok = s.AdditionalProperties.(*Schema); !ok {
				return nil, s.unknownKey(path, key)
			}
		}
		if object[key] == nil {
			delete(object, key) // clients send null for "not given"
			continue
		}
		checked, err := property.check(join(path, key), object[key])
		if err != nil {
			return nil, err
		}
		object[key] = checked
	}
	for _, key := range s.Required {
		if _, given := object[key]; !given {
			message := strings.TrimSuffix(join(path, key)+" is required. "+s.Properties[key].Description, " ")
			return nil, &Problem{Field: join(path, key), Message: strings.TrimSuffix(message, ".")}
		}
	}
	return object, nil
}

func (s *Schema) unknownKey(path, key string) error {
	known := "there are none to give"
	if len(s.Properties) > 0 {
		known = "the known ones are " + strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ")
	}
	field := join(path, strings.ToValidUTF8(key[:min(len(key), 64)], ""))
	return &Problem{Field: field, Message: fmt.Sprintf("unknown argument %s: %s", Quote(field), known)}
}

func (s *Schema) checkArray(path string, value any) (any, error) {
	items, ok := value.([]any)
	if !ok {
		return nil, mustBe(path, "a list", value)
	}
	if err := checkSize(path, "items", len(items), s.MinItems, s.MaxItems, MaxItems); err != nil {
		return nil, err
	}
	for i, item := range items {
		checked, err := s.Items.check(path+"["+strconv.Itoa(i)+"]", item)
		if err != nil {
			return nil, err
		}
		items[i] = checked
	}
	return items, nil
}

func (s *Schema) checkString(path string, value any) (any, error) {
	text, ok := value.(string)
	if number, isNumber := value.(json.Number); isNumber && s.Parse != nil {
		text, ok = number.String(), true
	}
	if !ok {
		return nil, mustBe(path, "a string", value)
	}
	if err := checkSize(path, "characters", utf8.RuneCountInString(text), s.MinLength, s.MaxLength, MaxLength); err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, 0) { // PostgreSQL cannot store one
		return nil, &Problem{Field: path, Message: path + " must not contain a NUL character"}
	}
	if s.Enum != nil && !slices.Contains(s.Enum, text) {
		return nil, mustBe(path, "one of "+strings.Join(s.Enum, ", "), text)
	}
	if s.Parse != nil {
		if err := s.Parse(text); err != nil {
			return nil, mustBe(path, err.Error(), text)
		}
	}
	return text, nil
}

func (s *Schema) checkNumber(path string, value any) (any, error) {
	literal, _ := value.(json.Number)
	if text, ok := value.(string); ok && json.Valid([]byte(text)) {
		literal = json.Number(text)
	}
	number, err := literal.Float64()
	switch {
	case err != nil:
		return nil, mustBe(path, "a number", value)
	case s.Minimum != nil && number < *s.Minimum:
		return nil, s.outOfRange(path, "at least", *s.Minimum, literal)
	case s.Maximum != nil && number > *s.Maximum:
		return nil, s.outOfRange(path, "at most", *s.Maximum, literal)
	case s.Type == "number":
		return number, nil
	case number != math.Trunc(number) || math.Abs(number) >= 1<<53:
		return nil, mustBe(path, "a whole number", value)
	}
	return int64(number), nil
}

// outOfRange adds the description, which usually gives the unit that was missed.
func (s *Schema) outOfRange(path, relation string, bound float64, value any) error {
	problem := mustBe(path, relation+" "+strconv.FormatFloat(bound, 'f', -1, 64), value)
	if s.Description != "" {
		problem.Message += ". " + strings.TrimSuffix(s.Description, ".")
	}
	return problem
}

func checkSize(path, unit string, size, least, most, fallback int) error {
	if size < least {
		return &Problem{Field: path, Message: fmt.Sprintf("%s has %d %s, and needs at least %d", path, size, unit, least)}
	}
	if limit := cmp.Or(most, fallback); size > limit {
		return &Problem{Field: path, Message: fmt.Sprintf("%s has %d %s, and may have at most %d", path, size, unit, limit), TooLarge: most == 0}
	}
	return nil
}

func mustBe(path, expected string, value any) *Problem {
	var got string
	switch value := value.(type) {
	case nil:
		got = "null"
	case string:
		got = Quote(value)
	case []any:
		got = "a list"
	case map[string]any:
		got = "an object"
	default:
		got = fmt.Sprintf("%.40s", fmt.Sprint(value))
	}
	return &Problem{Field: path, Message: fmt.Sprintf("%s must be %s, not %s", cmp.Or(path, "the input"), expected, got)}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
