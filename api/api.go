// Package api declares every operation of pfin once, as data, with its input
// and output types. MCP, the HTTP API, "pfin call", the Go client, the console
// and the reference docs all derive from these declarations.
//
// After changing one, run "go generate ./api".
package api

import (
	"embed"
	"encoding/json"
	"slices"

	"github.com/pfin/pfin/ops"
)

//go:generate go run ./gen

// Operations lists every operation, in the order of the docs.
var Operations = slices.Concat([]ops.Declaration{GetAgentAccountSnapshot}, ownerOperations, proposalOperations, pricingOperations, statisticsOperations, portfolioOperations, storedPortfolioOperations, researchOperations, appOperations, storedOperations, adminOperations, noticeOperations)

var adminOperations = []ops.Declaration{
	GetOwnGrant, StoreResult,
	ListAccounts, CreateAccount, SetSimulator, SetLimits, StartPipeline, RunPipeline, ListFeedback,
	ReviewLimits, ReviewStart, ReviewAdoption, ListStandingChanges,
	ReviewProposal, ApproveProposal, RejectProposal,
	GetFindingCharts, AdoptFinding, PruneFindings,
	ImportDataset, ListArtifacts, PruneArtifacts, ListJobs,
	LinkBroker, UnlinkBroker, ImportPrices, SyncPrices, ListPrices, RemovePrices, ConfirmPriceMove,
	ListPriceSources, AddPriceSource, RemovePriceSource, ChooseListing, WatchPrices,
	SurveyAccounts,
	PairPage, DetachPage, GetCandles,
	ApproveGrant, RenewGrants, ListGrants, GetGrant, RevokeGrant, RevokeAllGrants,
	CreateSession, OpenApproval, ListSessions, EndSession,
	GetOwner, UnlockService, ChangePassword, ReplaceAuthenticator, ReplaceRecoveryCodes, UseKeyFile,
	ListPasskeys, AddPasskey, RemovePasskey,
	ListAudit, AwaitAudit, VerifyAudit, GetAuditCheckpoint,
}

// Find returns the declaration of the named operation.
func Find(name string) (ops.Spec, bool) {
	for _, op := range Operations {
		if spec := op.Spec(); spec.Name == name {
			return spec, true
		}
	}
	return ops.Spec{}, false
}

// Entry is an operation as the generated catalog has it.
type Entry struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Pack        string          `json:"pack"`
	Effect      ops.Effect      `json:"effect"`
	Scopes      []ops.Scope     `json:"scopes,omitempty"`
	OverMCP     bool            `json:"over_mcp"`
	InputSchema json.RawMessage `json:"input_schema"`
	// MCPInputSchema is there when MCP requires a rationale, or lists a calculation more briefly.
	MCPInputSchema json.RawMessage `json:"mcp_input_schema,omitempty"`
	OutputSchema   json.RawMessage `json:"output_schema"`
}

// A file for each operation, so that pfin-mcp parses only those that it lists.
//
//go:embed catalog docs
var files embed.FS

// Describe returns the catalog's entry for a declared operation.
func Describe(op ops.Spec) Entry {
	var entry Entry
	text, err := files.ReadFile("catalog/" + op.Name + ".json")
	if err != nil || json.Unmarshal(text, &entry) != nil {
		panic("api: the catalog lacks " + op.Name + ": run go generate ./api")
	}
	return entry
}

// Catalog returns the entries of all operations.
func Catalog() []Entry {
	entries := make([]Entry, len(Operations))
	for i, op := range Operations {
		entries[i] = Describe(op.Spec())
	}
	return entries
}
