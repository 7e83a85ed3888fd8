package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

const preface = `# Operations

<!-- Generated from the declarations in api by "go generate ./api". -->

Each operation has the same name, input and result over MCP, ` + "`pfin call`" + `, the [HTTP API](api.md)
and the Go client. ` + "`pfin ops NAME`" + ` prints its full schemas. Arguments in bold are required.

## Scopes

| Scope | The owner reads | Packs that it opens |
|---|---|---|
`

func reference() []byte {
	var packs []*ops.Pack
	for _, op := range api.Operations {
		if pack := op.Spec().Pack; !slices.Contains(packs, pack) {
			packs = append(packs, pack)
		}
	}
	page := bytes.NewBufferString(preface)
	for _, info := range api.Scopes {
		var opened []string
		for _, pack := range packs {
			if pack.OverMCP && slices.Contains(pack.Scopes, info.Scope) {
				opened = append(opened, pack.Name)
			}
		}
		if opened == nil {
			opened = []string{"none in this version"}
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", info.Scope, info.Title, strings.Join(opened, ", "))
	}
	for _, pack := range packs {
		writePack(page, pack)
	}
	return page.Bytes()
}

func writePack(page *bytes.Buffer, pack *ops.Pack) {
	who, where := "For the owner", "Not offered over MCP."
	if len(pack.Scopes) == len(api.Scopes) {
		who = "For every grant"
	} else if len(pack.Scopes) > 0 {
		who += ", and grants with `" + api.Join(pack.Scopes, "` or `") + "`"
	}
	if pack.OverMCP {
		where = "Offered over MCP."
	}
	fmt.Fprintf(page, "\n## Pack `%s`\n\n%s. %s\n\n| Operation | Effect | Does | Arguments |\n|---|---|---|---|\n", pack.Name, who, where)
	for _, op := range api.Operations {
		if spec := op.Spec(); spec.Pack == pack {
			in, _ := op.Types()
			fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", spec.Name, spec.Effect, spec.Description, arguments(schema.For(in).AsInput()))
		}
	}
}

func arguments(input *schema.Schema) string {
	var names []string
	for _, name := range input.Required {
		names = append(names, "**`"+name+"`**")
	}
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		if !slices.Contains(input.Required, name) {
			names = append(names, "`"+name+"`")
		}
	}
	return strings.Join(names, ", ")
}
