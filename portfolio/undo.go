package portfolio

import (
	"slices"
	"strconv"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
)

func (s *Service) listImports(stage *owner.Stage, caller ops.Caller, in api.PortfolioChoice) (list api.PastImports, err error) {
	built, err := s.ledger(stage, caller, in.Name)
	if err != nil {
		return list, err
	}
	imports, err := ops.Get(stage, func(tx *store.Tx) (map[api.Name][]*batch, error) { return describeImports(tx, caller) })
	list = api.PastImports{Imports: []api.PastImport{}, Skipped: built.Skipped}
	for _, b := range imports[in.Name] {
		list.Imports = append(list.Imports, b.shown())
	}
	return list, err
}

func (s *Service) undo(stage *owner.Stage, caller ops.Caller, in api.ImportChoice) (none api.ImportUndone, err error) {
	caller.Note("portfolio", string(in.Name))
	edit, p, err := s.editStored(stage, caller, in.Name)
	if err != nil {
		return none, err
	}
	defer edit.end()
	before, err := edit.current(in.Name)
	if err != nil {
		return none, err
	}
	undone, err := p.takeOut(in.Import)
	if err != nil {
		return none, err
	}
	caller.Note("import", strconv.Itoa(undone.number))
	steps, err := edit.forgetLayout(p.name, undone)
	if err != nil {
		return none, err
	}
	m, err := edit.merge(p)
	if err != nil {
		return none, err
	}
	after := m.ledger(p)
	kept := countShared(before, after)
	report := api.ImportUndone{
		Undone: undone.shown(), DryRun: in.Preview, Portfolio: after.summary(),
		Removed: len(before.entries) - kept, Restored: len(after.entries) - kept,
	}
	steps = append(steps, deleteImport(caller, p.name, undone.number), savePortfolio(caller, p, after))
	if !slices.ContainsFunc(p.imports, func(b *batch) bool { return b.Entries+b.Skipped > 0 }) {
		steps = append(steps, deleteUnlessLinked(caller, p.name))
	}
	return report, edit.write(append(steps, fetchPrices(caller))...)
}

func deleteUnlessLinked(caller ops.Caller, name api.Name) step {
	return func(tx *store.Tx) error {
		feeds, err := readFeeds(tx, caller, name)
		if err != nil || len(feeds) > 0 {
			return err
		}
		return deletePortfolio(tx, caller, name)
	}
}

// takeOut removes an import, or with no number the last.
func (p *stored) takeOut(number int) (*batch, error) {
	at := len(p.imports) - 1
	if number != 0 {
		at = slices.IndexFunc(p.imports, func(b *batch) bool { return b.number == number })
	}
	if at < 0 {
		return nil, ops.Errorf(ops.NotFound, "the portfolio %s has no such import", p.name).
			WithAdvice(ops.Use(api.ListPortfolioImports.Name, "pfin portfolio imports "+string(p.name)).To("list them"))
	}
	b := p.imports[at]
	p.imports = slices.Delete(p.imports, at, at+1)
	return b, nil
}

// forgetLayout goes back to the layout before that of an undone import, unless another import was read by it.
func (e *edit) forgetLayout(name api.Name, undone *batch) ([]step, error) {
	if undone.Layout == "" || undone.Layout != e.layouts.digestFor(undone.Fingerprint) {
		return nil, nil
	}
	imports, err := ops.Get(e.stage, func(tx *store.Tx) (map[api.Name][]*batch, error) { return describeImports(tx, e.caller) })
	if err != nil {
		return nil, err
	}
	for portfolio, batches := range imports {
		for _, b := range batches {
			if b.Layout == undone.Layout && (portfolio != name || b.number != undone.number) {
				return nil, nil
			}
		}
	}
	return []step{e.setLayout(undone.Fingerprint, undone.EarlierLayout)}, nil
}

// countShared counts the entries that two ledgers both have.
func countShared(a, b *ledger) (shared int) {
	m := newMerger(nil)
	m.days = byDay(recordsOf(&batch{}, a.entries))
	for _, twin := range m.twins(&batch{}, b.entries) {
		if twin != nil {
			shared++
		}
	}
	return shared
}
