// Package portfolio keeps brokers' exports as ledgers, and supplies those, linked
// accounts and the library's prices to the portfolio pack.
//
// A portfolio is its imports and the owner's settings. Each import keeps all that its file
// said, and the ledger is what they come to when they are merged in order. It is stored
// ready to load, and built again whenever an import, a setting, a layout or the readers change.
//
// Its laws:
//
//   - A row is an entry, a total or notice, or is kept and named as not understood.
//   - Importing a row again never doubles it, and two identical trades stay two.
//   - Undoing an import gives the ledger that the others would have given.
//   - A whole account number is stored, to tell accounts apart, and never leaves.
//   - Files are read and merged before the write that stores them.
//   - A cached ledger or report is used only if what it was made from is what is stored now.
package portfolio

import (
	"slices"
	"sync"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/calc"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/portfolio/ibkr"
	"github.com/pfin/pfin/quant/calendar"
)

// Service holds the portfolios of all accounts. It is the service's [calc.Ledgers].
type Service struct {
	Accounts *owner.Service
	// Flex is where Interactive Brokers' statements come from.
	Flex ibkr.Service

	// ledgers and their needs are by revision.
	ledgers cache[*ledger]
	needs   cache[ledgerNeeds]
	reports cache[cachedReport]
	// histories has the [history] of each linked broker that has been read.
	histories sync.Map
}

// Bind gives the gate the owner's operations.
func (s *Service) Bind(gate *ops.Gate[*store.Tx]) {
	ops.BindStaged(gate, api.ImportPortfolio, s.importFile)
	ops.BindStaged(gate, api.ListPortfolios, s.listForOwner)
	ops.BindStaged(gate, api.RemovePortfolio, s.remove)
	ops.BindStaged(gate, api.ListPortfolioImports, s.listImports)
	ops.BindStaged(gate, api.UndoPortfolioImport, s.undo)
	ops.BindStaged(gate, api.DismissPortfolioRows, s.dismiss)
	ops.BindStaged(gate, api.SetPortfolio, s.set)
	ops.BindStaged(gate, api.ExportPortfolio, s.export)
	ops.BindStaged(gate, api.LinkPortfolio, s.link)
	ops.BindStaged(gate, api.SyncPortfolios, s.sync)
	ops.Bind(gate, api.UnlinkPortfolio, s.unlink)
	s.bindPlanning(gate)
}

// List returns the account's portfolios that have entries to explain, and then its linked brokers.
func (s *Service) List(stage *owner.Stage, caller ops.Caller) (list []api.StoredPortfolio, err error) {
	err = s.readCurrent(stage, caller, "", func(tx *store.Tx) (err error) {
		list, err = s.storedAndLinked(tx, caller)
		return err
	})
	return slices.DeleteFunc(list, func(p api.StoredPortfolio) bool { return !p.Linked && p.Entries == 0 }), err
}

func (s *Service) storedAndLinked(tx *store.Tx, caller ops.Caller) ([]api.StoredPortfolio, error) {
	list, err := summaries(tx, caller)
	if err != nil {
		return nil, err
	}
	account, err := owner.Load(tx, caller)
	if err != nil {
		return nil, err
	}
	links, _, err := s.Accounts.Links(tx, account)
	for _, link := range links {
		list = append(list, api.StoredPortfolio{Name: api.Name(link.Mode), Linked: true})
	}
	return list, err
}

func (s *Service) listForOwner(stage *owner.Stage, caller ops.Caller, _ api.None) (list api.PortfolioList, err error) {
	err = s.readCurrent(stage, caller, "", func(tx *store.Tx) (err error) {
		if list.Portfolios, err = s.storedAndLinked(tx, caller); err != nil {
			return err
		}
		if list.Accounts, err = allAccounts(tx, caller); err != nil {
			return err
		}
		feeds, err := readFeeds(tx, caller, "")
		for _, f := range feeds {
			list.Feeds = append(list.Feeds, f.PortfolioFeed)
		}
		return err
	})
	return list, err
}

// Load returns a stored ledger, or that of a linked broker.
func (s *Service) Load(stage *owner.Stage, caller ops.Caller, name api.Name) (calc.Ledger, error) {
	if s.isLinked(name) {
		return s.loadLinked(stage, caller, name)
	}
	built, err := s.ledger(stage, caller, name)
	if err != nil {
		return calc.Ledger{}, err
	}
	if len(built.entries) == 0 {
		return calc.Ledger{}, ops.Errorf(ops.NotFound, "the portfolio %s has no entries yet", name)
	}
	loaded := built.forCalculation(calendar.LastClosed(s.Accounts.DB.Now()))
	loaded.FeedStopped, err = ops.Get(stage, func(tx *store.Tx) (calendar.Date, error) { return feedStopped(tx, caller, name) })
	return loaded, err
}

func (s *Service) remove(stage *owner.Stage, caller ops.Caller, in api.PortfolioChoice) (none api.None, err error) {
	caller.Note("portfolio", string(in.Name))
	edit, err := s.edit(stage, caller)
	if err != nil {
		return none, err
	}
	defer edit.end()
	return none, edit.write(func(tx *store.Tx) error {
		if _, err := s.deleteFeed(tx, caller, in.Name); err != nil {
			return err
		}
		return deletePortfolio(tx, caller, in.Name)
	})
}
