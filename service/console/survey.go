package console

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/owner/proposals"
	"github.com/pfin/pfin/portfolio"
)

// Bind gives the gate the operation that every page starts with. It spares Home four calls for each account.
func Bind(gate *ops.Gate[*store.Tx]) { ops.Bind(gate, api.SurveyAccounts, surveyAccounts) }

func surveyAccounts(tx *store.Tx, caller ops.Caller, _ api.None) (survey api.Survey, err error) {
	accounts, err := owner.LoadAll(tx, caller.OwnerID())
	if err != nil {
		return survey, err
	}
	for _, a := range accounts {
		found := api.SurveyedAccount{Account: a.Ref(), Running: a.Running, Halted: a.Halted()}
		if found.Proposals, err = proposals.AnyPending(tx, a.ID); err != nil {
			return survey, err
		}
		if found.AgentChanges, err = a.ChangedByAgent(tx); err != nil {
			return survey, err
		}
		if found.Portfolios, err = portfolio.AnyStored(tx, a.ID); err != nil {
			return survey, err
		}
		survey.Accounts = append(survey.Accounts, found)
	}
	return survey, nil
}
