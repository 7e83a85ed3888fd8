package api

import "github.com/pfin/pfin/ops"

// Resource is an MCP resource. It is listed wherever its operation is.
type Resource struct {
	URI         string
	Name        string
	Description string
	// Op gives the content when called with Input, unless there is a Doc.
	Op    ops.Declaration
	Input string
	Doc   string
}

// Text returns the resource's Markdown document.
func (r Resource) Text() string {
	text, err := files.ReadFile("docs/" + r.Doc)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Resources lists every resource.
var Resources = []Resource{
	{
		URI: "pfin://docs/agent-access", Name: "agent-access", Op: GetAgentAccountSnapshot, Doc: "agent-access.md",
		Description: "What an agent's grant allows, and what to do when a call is refused.",
	},
}
