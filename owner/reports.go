package owner

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

func (s *Service) listPositions(stage *Stage, caller ops.Caller, query api.Listing) (list api.PositionList, err error) {
	a, err := load(stage, caller)
	if err != nil {
		return list, err
	}
	held, err := s.Holdings(stage, a, a.Mode)
	if err != nil {
		return list, err
	}
	list = api.PositionList{Account: a.Ref(), Cash: api.Cents(held.Cash), Positions: []api.Position{}}
	symbolOf := func(position api.Position) string { return string(position.Symbol) }
	positions, more := api.Trim(api.AfterName(held.Positions, query.Cursor, symbolOf), query.Size(), symbolOf)
	list.More = more
	err = stage.Read(func(tx *store.Tx) error {
		managed, err := a.ManagedBook(tx, a.Mode)
		if err != nil {
			return err
		}
		for _, position := range positions {
			position.Managed.Decimal = managed.Quantity(position.Symbol)
			list.Positions = append(list.Positions, position)
		}
		if !a.Mode.Simulated() {
			return nil
		}
		paper, err := a.PaperBook(tx)
		list.Warnings = paper.Stale(Today(tx.Now))
		return err
	})
	return list, err
}

func listActivity(tx *store.Tx, caller ops.Caller, query api.Listing) (api.AuditPage, error) {
	return audit.List(tx, caller.OwnerID(), caller.AccountID(), api.AuditQuery{SkipOwnerReads: true, Page: query.Page})
}
