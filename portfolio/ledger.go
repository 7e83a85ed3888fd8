package portfolio

import (
	"context"
	"errors"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/portfolio/formats"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// ledger is what a portfolio's imports and settings come to. Once built, it does not change.
type ledger struct {
	name     api.Name
	revision string
	entries  []portfolio.Entry
	ledgerDetails
}

type ledgerDetails struct {
	Accounts []portfolio.Account     `json:"accounts"`
	SpinOffs []portfolio.SpinOffCost `json:"spin_offs,omitempty"`
	Skipped  []api.SkippedRow        `json:"skipped,omitempty"`
	Unread   []portfolio.UnreadRow   `json:"unread,omitempty"`
}

func (l *ledger) summary() api.StoredPortfolio {
	summary := api.StoredPortfolio{Name: l.name, Entries: len(l.entries), Skipped: len(l.Skipped)}
	if len(l.entries) > 0 {
		summary.First, summary.Last = l.entries[0].Date, l.entries[len(l.entries)-1].Date
	}
	return summary
}

func (l *ledger) forCalculation(today calendar.Date) calc.Ledger {
	return calc.Ledger{
		Name: l.name, Revision: l.revision, Entries: slices.Clip(l.entries), Accounts: l.Accounts, SpinOffs: l.SpinOffs,
		Unread: l.Unread, Skipped: l.Skipped, Today: today,
	}
}

// ledger returns a stored portfolio's ledger. While it is in the cache, that takes one small query.
func (s *Service) ledger(stage *owner.Stage, caller ops.Caller, name api.Name) (*ledger, error) {
	var found *ledger
	var encoded []byte
	err := s.readCurrent(stage, caller, name, func(tx *store.Tx) error {
		revision, err := ledgerRevision(tx, caller, name)
		if err != nil {
			return err
		}
		if cached, isCached := s.ledgers.get(revision); isCached {
			found = cached
			return nil
		}
		found, encoded, err = readLedger(tx, caller, name)
		return err
	})
	if err != nil || encoded == nil {
		return found, err
	}
	found.entries, err = portfolio.Decode(encoded)
	if err != nil {
		return nil, err
	}
	s.ledgers.put(found.revision, found, len(found.entries), formats.MaxEntries)
	return found, nil
}

// current returns a portfolio's stored ledger, which is quicker than merging its imports.
func (e *edit) current(name api.Name) (*ledger, error) {
	if err := e.rebuildOutdated(name); err != nil {
		return nil, err
	}
	var found *ledger
	var encoded []byte
	err := e.stage.Read(func(tx *store.Tx) (err error) {
		found, encoded, err = readLedger(tx, e.caller, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	found.entries, err = portfolio.Decode(encoded)
	return found, err
}

var errOutdated = errors.New("a ledger is outdated")

// readCurrent runs read once a portfolio's ledger, or with no name every one, is as today's readers and layouts make it.
func (s *Service) readCurrent(stage *owner.Stage, caller ops.Caller, name api.Name, read func(*store.Tx) error) error {
	err := stage.Read(func(tx *store.Tx) error {
		names, err := outdated(tx, caller, name)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			return errOutdated
		}
		return read(tx)
	})
	if !errors.Is(err, errOutdated) {
		return err
	}
	edit, err := s.edit(stage, caller)
	if err != nil {
		return err
	}
	defer edit.end()
	if err := edit.rebuildOutdated(name); err != nil {
		return err
	}
	return stage.Read(read)
}

// rebuildOutdated changes nothing that the owner stored, so any call may do it, and it is on no record.
func (e *edit) rebuildOutdated(only api.Name) error {
	names, err := ops.Get(e.stage, func(tx *store.Tx) ([]api.Name, error) { return outdated(tx, e.caller, only) })
	if err != nil {
		return err
	}
	for _, name := range names {
		p, err := e.open(name)
		if err != nil {
			return err
		}
		built, err := e.build(p)
		if err != nil {
			return err
		}
		save := savePortfolio(e.caller, p, built)
		if err := e.db.Write(context.WithoutCancel(e.stage.Context()), e.whileLocked(save)); err != nil {
			return err
		}
	}
	return nil
}
