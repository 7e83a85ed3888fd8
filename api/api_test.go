package api_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

func TestNamesAreWellFormedAndUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, entry := range api.Catalog() {
		if !regexp.MustCompile(`^[a-z0-9_]{1,32}$`).MatchString(entry.Name) || seen[entry.Name] || entry.Description == "" {
			t.Errorf("%q is malformed, repeated or undescribed", entry.Name)
		}
		if seen[entry.Name] = true; entry.Effect == ops.Control && (entry.OverMCP || entry.Scopes != nil) {
			t.Errorf("%s is a control operation within an agent's reach", entry.Name)
		}
	}
}

// Each of these makes one MCP client or another drop the tool, or the whole list.
func TestSchemasSuitEveryClient(t *testing.T) {
	var check func(path string, node any)
	check = func(path string, node any) {
		schema, isObject := node.(map[string]any)
		_, typeList := schema["type"].([]any)
		if !isObject || typeList || schema["$ref"] != nil || schema["oneOf"] != nil || (schema["type"] == "array") != (schema["items"] != nil) {
			t.Errorf("%s is %v", path, node)
		}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			check(path+"."+name, property)
		}
		if items := schema["items"]; items != nil {
			check(path+"[]", items)
		}
	}
	for _, entry := range api.Catalog() {
		for _, text := range []json.RawMessage{entry.InputSchema, entry.OutputSchema} {
			var root map[string]any
			if err := json.Unmarshal(text, &root); err != nil || root["type"] != "object" || root["properties"] == nil {
				t.Errorf("%s: the root is %s", entry.Name, text)
			}
			check(entry.Name, root)
		}
	}
}

func TestMoneyIsExactAndPlain(t *testing.T) {
	for text, want := range map[string]string{"100000": "100000.00", "0.1": "0.10", "-3.500": "-3.50", "0.0125": "0.0125", "999999999999999.99": "999999999999999.99"} {
		if amount, err := api.ParseMoney(text); err != nil || amount.String() != want {
			t.Errorf("%s became %s, %v", text, amount, err)
		}
	}
	for _, text := range []string{"", "-", ".5", "1e999999999", "1,000", "$5", "1.2.3", "--1", "NaN", "1234567890123456"} {
		if _, err := api.ParseMoney(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
