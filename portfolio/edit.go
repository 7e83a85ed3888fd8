package portfolio

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
)

// stored is all that is kept of a portfolio, apart from the ledger that follows from it.
type stored struct {
	name     api.Name
	settings settings
	// imports are oldest first.
	imports []*batch
}

// edit has an account's portfolios to itself, so that it can take its time between reading them and writing.
type edit struct {
	stage   *owner.Stage
	caller  ops.Caller
	db      *store.DB
	lock    *store.Lock
	layouts layouts
}

// edit waits for its turn. The caller must end it.
func (s *Service) edit(stage *owner.Stage, caller ops.Caller) (*edit, error) {
	lock, err := s.Accounts.DB.Lock(stage.Context(), "portfolios "+caller.AccountID())
	if err != nil {
		return nil, err
	}
	remembered, err := ops.Get(stage, func(tx *store.Tx) (layouts, error) { return readLayouts(tx, caller) })
	if err != nil {
		lock.Unlock()
		return nil, err
	}
	return &edit{stage: stage, caller: caller, db: s.Accounts.DB, lock: lock, layouts: remembered}, nil
}

// editStored is [Service.edit] for a change to a portfolio that must exist.
func (s *Service) editStored(stage *owner.Stage, caller ops.Caller, name api.Name) (*edit, *stored, error) {
	e, err := s.edit(stage, caller)
	if err != nil {
		return nil, nil, err
	}
	p, err := e.open(name)
	if err != nil {
		e.end()
		return nil, nil, err
	}
	return e, p, nil
}

func (e *edit) end() { e.lock.Unlock() }

func (e *edit) open(name api.Name) (*stored, error) {
	return ops.Get(e.stage, func(tx *store.Tx) (*stored, error) { return readPortfolio(tx, e.caller, name) })
}

// openOrStart returns an empty portfolio if there is none of that name.
func (e *edit) openOrStart(name api.Name) (*stored, error) {
	p, err := e.open(name)
	if ops.CodeOf(err) != ops.NotFound {
		return p, err
	}
	list, err := ops.Get(e.stage, func(tx *store.Tx) ([]api.StoredPortfolio, error) { return summaries(tx, e.caller) })
	if len(list) >= maxPortfolios {
		return nil, ops.Errorf(ops.Conflict, "an account may have at most %d portfolios", maxPortfolios).
			WithAdvice(ops.Use(api.RemovePortfolio.Name, "pfin portfolio remove NAME").To("make room"))
	}
	return &stored{name: name}, err
}

// merge merges a portfolio's imports, in order.
func (e *edit) merge(p *stored) (*merger, error) {
	m := newMerger(e.layouts)
	for _, b := range p.imports {
		if err := e.stage.Context().Err(); err != nil {
			return nil, err
		}
		entries, err := b.decode()
		if err != nil {
			return nil, err
		}
		m.add(b, entries)
	}
	return m, nil
}

func (e *edit) build(p *stored) (*ledger, error) {
	m, err := e.merge(p)
	if err != nil {
		return nil, err
	}
	return m.ledger(p), nil
}

// step is part of a write. Whatever is slow was done when it was made.
type step func(*store.Tx) error

// write commits the steps together, with the call's audit entry.
func (e *edit) write(steps ...step) error { return e.stage.Write(e.whileLocked(steps...)) }

func (e *edit) whileLocked(steps ...step) step {
	return func(tx *store.Tx) error {
		if err := e.lock.Check(tx); err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	}
}
