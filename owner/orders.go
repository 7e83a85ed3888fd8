package owner

import (
	"errors"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const selectOrders = `SELECT id, mode, proposal_id, run, trade_on, cancel_requested, planned, execution, created_at FROM orders WHERE account_id = $1 AND `

func scanOrder(row store.Row) (o api.Order, err error) {
	err = row.Scan(&o.ID, &o.Mode, &o.Proposal, &o.Run, &o.TradeOn, &o.CancelRequested, store.JSON(&o.PlannedOrder), store.JSON(&o.Execution), store.Time(&o.CreatedAt))
	return o, err
}

// AddOrders records orders that are not sent yet. origin says where they come
// from, and gives their mode and day.
func (a *Account) AddOrders(tx *store.Tx, origin api.Order, orders []api.PlannedOrder) error {
	for _, planned := range orders {
		err := tx.Exec(`INSERT INTO orders (id, account_id, seq, mode, proposal_id, run, trade_on, symbol, working, cancel_requested, planned, execution, created_at)
			VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM orders WHERE account_id = $2), $3, $4, $5, $6, $7, true, false, $8, $9, $10)`,
			ops.NewID("order"), a.ID, origin.Mode, origin.Proposal, origin.Run, origin.TradeOn, planned.Symbol,
			store.JSON(planned), store.JSON(api.Execution{Status: api.OrderPlanned}), tx.Now)
		if err != nil {
			return err
		}
	}
	return nil
}

func saveOrder(tx *store.Tx, o api.Order) error {
	return tx.Exec(`UPDATE orders SET working = $2, cancel_requested = $3, planned = $4, execution = $5 WHERE id = $1`,
		o.ID, o.Status.Working(), o.CancelRequested, store.JSON(o.PlannedOrder), store.JSON(o.Execution))
}

func findOrder(tx *store.Tx, accountID, id string) (api.Order, error) {
	o, err := scanOrder(tx.Row(selectOrders+`id = $2`, accountID, id))
	if errors.Is(err, store.ErrNoRows) {
		err = ops.Errorf(ops.NotFound, "this account has no such order")
	}
	return o, err
}

// WorkingOrders returns a mode's orders that can still fill, oldest first.
func (a *Account) WorkingOrders(tx *store.Tx, mode api.Mode) ([]api.Order, error) {
	return store.All(tx, scanOrder, selectOrders+`working = $2 AND mode = $3 ORDER BY seq`, a.ID, true, mode)
}

// OrdersFrom returns the orders of a proposal, or with no proposal those of a day's run.
func (a *Account) OrdersFrom(tx *store.Tx, proposalID string, run calendar.Date) ([]api.Order, error) {
	return store.All(tx, scanOrder, selectOrders+`proposal_id = $2 AND run = $3 ORDER BY seq`, a.ID, proposalID, run)
}

// OrdersFor returns the orders for a trading day.
func (a *Account) OrdersFor(tx *store.Tx, day calendar.Date) ([]api.Order, error) {
	return store.All(tx, scanOrder, selectOrders+`trade_on = $2 ORDER BY seq`, a.ID, day)
}

// Turnover is what a day's orders have traded, or still may.
func (a *Account) Turnover(tx *store.Tx, mode api.Mode, day calendar.Date) (sum decimal.Decimal, err error) {
	orders, err := a.OrdersFor(tx, day)
	for _, order := range orders {
		if order.Mode == mode && order.Status.Working() {
			sum = sum.Add(order.Value().Decimal)
		} else if order.Mode == mode {
			sum = sum.Add(order.FilledValue.Decimal)
		}
	}
	return sum, err
}

func getOrder(tx *store.Tx, caller ops.Caller, in api.OrderChoice) (api.Order, error) {
	return findOrder(tx, caller.AccountID(), in.ID)
}

func listOrders(tx *store.Tx, caller ops.Caller, query api.OrderQuery) (page api.OrderList, err error) {
	before := ""
	if query.Cursor != "" {
		if _, err := findOrder(tx, caller.AccountID(), query.Cursor); err != nil {
			return page, ops.Invalid("cursor", "cursor must be the next_cursor of an earlier page")
		}
		before = query.Cursor
	}
	page.Orders, err = store.All(tx, scanOrder, selectOrders+`seq < coalesce((SELECT seq FROM orders WHERE id = $2), 9223372036854775807)
		AND (working OR NOT $3) AND (symbol = $4 OR $4 = '') ORDER BY seq DESC LIMIT $5`, caller.AccountID(), before, query.Working, query.Symbol, query.Size()+1)
	if len(page.Orders) > query.Size() {
		page.Orders = page.Orders[:query.Size()]
		page.NextCursor = page.Orders[query.Size()-1].ID
	}
	return page, err
}

func cancelOrder(e *edit, in api.Cancellation) error {
	order, err := findOrder(e.tx, e.ID, in.ID)
	if err != nil {
		return err
	}
	if !order.Status.Working() {
		return ops.Errorf(ops.Conflict, "the order has already ended: it is %s, with %s shares filled", order.Status, order.Filled)
	}
	e.change.Order = &order
	return e.cancel(order)
}

func (e *edit) cancelPipelineOrders(mode api.Mode) error {
	orders, err := e.WorkingOrders(e.tx, mode)
	for _, order := range orders {
		if err == nil && order.Proposal == "" {
			err = e.cancel(order)
		}
	}
	return err
}

// cancel records the wish. The broker hears of it after the commit, or at the pipeline's next look.
func (e *edit) cancel(order api.Order) error {
	if e.canceled = append(e.canceled, order); order.CancelRequested {
		return nil
	}
	e.differs("orders."+order.ID, order.PlannedOrder.String(), "cancel requested")
	if order.CancelRequested = true; order.Status == api.OrderPlanned {
		order.Status = api.OrderCanceled
	}
	return errors.Join(saveOrder(e.tx, order), e.Nudge(e.tx))
}

// followCancellations cannot fail the write, which has been committed.
func (s *Service) followCancellations(stage *Stage, caller ops.Caller, e *edit, change *api.Change) {
	err := s.Track(stage, caller, e.Account, e.canceled[0].Mode)
	if change.Order != nil {
		if order, readErr := ops.Get(stage, func(tx *store.Tx) (api.Order, error) { return findOrder(tx, e.ID, change.Order.ID) }); readErr == nil {
			change.Order = &order
		}
	}
	if err != nil {
		change.Warnings = append(change.Warnings, "The broker has not been told to cancel yet, and pfin keeps trying: "+ops.Public(err).Error())
	}
}
