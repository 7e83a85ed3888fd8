// Package proposals lets an agent ask for paper trades that only a person can place.
//
// Its laws:
//
//   - Nothing that an agent can call sends an order.
//   - An approval is of exactly what was reviewed, and works once.
//   - A check that cannot be made fails, as does every one while trading is halted.
//   - A proposal reaches a paper broker, and never what the pipeline manages.
package proposals

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
)

// Service holds the proposals of all accounts.
type Service struct {
	Accounts *owner.Service
	// URL is where the console is.
	URL string
}

// Bind gives the gate this package's operations.
func (s *Service) Bind(gate *ops.Gate[*store.Tx]) {
	ops.BindStaged(gate, api.PreflightProposal, s.preflight)
	ops.BindStaged(gate, api.CreateProposal, s.create)
	ops.Bind(gate, api.GetProposal, s.get)
	ops.Bind(gate, api.ListProposals, s.list)
	ops.Bind(gate, api.WithdrawProposal, s.withdraw)
	ops.BindStaged(gate, api.ReconcileProposal, s.reconcile)
	ops.BindStaged(gate, api.ReviewProposal, s.review)
	ops.BindStaged(gate, api.ApproveProposal, s.approve)
	ops.Bind(gate, api.RejectProposal, s.reject)
}

type proposal struct {
	api.Proposal
	account *owner.Account
}

var errNoProposal = ops.Errorf(ops.NotFound, "there is no such proposal")

// load returns a proposal of the caller's account, or for an operation that has
// no account, of any of the owner's.
func (s *Service) load(tx *store.Tx, caller ops.Caller, id string) (p proposal, err error) {
	var accountID string
	err = tx.Row(`SELECT id, account_id, agent, status, rationale, planned, tolerance, created_at, expires_at FROM proposals WHERE id = $1`, id).
		Scan(&p.ID, &accountID, &p.Agent, &p.Status, &p.Rationale, store.JSON(&p.Planned), &p.PriceTolerance, store.Time(&p.CreatedAt), store.Time(&p.ExpiresAt))
	if errors.Is(err, store.ErrNoRows) {
		return p, errNoProposal
	}
	if err != nil {
		return p, err
	}
	p.account, err = owner.LoadByID(tx, accountID)
	if err != nil {
		return p, err
	}
	if p.account.OwnerID != caller.OwnerID() || cmp.Or(caller.AccountID(), accountID) != accountID {
		return p, errNoProposal
	}
	caller.NoteAccount(accountID)
	p.Account = p.account.Ref()
	if !caller.MayOpen(ops.Origin{Author: ops.AuthorOf(ops.Agent, p.Agent), Private: true}) {
		p.Rationale = "" // it may quote what only its author could read
	}
	switch {
	case p.Status == api.ProposalPending && !tx.Now.Before(p.ExpiresAt):
		p.Status = api.ProposalExpired
	case p.Status == api.ProposalPending:
		p.ApprovalURL = s.URL + "/console/#/approvals/" + p.ID
	case p.Status == api.ProposalSubmitted:
		p.Orders, err = p.account.OrdersFrom(tx, p.ID, 0)
		if !slices.ContainsFunc(p.Orders, func(o api.Order) bool { return o.Status.Working() }) {
			p.Status = api.ProposalReconciled
		}
	}
	return p, err
}

func (s *Service) get(tx *store.Tx, caller ops.Caller, in api.ByID) (api.Proposal, error) {
	p, err := s.load(tx, caller, in.ID)
	return p.Proposal, err
}

func (s *Service) list(tx *store.Tx, caller ops.Caller, query api.ProposalQuery) (page api.ProposalList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	ids, err := store.All(tx, store.Column[string], `SELECT id FROM proposals WHERE account_id = $1 AND (created_at, id) < ($2, $3)
		AND ((status = 'pending' AND expires_at > $4) OR NOT $5) ORDER BY created_at DESC, id DESC LIMIT $6`,
		caller.AccountID(), cursor.Number, cursor.ID, tx.Now, query.Pending, query.Size()+1)
	if err != nil {
		return page, err
	}
	found := make([]api.Proposal, len(ids))
	for i, id := range ids {
		found[i], err = s.get(tx, caller, api.ByID{ID: id})
		if err != nil {
			return page, err
		}
	}
	page.Proposals, page.More = api.Trim(found, query.Size(), func(p api.Proposal) string { return store.CursorAt(p.CreatedAt, p.ID) })
	return page, err
}

func (s *Service) withdraw(tx *store.Tx, caller ops.Caller, in api.ByID) (api.Proposal, error) {
	p, err := s.load(tx, caller, in.ID)
	if err != nil {
		return api.Proposal{}, err
	}
	if !caller.MayStop(ops.AuthorOf(ops.Agent, p.Agent)) {
		return api.Proposal{}, ops.Errorf(ops.Forbidden, "another agent made this proposal")
	}
	return s.settle(tx, caller, in.ID, api.ProposalWithdrawn)
}

func (s *Service) reject(tx *store.Tx, caller ops.Caller, in api.ByID) (api.Proposal, error) {
	return s.settle(tx, caller, in.ID, api.ProposalRejected)
}

// settle takes a proposal out of pending, once.
func (s *Service) settle(tx *store.Tx, caller ops.Caller, id, status string) (api.Proposal, error) {
	p, err := s.load(tx, caller, id)
	if err != nil {
		return api.Proposal{}, err
	}
	if p.Status != api.ProposalPending {
		return api.Proposal{}, ops.Errorf(ops.Conflict, "the proposal is no longer pending: it is %s", p.Status)
	}
	caller.Note("proposal", id)
	if err := tx.Exec(`UPDATE proposals SET status = $2 WHERE id = $1`, id, status); err != nil {
		return api.Proposal{}, err
	}
	return s.get(tx, caller, api.ByID{ID: id})
}

func (s *Service) reconcile(stage *owner.Stage, caller ops.Caller, in api.ByID) (api.Proposal, error) {
	load := func(tx *store.Tx) (proposal, error) { return s.load(tx, caller, in.ID) }
	p, err := ops.Get(stage, load)
	if err != nil || p.Status != api.ProposalSubmitted {
		return p.Proposal, err
	}
	if err := s.Accounts.Track(stage, caller, p.account, p.Orders[0].Mode); err != nil {
		return api.Proposal{}, err
	}
	p, err = ops.Get(stage, load)
	if err == nil && p.Status == api.ProposalSubmitted && p.Orders[0].Mode.Simulated() {
		p.Warnings = []string{"The simulator fills these after the close of " + p.Orders[0].TradeOn.String() + ", once the library has that day's prices."}
	}
	return p.Proposal, err
}
