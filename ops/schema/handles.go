package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaxItemsByHandle is how long a series may be that a handle supplies.
const MaxItemsByHandle = 250_000

// handlesKey is the argument that maps fields to handles. A field cannot take
// either its value or a handle, since clients refuse such a union.
const handlesKey = "handles"

// Resolver returns what a handle stands for, as parsed JSON in the wanted shape.
type Resolver func(field, handle string, want *Schema) (any, error)

func (s *Schema) handleFields() (names []string) {
	for name, property := range s.Properties {
		if property.takesHandle {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// AsInput returns an input's schema as callers see it. A field that takes
// a handle is not required there, and is checked once handles are resolved.
func (s *Schema) AsInput() *Schema {
	public, fields := *s, s.handleFields()
	if public.AdditionalProperties = false; fields == nil {
		return &public
	}
	public.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return slices.Contains(fields, name) })
	public.Properties = maps.Clone(s.Properties)
	public.Properties[handlesKey] = &Schema{Type: "object", Description: "Artifact handles for: " + strings.Join(fields, ", ")}
	return &public
}

// resolve puts each handle's data in its field, and returns the schema to check that against.
func (s *Schema) resolve(object map[string]any, resolver Resolver) (*Schema, error) {
	fields := s.handleFields()
	handles, ok := object[handlesKey].(map[string]any)
	if !ok && object[handlesKey] != nil {
		return nil, mustBe(handlesKey, `an object such as {"`+fields[0]+`": "pfin://artifacts/…"}`, object[handlesKey])
	}
	delete(object, handlesKey)
	resolved := *s
	resolved.Properties = maps.Clone(s.Properties)
	for _, field := range slices.Sorted(maps.Keys(handles)) {
		handle, ok := handles[field].(string)
		switch {
		case !slices.Contains(fields, field):
			return nil, &Problem{Field: handlesKey, Message: fmt.Sprintf("%s takes no handle: those that do are %s", Quote(field), strings.Join(fields, ", "))}
		case !ok:
			return nil, mustBe(join(handlesKey, field), "a handle", handles[field])
		case object[field] != nil:
			return nil, &Problem{Field: field, Message: "give " + field + " either inline or by handle"}
		}
		want := s.Properties[field].withLongSeries()
		var err error
		if object[field], err = resolver(field, handle, want); err != nil {
			return nil, err
		}
		resolved.Properties[field] = want
	}
	return &resolved, nil
}

// withLongSeries returns a schema whose lists of plain values may be as long as a handle's.
func (s *Schema) withLongSeries() *Schema {
	long := *s
	if s.Items != nil {
		if long.Items = s.Items.withLongSeries(); s.MaxItems == 0 && s.Items.Type != "object" {
			long.MaxItems = MaxItemsByHandle
		}
	}
	long.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		long.Properties[name] = property.withLongSeries()
	}
	return &long
}
