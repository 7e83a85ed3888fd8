package api

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// MaxResultBytes keeps an MCP result whole in every client.
const MaxResultBytes = 20_000

// LargeResult stands in, over MCP, for a calculation's result that is too large.
type LargeResult struct {
	// Handle is absent if there is no sign-in to keep the result under.
	Handle string `json:"handle,omitempty"`
	Bytes  int    `json:"bytes"`
	// Preview is the result with each list cut short. Lengths has their true lengths.
	Preview  any            `json:"preview"`
	Lengths  map[string]int `json:"lengths"`
	Warnings []string       `json:"warnings"`
}

// ParseJSON reads JSON without rounding its numbers.
func ParseJSON(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Preview returns what stands in for a large result. handle may be empty.
func Preview(result json.RawMessage, handle string) json.RawMessage {
	whole, _ := ParseJSON(result)
	large := LargeResult{Handle: handle, Bytes: len(result), Warnings: []string{"This is a preview. Read the rest with artifact_read, or the handle as a resource."}}
	if handle == "" {
		large.Warnings = []string{"This is a preview. Ask for less, or sign in with the scope compute to get a handle to all of it."}
	}
	for keep := 16; ; keep /= 2 {
		large.Lengths = map[string]int{}
		if large.Preview = shorten(whole, "", keep, large.Lengths); keep == 0 {
			large.Preview, large.Lengths = nil, map[string]int{}
		}
		if text, _ := json.Marshal(large); len(text) <= MaxResultBytes/2 {
			return text
		}
	}
}

func shorten(value any, path string, keep int, lengths map[string]int) any {
	switch value := value.(type) {
	case []any:
		if len(value) > keep && path != ".warnings" && path != ".assumptions" {
			name := strings.TrimPrefix(path, ".")
			lengths[name], value = max(lengths[name], len(value)), value[:keep]
		}
		short := slices.Clone(value)
		for i, item := range short {
			short[i] = shorten(item, path+".*", keep, lengths)
		}
		return short
	case map[string]any:
		short := maps.Clone(value)
		for key, item := range short {
			short[key] = shorten(item, path+"."+key, keep, lengths)
		}
		return short
	}
	return value
}
