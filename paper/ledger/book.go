// Package ledger keeps books: cash and shares in exact decimals, as the sum of
// entries that are only ever appended. The simulator has one for each account,
// and so has the part of a broker account that the pipeline manages.
package ledger

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/quant/calendar"
)

// Book is the sum of a ledger. Change it with its methods, and Save it in the same transaction.
type Book struct {
	ID, OwnerID string
	Cash        decimal.Decimal
	// Deposited is the cash put in, less that taken out.
	Deposited decimal.Decimal
	Holdings  map[api.Symbol]*Holding
	// Day is the last trading day that was closed.
	Day calendar.Date

	// flow is the value moved in since that close, which is no profit.
	flow    decimal.Decimal
	entries int
}

// Holding is the shares of one symbol.
type Holding struct {
	Quantity decimal.Decimal `json:"quantity"`
	Cost     decimal.Decimal `json:"cost"`
	Price    decimal.Decimal `json:"price"`
	PricedOn calendar.Date   `json:"priced_on"`
	// Problem says why it is no longer being priced.
	Problem string `json:"problem,omitempty"`

	OpenedOn calendar.Date `json:"opened_on"`
	SplitOn  calendar.Date `json:"split_on,omitzero"`
	// Actions counts the dividends and splits since it was opened that have been dealt with.
	Actions int `json:"actions,omitempty"`
	// FirstClose is the library's first close for it, kept to notice a rewritten history.
	FirstClose   decimal.Decimal `json:"first_close,omitzero"`
	FirstCloseOn calendar.Date   `json:"first_close_on,omitzero"`
}

// Value is the holding at its last price.
func (h *Holding) Value() decimal.Decimal { return h.Quantity.Mul(h.Price).Round(2) }

// The kinds of entry.
const (
	kindDeposit  = "deposit"
	kindTransfer = "transfer"
	kindTrade    = "trade"
	kindFee      = "fee"
)

// Load returns a book. One that was never saved is empty.
func Load(tx *store.Tx, ownerID, id string) (*Book, error) {
	b := &Book{ID: id, OwnerID: ownerID, Holdings: map[api.Symbol]*Holding{}}
	err := tx.Row(`SELECT cash, day, deposited, flow, entries, holdings FROM books WHERE id = $1`, id).
		Scan(&b.Cash, &b.Day, &b.Deposited, &b.flow, &b.entries, store.JSON(&b.Holdings))
	if errors.Is(err, store.ErrNoRows) {
		err = nil
	}
	return b, err
}

// Save stores the sums.
func (b *Book) Save(tx *store.Tx) error {
	return tx.Exec(`INSERT INTO books (id, owner_id, cash, equity, priced_on, day, deposited, flow, entries, holdings)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (id) DO UPDATE
		SET cash = $3, equity = $4, priced_on = $5, day = $6, deposited = $7, flow = $8, entries = $9, holdings = $10`,
		b.ID, b.OwnerID, b.Cash, b.Equity(), b.PricedOn(), b.Day, b.Deposited, b.flow, b.entries, store.JSON(b.Holdings))
}

// Symbols returns what is held, sorted.
func (b *Book) Symbols() []api.Symbol { return slices.Sorted(maps.Keys(b.Holdings)) }

// Quantity returns how many shares of a symbol are held.
func (b *Book) Quantity(symbol api.Symbol) decimal.Decimal {
	if holding := b.Holdings[symbol]; holding != nil {
		return holding.Quantity
	}
	return decimal.Zero
}

// Equity is the cash plus each holding at its last price.
func (b *Book) Equity() decimal.Decimal {
	equity := b.Cash
	for _, holding := range b.Holdings {
		equity = equity.Add(holding.Value())
	}
	return equity
}

// PricedOn returns the day of the oldest price behind the equity, or none if nothing is held.
func (b *Book) PricedOn() (oldest calendar.Date) {
	for _, holding := range b.Holdings {
		if oldest.IsZero() || holding.PricedOn < oldest {
			oldest = holding.PricedOn
		}
	}
	return oldest
}

type entry struct {
	day            calendar.Date
	kind           string
	symbol         api.Symbol
	quantity, cash decimal.Decimal
	orderID        string
}

// append is the only way that cash or shares change.
func (b *Book) append(tx *store.Tx, e entry) error {
	if !e.quantity.IsZero() {
		holding := b.Holdings[e.symbol]
		if holding.Quantity = holding.Quantity.Add(e.quantity); holding.Quantity.IsNegative() {
			return fmt.Errorf("ledger: %s would leave %s short of %s", e.kind, b.ID, e.symbol)
		} else if holding.Quantity.IsZero() {
			delete(b.Holdings, e.symbol)
		}
	}
	b.Cash = b.Cash.Add(e.cash)
	b.entries++
	return tx.Exec(`INSERT INTO ledger_entries (book_id, seq, day, kind, symbol, quantity, cash, order_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		b.ID, b.entries, e.day, e.kind, e.symbol, e.quantity, e.cash, e.orderID)
}

// Deposit puts cash in, or takes it out if the amount is negative.
func (b *Book) Deposit(tx *store.Tx, day calendar.Date, amount decimal.Decimal) error {
	b.Deposited, b.flow = b.Deposited.Add(amount), b.flow.Add(amount)
	return b.append(tx, entry{day: day, kind: kindDeposit, cash: amount})
}

// Transfer moves shares in at a price, or out if the quantity is negative.
func (b *Book) Transfer(tx *store.Tx, day calendar.Date, symbol api.Symbol, quantity, price decimal.Decimal) error {
	value := quantity.Mul(price).Round(2)
	b.flow = b.flow.Add(value)
	b.account(day, symbol, quantity, value, price)
	return b.append(tx, entry{day: day, kind: kindTransfer, symbol: symbol, quantity: quantity})
}

// Trade books a fill. Its quantity and value are positive on either side.
func (b *Book) Trade(tx *store.Tx, orderID string, order api.PlannedOrder, fill api.Execution) error {
	quantity, value := fill.Filled.Decimal, fill.FilledValue.Decimal
	if order.Side == api.Sell {
		quantity, value = quantity.Neg(), value.Neg()
	}
	if !quantity.IsZero() {
		b.account(fill.FilledOn, order.Symbol, quantity, value.Add(fill.Fee.Decimal), value.DivRound(quantity, 6))
	}
	err := b.append(tx, entry{fill.FilledOn, kindTrade, order.Symbol, quantity, value.Neg(), orderID})
	if err != nil || fill.Fee.IsZero() {
		return err
	}
	return b.append(tx, entry{day: fill.FilledOn, kind: kindFee, cash: fill.Fee.Neg(), orderID: orderID})
}

// account keeps the average cost. A new holding has its first price until a close gives another.
func (b *Book) account(day calendar.Date, symbol api.Symbol, quantity, cost, price decimal.Decimal) {
	holding := b.Holdings[symbol]
	if holding == nil {
		holding = &Holding{OpenedOn: day, Price: price, PricedOn: day}
		b.Holdings[symbol] = holding
	}
	if quantity.IsNegative() && holding.Quantity.IsPositive() {
		cost = holding.Cost.Mul(quantity).DivRound(holding.Quantity, 2)
	}
	holding.Cost = holding.Cost.Add(cost)
}
