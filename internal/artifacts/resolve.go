package artifacts

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// resolve returns a handle's data in the shape that a field wants. The field's
// schema then checks it, so a mismatch is refused before any work.
func resolve(stage *Stage, caller ops.Caller, field, handle string, want *schema.Schema) (any, error) {
	if err := caller.May(api.ArtifactRead.Spec()); err != nil {
		return nil, err
	}
	artifact, value, err := open(stage, caller, handle, "")
	table, isTable := value.(map[string]any)
	switch {
	case err != nil || !isTable || artifact.Schema != api.DatasetSchema:
	case want.Items.Type == "object":
		value = rows(table, artifact.Provenance, want.Items)
	default: // a whole dataset stands for its column of the field's name
		if value, err = child(table, field); err != nil && table[strings.TrimSuffix(field, "s")] != nil {
			value, err = table[strings.TrimSuffix(field, "s")], nil
		}
	}
	if failure := ops.Public(err); err != nil && failure.Code != ops.Internal {
		named := *failure
		named.Field, named.Message = "handles."+field, "handles."+field+": "+failure.Message
		return nil, &named
	}
	return value, err
}

// rows turns a table into a list of objects. A column goes to the property of
// its name, and the other numbers to a property that is a map, if there is one.
func rows(table map[string]any, of api.Provenance, row *schema.Schema) []any {
	isNumeric := func(column string) bool {
		return slices.ContainsFunc(table[column].([]any), func(cell any) bool { _, ok := cell.(json.Number); return ok })
	}
	var list []any
	if series := row.Properties["returns"]; series != nil && series.Type == "array" { // an asset for each column
		for _, column := range of.Columns {
			if isNumeric(column) {
				list = append(list, map[string]any{"symbol": strings.ToUpper(column), "returns": table[column]})
			}
		}
		return list
	}
	properties, rest := map[string]string{}, ""
	for name, property := range row.Properties {
		if _, isMap := property.AdditionalProperties.(*schema.Schema); isMap {
			rest = name
		} else {
			properties[columnName(name)] = name
		}
	}
	for i := range of.Rows {
		object, others := map[string]any{}, map[string]any{}
		for _, column := range of.Columns {
			cell := table[column].([]any)[i]
			if name, known := properties[column]; known {
				object[name] = cell
			} else if _, isNumber := cell.(json.Number); isNumber {
				others[column] = cell
			}
		}
		if rest != "" {
			object[rest] = others
		}
		list = append(list, object)
	}
	return list
}
