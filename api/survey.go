package api

import "github.com/pfin/pfin/ops"

// SurveyedAccount says what there is to look at in an account.
type SurveyedAccount struct {
	Account      AccountRef `json:"account"`
	Running      bool       `json:"running,omitempty"`
	Halted       bool       `json:"halted,omitempty"`
	Proposals    bool       `json:"proposals,omitempty" doc:"A proposal is waiting."`
	AgentChanges bool       `json:"agent_changes,omitempty" doc:"A change by an agent in owner mode is still in force."`
	Portfolios   bool       `json:"portfolios,omitempty" doc:"It has a stored portfolio."`
}

// Survey has each of the owner's accounts.
type Survey struct {
	Accounts []SurveyedAccount `json:"accounts"`
}

// SurveyAccounts says in one call which accounts may need the owner.
var SurveyAccounts = &ops.Op[None, Survey]{
	Name: "survey_accounts", Pack: PackAdmin, Effect: ops.Read,
	Description: "Say which accounts are running or halted, and which have waiting proposals, agents' changes or portfolios.",
}
