package owner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const selectOrders = `SELECT id, mode, proposal_id, run, trade_on, cancel_requested, planned, execution, created_at FROM orders WHERE account_id = $1 AND `

func scanOrder(row store.Row) (o api.Order, err error) {
	err = row.Scan(&o.ID, &o.Mode, &o.Proposal, &o.Run, &o.TradeOn, &o.CancelRequested,
		store.JSON(&o.PlannedOrder), store.JSON(&o.Execution), store.Time(&o.CreatedAt))
	return o, err
}

// AddOrders records orders that are not sent yet. origin gives their mode, their
// day, and the run or the proposal that they come from.
func (a *Account) AddOrders(tx *store.Tx, origin api.Order, orders []api.PlannedOrder) error {
	for _, planned := range orders {
		order := origin
		order.ID, order.CreatedAt = ops.NewID("order"), tx.Now
		order.PlannedOrder, order.Execution = planned, api.Execution{Status: api.OrderPlanned}
		if err := a.insertOrder(tx, order); err != nil {
			return err
		}
	}
	return nil
}

func (a *Account) insertOrder(tx *store.Tx, o api.Order) error {
	return tx.Exec(`INSERT INTO orders (id, account_id, seq, mode, proposal_id, run, trade_on, symbol, working, cancel_requested, planned, execution, created_at)
		VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM orders WHERE account_id = $2), $3, $4, $5, $6, $7, true, false, $8, $9, $10)`,
		o.ID, a.ID, o.Mode, o.Proposal, o.Run, o.TradeOn, o.Symbol, store.JSON(o.PlannedOrder), store.JSON(o.Execution), o.CreatedAt)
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

// PipelineOrders returns a mode's working orders, without those of proposals.
func (a *Account) PipelineOrders(tx *store.Tx, mode api.Mode) ([]api.Order, error) {
	orders, err := a.WorkingOrders(tx, mode)
	return slices.DeleteFunc(orders, func(o api.Order) bool { return o.Proposal != "" }), err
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
		switch {
		case order.Mode != mode:
		case order.Status.Working():
			sum = sum.Add(order.Value().Decimal)
		default:
			sum = sum.Add(order.FilledValue.Decimal)
		}
	}
	return sum, err
}

// turnoverWithout returns the turnover of each working order's day, apart from those orders.
func (a *Account) turnoverWithout(tx *store.Tx, mode api.Mode, working []api.Order) (used map[calendar.Date]decimal.Decimal, err error) {
	used = map[calendar.Date]decimal.Decimal{}
	for _, order := range working {
		if _, known := used[order.TradeOn]; !known {
			used[order.TradeOn], err = a.Turnover(tx, mode, order.TradeOn)
			if err != nil {
				return nil, err
			}
		}
		used[order.TradeOn] = used[order.TradeOn].Sub(order.Value().Decimal)
	}
	return used, nil
}

func getOrder(tx *store.Tx, caller ops.Caller, in api.OrderChoice) (api.Order, error) {
	return findOrder(tx, caller.AccountID(), in.ID)
}

func listOrders(tx *store.Tx, caller ops.Caller, query api.OrderQuery) (page api.OrderList, err error) {
	if query.Cursor != "" {
		if _, err := findOrder(tx, caller.AccountID(), query.Cursor); err != nil {
			return page, api.ErrBadCursor
		}
	}
	page.Orders, err = store.All(tx, scanOrder, selectOrders+`seq < coalesce((SELECT seq FROM orders WHERE id = $2), 9223372036854775807)
		AND (working OR NOT $3) AND (symbol = $4 OR $4 = '') ORDER BY seq DESC LIMIT $5`,
		caller.AccountID(), query.Cursor, query.Working, query.Symbol, query.Size()+1)
	page.Orders, page.More = api.Trim(page.Orders, query.Size(), func(o api.Order) string { return o.ID })
	return page, err
}

// Describe says in a line what an order was, and what became of it.
func Describe(o api.Order) string {
	text := fmt.Sprintf("%s: %s", o.PlannedOrder, o.Status)
	if o.Filled.IsPositive() {
		text += fmt.Sprintf(", %s for %s USD", o.Filled, o.FilledValue)
	}
	if o.Note != "" {
		text += " (" + o.Note + ")"
	}
	return text
}
