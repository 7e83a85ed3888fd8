package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/mcp"
	"github.com/pfin/pfin/ops"
)

// doctor prints what a client would be offered, and returns the exit code.
func doctor(packs []*ops.Pack, access mcp.Access, asJSON bool) int {
	report := struct {
		mcp.Capabilities
		ToolCount int        `json:"tool_count"`
		Problem   *ops.Error `json:"problem,omitempty"`
	}{Capabilities: mcp.Describe(access, packs)}
	report.ToolCount = len(report.Tools)
	if err := diagnose(access, report.Capabilities); err != nil {
		report.Problem = ops.Public(err)
	}
	if asJSON {
		_ = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		printRow("Account", report.Account)
		printRow("Store", report.Store)
		printRow("Packs", strings.Join(report.Packs, ", "))
		printRow("Tools", fmt.Sprint(report.ToolCount))
		var budgets []string
		for _, name := range slices.Sorted(maps.Keys(report.Budgets)) {
			budgets = append(budgets, fmt.Sprint(name, " ", report.Budgets[name]))
		}
		printRow("Budgets", strings.Join(budgets, ", "))
		if report.Problem != nil {
			printRow("Problem", report.Problem.Message)
			printRow("Fix", cmp.Or(report.Problem.Hint, "Run: pfin doctor"))
		}
	}
	if report.Problem != nil {
		return 1
	}
	return 0
}

// diagnose makes a real call where it can: listing touches neither the keychain nor the service.
func diagnose(access mcp.Access, offered mcp.Capabilities) (err error) {
	switch snapshot := api.GetAgentAccountSnapshot.Name; {
	case len(offered.Packs) == 0:
		return cmp.Or[error](access.Problem, ops.Errorf(ops.Misconfigured, "this sign-in opens none of the selected tools").
			WithHint("Change --toolset or --packs, or grant more with: pfin agent signin --scope SCOPE"))
	case slices.Contains(offered.Tools, snapshot):
		_, err = access.Invoker.Invoke(context.Background(), snapshot, nil)
	}
	return err
}

func printRow(name, value string) {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, value)
	fmt.Printf("%-9s%s\n", name, cmp.Or(printable, "none"))
}
