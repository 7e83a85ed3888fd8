package mcp

import (
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

const capabilitiesURI = "pfin://capabilities"

// offer is what a surface lists.
type offer struct {
	tools     []ops.Spec
	resources []api.Resource
	// withheld says why each other MCP tool is not listed.
	withheld     map[string]string
	capabilities bool
}

func offerFor(access Access, packs []string) offer {
	viewer := access.Viewer
	viewer.OverMCP = true
	o := offer{withheld: map[string]string{}}
	for _, op := range api.Operations {
		spec := op.Spec()
		if !spec.Pack.OverMCP || spec.Effect == ops.Control {
			continue
		}
		if err := viewer.May(spec); err != nil {
			o.withheld[spec.Name] = ops.Public(err).Message
		} else if !selected(spec.Pack, viewer, packs) {
			o.withheld[spec.Name] = "its pack is not selected: start pfin-mcp with --packs " + spec.Pack.Name
		} else {
			o.tools = append(o.tools, spec)
		}
	}
	for _, resource := range api.Resources {
		if slices.Contains(o.tools, resource.Op.Spec()) {
			o.resources = append(o.resources, resource)
		}
	}
	o.capabilities = len(o.tools) > 0 &&
		(viewer.Kind != ops.Agent || slices.ContainsFunc(viewer.Scopes, func(scope ops.Scope) bool { return scope != api.ScopeSnapshot }))
	return o
}

func selected(pack *ops.Pack, _ ops.Viewer, packs []string) bool {
	return packs == nil || slices.Contains(packs, pack.Name)
}

func (o offer) toolNames() []string {
	if len(o.tools) == 0 {
		return []string{setupTool}
	}
	names := make([]string, len(o.tools))
	for i, tool := range o.tools {
		names[i] = tool.Name
	}
	return names
}

func (o offer) otherNames() (names []string) {
	for _, resource := range o.resources {
		names = append(names, resource.URI)
	}
	if o.capabilities {
		names = append(names, capabilitiesURI)
	}
	return names
}

// ParsePacks checks a list of packs, separated by commas.
func ParsePacks(list string) ([]string, error) {
	var known []string
	for _, op := range api.Operations {
		if pack := op.Spec().Pack; pack.OverMCP && !slices.Contains(known, pack.Name) {
			known = append(known, pack.Name)
		}
	}
	packs := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, pack := range packs {
		if !slices.Contains(known, pack) {
			return nil, ops.Errorf(ops.Misconfigured, "unknown pack %s: the packs are %s", schema.Quote(pack), strings.Join(known, ", "))
		}
	}
	return packs, nil
}
