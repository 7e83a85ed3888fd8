package mcp

import (
	"maps"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// Select returns the packs that a toolset and a list of packs, separated by
// commas, select. With both, the list narrows the toolset. With neither it
// returns nil, which stands for the profile's defaults.
func Select(toolset, list string) ([]*ops.Pack, error) {
	packs, known := api.Toolsets[toolset]
	if toolset != "" && !known {
		return nil, unknown("toolset", toolset, api.Toolsets)
	}
	if list == "" {
		return packs, nil
	}
	byName := map[string]*ops.Pack{}
	for _, op := range api.Operations {
		if pack := op.Spec().Pack; pack.OverMCP {
			byName[pack.Name] = pack
		}
	}
	listed := []*ops.Pack{}
	for name := range strings.SplitSeq(strings.ReplaceAll(list, " ", ""), ",") {
		pack, known := byName[name]
		if !known {
			return nil, unknown("pack", name, byName)
		}
		if toolset == "" || slices.Contains(packs, pack) {
			listed = append(listed, pack)
		}
	}
	return listed, nil
}

func unknown[V any](kind, name string, known map[string]V) error {
	return ops.Errorf(ops.Misconfigured, "unknown %s %s: the %ss are %s", kind, schema.Quote(name), kind, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}
