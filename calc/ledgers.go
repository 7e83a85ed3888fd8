package calc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc/percent"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// Ledger is a stored portfolio, or a supplied one, which has no name.
type Ledger struct {
	Name api.Name
	// Revision changes whenever a stored one's entries do. Other ledgers have none.
	Revision string
	// Entries are only read, so the service may hand out the same ones again.
	Entries []portfolio.Entry
	// Accounts and SpinOffs are the settings that the exports and the owner gave.
	Accounts []portfolio.Account
	SpinOffs []portfolio.SpinOffCost
	// Unread has the date and account of each skipped row. Without it, they count as unknown.
	Unread  []portfolio.UnreadRow
	Skipped []api.SkippedRow
	// Today is the day at which a stored one is valued by default.
	Today calendar.Date
	// FeedStopped is the day of the last statement from its broker, if the later ones have failed to come.
	FeedStopped calendar.Date
}

// Ledgers is the stored data that the portfolio pack reads. Only the service has it.
type Ledgers[T any] interface {
	Planning[T]
	List(stage *ops.Stage[T], caller ops.Caller) ([]api.StoredPortfolio, error)
	Load(stage *ops.Stage[T], caller ops.Caller, name api.Name) (Ledger, error)
	WithPrices(stage *ops.Stage[T], caller ops.Caller, use func(Prices) error) error
}

// selection is the ledgers that a call is about.
type selection struct {
	// name is empty for a supplied ledger, and for several.
	name      api.Name
	accountID string
	ledgers   []Ledger
	// others are not reported on. They only count for wash sales, and for the cost of shares that came from them.
	others []Ledger
	// leftOut says which portfolios a call about all of them does not cover.
	leftOut []string
	// whole is set if the caller may see only percentages.
	whole *percent.Whole
	// unscaled then has the real amounts, which are only for the owner.
	unscaled *selection
	// toListHoles tells the caller how to see all of those.
	toListHoles string
}

func (c ledgerCall[T]) find(in api.LedgerChoice) (s selection, err error) {
	switch {
	case in.Transactions != nil:
		supplied, err := suppliedLedger(in)
		return selection{ledgers: []Ledger{supplied}}, err
	case in.Name == "":
		return c.findAll()
	}
	name, account, _ := strings.Cut(string(in.Name), "/")
	c.caller.Note("portfolio", name)
	ledger, err := c.load(api.Name(name))
	return selection{name: in.Name, accountID: account, ledgers: []Ledger{ledger}}, err
}

// findAll takes every portfolio of real money, or else the paper one.
func (c ledgerCall[T]) findAll() (s selection, err error) {
	list, err := c.list()
	if err != nil {
		return s, err
	}
	list = slices.DeleteFunc(list, func(p api.StoredPortfolio) bool { return !p.Linked && p.Entries == 0 })
	if len(list) == 0 {
		return s, ops.Invalid("transactions", "this account has no stored portfolio: give transactions").
			WithAdvice(ops.Run("pfin portfolio import FILE --name NAME").To("add one"))
	}
	var names []string
	for _, p := range list {
		if p.Linked && strings.HasPrefix(string(p.Name), "paper-") && len(list) > 1 {
			s.leftOut = append(s.leftOut, fmt.Sprintf("%s is not covered, since it holds no real money.", p.Name))
			continue
		}
		ledger, err := c.load(p.Name)
		if code := ops.CodeOf(err); p.Linked && len(s.ledgers) > 0 && (code == ops.Locked || code == ops.Unavailable) {
			s.leftOut = append(s.leftOut, fmt.Sprintf("%s is not covered, since its broker cannot be asked now.", p.Name))
			continue
		}
		if err != nil {
			return s, err
		}
		s.ledgers, names = append(s.ledgers, ledger), append(names, string(p.Name))
	}
	if len(names) == 1 {
		s.name = api.Name(names[0])
	}
	c.caller.Note("portfolio", strings.Join(names, " "))
	return s, nil
}

// replayed is a selection, explained.
type replayed struct {
	*portfolio.Report
	selection
}

// explain completes a query with the selection's ledgers, and answers it. The library may be nil.
func (s selection) explain(ctx context.Context, q portfolio.Query, library Prices) (r replayed, err error) {
	q.Account = s.accountID
	var revisions []string
	for i, l := range slices.Concat(s.ledgers, s.others) {
		ledger := portfolio.Ledger{Name: string(l.Name), Entries: l.Entries, Accounts: l.Accounts, SpinOffs: l.SpinOffs, Unread: l.Unread}
		ledger.Uncounted = i >= len(s.ledgers)
		if len(l.Unread) < len(l.Skipped) {
			ledger.Unread = []portfolio.UnreadRow{{}}
		}
		q.Ledgers, q.Today = append(q.Ledgers, ledger), max(q.Today, l.Today)
		revisions = append(revisions, l.Revision)
	}
	r.selection = s
	if library == nil {
		r.Report, err = portfolio.Explain(ctx, q)
	} else {
		r.Report, err = library.Explain(ctx, q, revisions)
	}
	if err == nil && s.whole != nil {
		r.takeAsWhole()
	}
	_, isLibrary := errors.AsType[portfolio.LibraryError](err)
	switch {
	case err == nil, isLibrary, ctx.Err() != nil:
		return r, cmp.Or(ctx.Err(), err)
	case errors.Is(err, portfolio.ErrNoAccount):
		return replayed{}, ops.Errorf(ops.NotFound, "%s has no such account", s.ledgers[0].Name).
			WithAdvice(ops.Use(api.PortfolioSnapshot.Name, "pfin portfolio show "+string(s.ledgers[0].Name)).To("list its accounts"))
	}
	return replayed{}, ops.Errorf(ops.InvalidInput, "%v", err)
}

// replay answers a query about the chosen ledgers, with their prices.
func (c ledgerCall[T]) replay(ctx context.Context, in api.PricedLedger, q portfolio.Query) (r replayed, err error) {
	s, err := c.choose(in.LedgerChoice, q.WashSales)
	if err != nil {
		return r, err
	}
	s.toListHoles = c.caller.Advise(ops.Use(api.PortfolioInspect.Name, "").To(`list them, with show "holes"`))
	q.Currency = strings.ToUpper(in.Currency)
	for _, p := range in.Prices {
		q.Quotes = append(q.Quotes, portfolio.Quote{Symbol: string(p.Symbol), Date: p.Date, Price: p.Price.Decimal})
	}
	if in.Transactions != nil && !in.Library {
		return s.explain(ctx, q, nil)
	}
	err = c.stored.WithPrices(c.stage, c.caller, func(library Prices) (err error) {
		r, err = s.explain(ctx, q, library)
		return err
	})
	return r, err
}

// Review returns the warnings that a ledger has whatever its prices, and how it compares with its statements.
func (l Ledger) Review(ctx context.Context) (warnings []string, reconciliations []api.Reconciliation) {
	r, err := selection{ledgers: []Ledger{l}}.explain(ctx, portfolio.Query{EndsOnly: true}, nil)
	if err != nil {
		return []string{err.Error()}, nil
	}
	r.Gaps, r.UnknownGains = nil, 0
	return r.disclosure().Warnings, r.latestReconciliations()
}
