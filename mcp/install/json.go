package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON with the extensions that one client accepts.
type jsonFormat struct{ comments, trailingCommas bool }

// parseJSON takes a text of only spaces and comments as an empty object.
func parseJSON(text []byte) (hujson.Value, error) {
	// hujson wants a last line comment to end in a newline.
	padded := slices.Concat(text, []byte("\n"))
	if hujson.Extra(padded).IsValid() {
		padded = append(padded, "{}"...)
	}
	root, err := hujson.Parse(padded)
	if err != nil {
		// The library quotes a bad literal, which could be another server's secret.
		message, _, quoted := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
		if quoted {
			message += `invalid value (text needs double quotes, and \\ for each backslash)`
		}
		return root, errors.New(message)
	}
	if root.Value.Kind() != '{' {
		return root, faultAt(text, root.StartOffset, "the settings must be an object in { }")
	}
	return root, nil
}

func (jsonFormat) decode(text []byte) (table, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root.Minimize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	var settings table
	err = decoder.Decode(&settings)
	return settings, err
}

func (f jsonFormat) check(text []byte) error {
	root, err := parseJSON(text)
	if err != nil {
		return err
	}
	// Standardize blanks every comment and trailing comma, and moves nothing.
	root.Standardize()
	standard := root.Pack()
	rest := 0
	for at := range text {
		switch {
		case at < rest || text[at] == standard[at]:
		case text[at] == ',' && !f.trailingCommas:
			return faultAt(text, at, "a trailing comma is not allowed")
		case text[at] == ',':
		case !f.comments:
			return faultAt(text, at, "a comment is not allowed")
		case text[at+1] == '/':
			rest = lineEnd(text, at)
		default:
			rest = at + len("/**/") + bytes.Index(text[at+len("/*"):], []byte("*/"))
		}
	}
	return nil
}

func (jsonFormat) locate(text []byte, path []string) (value span, elements []span, err error) {
	found, err := findJSON(text, path)
	if err != nil {
		return span{}, nil, err
	}
	if list, ok := found.Value.(*hujson.Array); ok {
		for _, element := range list.Elements {
			elements = append(elements, span{element.StartOffset, element.EndOffset})
		}
	}
	return span{found.StartOffset, found.EndOffset}, elements, nil
}

func findJSON(text []byte, path []string) (hujson.Value, error) {
	value, err := parseJSON(text)
	if err != nil {
		return value, err
	}
	for _, key := range path {
		members, at, err := findMember(text, value, key)
		if err != nil {
			return value, err
		}
		value = members[at].Value
	}
	return value, nil
}

// findMember refuses a repeated key: an edit of one would leave the other in force.
func findMember(text []byte, parent hujson.Value, key string) (members []hujson.ObjectMember, at int, err error) {
	members, at = membersOf(parent), -1
	for i, member := range members {
		if name, _ := member.Name.Value.(hujson.Literal); name.String() != key {
			continue
		}
		if at >= 0 {
			return nil, 0, faultAt(text, member.Name.StartOffset, "%q appears twice", key)
		}
		at = i
	}
	if at < 0 {
		return nil, 0, errUnusualLayout
	}
	return members, at, nil
}

func membersOf(value hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func (jsonFormat) literal(value any) string { return encodeJSON(value, "", "") }

func encodeJSON(value any, margin, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, indent)
	_ = encoder.Encode(value) // a value that fails leaves a text that fails the check before writing
	return strings.TrimSuffix(out.String(), "\n")
}
