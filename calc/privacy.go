package calc

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc/percent"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/portfolio"
)

// ledgerCall is one call's way to [Ledgers]. It keeps the call to the
// portfolios that the owner ticked, and to percentages if the owner chose those.
type ledgerCall[T any] struct {
	stored Ledgers[T]
	stage  *ops.Stage[T]
	caller ops.Caller
	// whole is set if the caller may see only percentages of what it reads.
	whole *percent.Whole
}

// bindLedger binds a calculation that may read stored data.
func bindLedger[T, In, Out any](gate *ops.Gate[T], stored Ledgers[T], op *ops.Op[In, Out], handle func(ledgerCall[T], context.Context, In) (Out, error)) {
	ops.BindStaged(gate, op, func(stage *ops.Stage[T], caller ops.Caller, in In) (none Out, _ error) {
		if err := checkLimit(in, caller); err != nil {
			return none, err
		}
		c := ledgerCall[T]{stored: stored, stage: stage, caller: caller}
		if readsPortfolios(in) && !caller.Has(api.ScopePortfolio) {
			if err := percent.CheckInput(in); err != nil {
				return none, err
			}
			c.whole = &percent.Whole{}
			stage.Rewrite(func(result json.RawMessage) (json.RawMessage, error) {
				return c.whole.Convert(result, reflect.TypeFor[Out]())
			})
		}
		out, err := inTurn(stage, func(ctx context.Context) (Out, error) { return handle(c, ctx, in) })
		if c.whole != nil && err != nil && ops.CodeOf(err) != ops.Internal {
			masked := *ops.Public(err)
			masked.Message = percent.MaskAmounts(masked.Message)
			return none, &masked
		}
		return out, err
	})
}

func readsPortfolios(input any) bool {
	reader, reads := input.(ops.SourceReader)
	return reads && slices.ContainsFunc(reader.Sources(), func(s ops.Source) bool { return s.Name == api.SourcePortfolios.Name })
}

// admit requires the scope for amounts, unless the call's result is being turned into percentages.
func (c ledgerCall[T]) admit() error {
	if c.whole != nil {
		return nil
	}
	return c.caller.Reads(api.SourceAmounts)
}

// list returns the portfolios that the caller may read.
func (c ledgerCall[T]) list() ([]api.StoredPortfolio, error) {
	if err := c.admit(); err != nil {
		return nil, err
	}
	all, err := c.stored.List(c.stage, c.caller)
	return slices.DeleteFunc(all, func(p api.StoredPortfolio) bool { return !c.caller.ReadsPortfolio(string(p.Name)) }), err
}

// load returns a portfolio. One that the caller may not read looks the same as a missing one.
func (c ledgerCall[T]) load(name api.Name) (Ledger, error) {
	if err := c.admit(); err != nil {
		return Ledger{}, err
	}
	if !c.caller.ReadsPortfolio(string(name)) {
		return Ledger{}, NoPortfolio(name)
	}
	return c.stored.Load(c.stage, c.caller, name)
}

// NoPortfolio is the error for a portfolio that does not exist for the caller.
func NoPortfolio(name api.Name) error {
	return ops.Errorf(ops.NotFound, "this account has no portfolio %s", name).
		WithAdvice(ops.Use(api.PortfolioInspect.Name, "pfin portfolio list").To("list them"))
}

// choose returns the ledgers that a call is about. A caller who may see only percentages
// gets them rescaled, so that not even a rounding or a warning depends on their size.
func (c ledgerCall[T]) choose(in api.LedgerChoice, withOthers bool) (selection, error) {
	s, err := c.find(in)
	switch {
	case err != nil || in.Name == "":
	case withOthers:
		s.others, s.leftOut, err = c.otherLedgers(s.ledgers[0].Name)
	case s.ledgers[0].transfers(arriving):
		s.others, err = c.sendersTo(s.ledgers[0].Name)
	}
	if err != nil || c.whole == nil {
		return s, err
	}
	all := slices.Concat(s.ledgers, s.others)
	entries := make([][]portfolio.Entry, len(all))
	for i, ledger := range all {
		entries[i] = ledger.Entries
	}
	for i, rescaled := range portfolio.Rescale(entries) {
		all[i].Entries = rescaled
		if all[i].Revision != "" {
			all[i].Revision += " rescaled"
		}
	}
	s.unscaled = new(s)
	s.ledgers, s.others, s.whole = all[:len(s.ledgers)], all[len(s.ledgers):], c.whole
	return s, nil
}

// takeAsWhole notes the value that percentages are of, and masks the numbers in the report's sentences.
func (r replayed) takeAsWhole() {
	for _, sentences := range [][]string{r.Holes, r.Notes, r.Unused} {
		for i, sentence := range sentences {
			sentences[i] = percent.MaskNumbers(sentence)
		}
	}
	*r.whole = percent.Whole{Value: r.End, Rates: r.Rates}
}
