package portfolio

import (
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/market/schedule"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/portfolio/formats"
)

const (
	maxPortfolios = 50
	// Every change merges all of a portfolio's imports, so they are bounded too, overlaps included.
	maxImports         = 10_000
	maxImportedEntries = 8 * formats.MaxEntries
	maxSkipped         = 10_000
)

func (s *Service) importFile(stage *owner.Stage, caller ops.Caller, in api.PortfolioFile) (none api.PortfolioImported, err error) {
	if err := s.checkName(in.Name); err != nil {
		return none, err
	}
	file, err := stage.File(in.Text)
	if err != nil {
		return none, err
	}
	content, err := formats.ReadAll(file)
	if err != nil {
		return none, err
	}
	edit, err := s.edit(stage, caller)
	if err != nil {
		return none, err
	}
	defer edit.end()
	imports, err := ops.Get(stage, func(tx *store.Tx) (map[api.Name][]*batch, error) { return describeImports(tx, caller) })
	if err != nil {
		return none, err
	}
	in = asLastTime(in, digest(content), imports)
	r, err := edit.read(content, in)
	if err != nil {
		return none, err
	}
	if len(in.Actions) > 0 {
		if in.Layout, err = edit.layoutWithActions(r, in); err != nil {
			return none, err
		}
		if r, err = edit.read(content, in); err != nil {
			return none, err
		}
	}
	if in.Name == "" {
		if in.Name, err = edit.findPortfolio(r, imports); err != nil {
			return none, err
		}
	}
	p, err := edit.openOrStart(in.Name)
	if err != nil {
		return none, err
	}
	if in.IfNew && slices.ContainsFunc(p.imports, func(b *batch) bool { return r.repeats(b, edit.layouts) }) {
		return edit.reportRepeat(in, r)
	}
	return edit.store(p, r, in)
}

// repeats reports whether an earlier import read the same file in the same way.
func (r *reading) repeats(earlier *batch, remembered layouts) bool {
	b := r.batch
	return earlier.Content == b.Content && earlier.File == b.File && earlier.Options == b.Options &&
		earlier.Reader == b.Reader && earlier.Layout == remembered.digestFor(b.Fingerprint)
}

// store makes a reading the next import of a portfolio. Any more steps commit with it.
func (e *edit) store(p *stored, r *reading, in api.PortfolioFile, more ...step) (none api.PortfolioImported, err error) {
	e.caller.Note("portfolio", string(p.name))
	m, err := e.merge(p)
	if err != nil {
		return none, err
	}
	openBefore := m.rows.open()
	remember, err := e.rememberLayout(r, in.Layout)
	if err != nil {
		return none, err
	}
	if remember != nil && len(m.rows.all) > 0 { // it may read some of them
		m, err = e.merge(p)
		if err != nil {
			return none, err
		}
	}
	repeats, err := r.prepare(p, m, in)
	if err != nil {
		return none, err
	}
	did := m.add(r.batch, r.Entries)
	did.Duplicates += repeats
	r.batch.Counts = did.ImportCounts
	built := m.ledger(p)
	if err := checkSize(m, built); err != nil {
		return none, err
	}
	report := e.report(r, m, built, did, openBefore, in)

	if in.Preview {
		return report, e.write()
	}
	if r.onlyNews && r.batch.Entries+r.batch.Skipped == 0 {
		return report, e.write(slices.Concat([]step{savePortfolio(e.caller, p, built)}, more)...)
	}
	p.settings.LastImport = r.batch.number
	report.Import = r.batch.number
	steps := []step{savePortfolio(e.caller, p, built), saveImport(e.caller, p.name, r.batch), fetchPrices(e.caller)}
	return report, e.write(slices.Concat(remember, steps, more)...)
}

// fetchPrices has the next sync of prices come at once, if the owner has added a source.
func fetchPrices(caller ops.Caller) step {
	return schedule.Call{OwnerID: caller.OwnerID(), Operation: api.SyncPrices.Name}.Hasten
}

// rememberLayout returns the step that stores the owner's layout, if it is a new one for this header.
func (e *edit) rememberLayout(r *reading, text string) (remember []step, err error) {
	earlier := e.layouts[r.batch.Fingerprint]
	if text != "" && text != earlier {
		if earlier == "" && len(e.layouts) >= maxLayouts {
			return nil, ops.Errorf(ops.Conflict, "an account may have at most %d layouts", maxLayouts).WithHint("Undoing the imports that used one forgets it")
		}
		r.batch.EarlierLayout = earlier
		remember = []step{e.setLayout(r.batch.Fingerprint, text)}
	}
	r.batch.Layout = e.layouts.digestFor(r.batch.Fingerprint)
	return remember, nil
}

func checkSize(m *merger, built *ledger) error {
	imported := 0
	for _, b := range m.imports {
		imported += b.Entries
	}
	var tooMany *ops.Error
	switch {
	case len(built.entries) > formats.MaxEntries:
		return formats.ErrTooLong
	case len(built.Skipped) > maxSkipped:
		tooMany = ops.Errorf(ops.InputTooLarge, "a portfolio may have at most %d rows that were not understood", maxSkipped)
	case len(m.imports) > maxImports || imported > maxImportedEntries:
		tooMany = ops.Errorf(ops.InputTooLarge, "a portfolio may have at most %d imports, with %d million entries in all", maxImports, maxImportedEntries/1_000_000)
	default:
		return nil
	}
	return tooMany.WithAdvice(ops.Use(api.UndoPortfolioImport.Name, "pfin portfolio undo "+string(built.name)+" IMPORT").To("take out one that a later file repeats"))
}
