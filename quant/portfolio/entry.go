// Package portfolio does the accounting of a real portfolio, in exact decimals.
//
// [Explain] replays a ledger against dated prices. Its laws:
//
//   - The start value, the net deposits and the parts of the profit sum to the end value exactly.
//   - An entry's amount is the cash that moved, whatever quantity times price comes to.
//   - Lots are sold first in, first out, and trading fees are part of cost and proceeds.
//   - No price or rate is made up. What stands in for one is disclosed, as is a hole in the history.
package portfolio

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Kind says what an entry does.
type Kind string

// The kinds of entry.
const (
	Buy        Kind = "buy"
	Sell       Kind = "sell"
	Deposit    Kind = "deposit"
	Withdrawal Kind = "withdrawal"
	Dividend   Kind = "dividend"
	Interest   Kind = "interest"
	Fee        Kind = "fee"
	Tax        Kind = "tax"
	// Exchange is one side of a currency conversion.
	Exchange Kind = "exchange"
	// Split gives the shares added, or taken away.
	Split Kind = "split"
	// Merger is one side of a swap of shares. What arrives inherits the lots of what left that day.
	Merger Kind = "merger"
	// Transfer moves shares in or out. Its amount is their cost, if known.
	Transfer Kind = "transfer"
	// Balance states a holding and its cost at the day's close, or without a
	// symbol the cash. A day's balances list every holding.
	Balance Kind = "balance"
)

// Entry is one line of a ledger. Quantity and Amount are signed: what leaves is negative.
type Entry struct {
	Date     calendar.Date   `json:"date"`
	Kind     Kind            `json:"kind"`
	Symbol   string          `json:"symbol,omitempty"`
	Quantity decimal.Decimal `json:"quantity,omitzero"`
	Price    decimal.Decimal `json:"price,omitzero"`
	Amount   decimal.Decimal `json:"amount,omitzero"`
	// Fee is the part of a trade's amount that was a fee.
	Fee      decimal.Decimal `json:"fee,omitzero"`
	Currency string          `json:"currency"`
	// Listing is the currency of the symbol's market prices, if that is another.
	Listing string `json:"listing,omitempty"`
	// Whole marks the balances of a list of all holdings, which may be none.
	Whole bool `json:"whole,omitempty"`
	// ID is the broker's name for the entry. The accounting ignores it.
	ID string `json:"id,omitempty"`
}

// Signed returns an entry with the signs that its kind implies, for sources
// that leave them out. A trade with no amount gets it from its price and fee.
func (e Entry) Signed() Entry {
	e.Fee = e.Fee.Abs()
	switch e.Kind {
	case Buy:
		e.Quantity, e.Amount = e.Quantity.Abs(), e.Amount.Abs().Neg()
	case Sell:
		e.Quantity, e.Amount = e.Quantity.Abs().Neg(), e.Amount.Abs()
	case Withdrawal, Fee, Tax:
		e.Amount = e.Amount.Abs().Neg()
	}
	if e.isTrade() && e.Amount.IsZero() && e.Price.IsPositive() {
		e.Amount = cents(e.Quantity.Mul(e.Price)).Neg().Sub(e.Fee)
	}
	return e
}

// Check says what is wrong with an entry, if anything.
func (e Entry) Check() error {
	if err := CheckCurrency(e.Currency); err != nil {
		return err
	}
	switch e.Kind {
	case Buy, Sell, Split, Merger, Transfer:
		if e.Symbol == "" || e.Quantity.IsZero() {
			return fmt.Errorf("a %s needs a symbol and a quantity", e.Kind)
		}
	case Deposit, Withdrawal, Dividend, Interest, Fee, Tax, Exchange, Balance:
	default:
		return fmt.Errorf("%.40q is no kind of entry", e.Kind)
	}
	switch {
	case e.Date.IsZero():
		return errors.New("it has no date")
	case e.Price.IsNegative():
		return errors.New("its price is negative")
	case e.Kind == Buy && (e.Quantity.IsNegative() || e.Amount.IsPositive()), e.Kind == Sell && e.Quantity.IsPositive():
		return fmt.Errorf("its signs are not those of a %s", e.Kind)
	case !e.isTrade() && !e.Fee.IsZero():
		return errors.New("only a trade has a fee: give this one a row of its own")
	case e.Kind == Balance && e.Quantity.IsNegative():
		return errors.New("short positions are not supported")
	}
	return nil
}

// CheckCurrency says what a currency must be, if code is not one.
func CheckCurrency(code string) error {
	if len(code) != 3 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return fmt.Errorf("%.10q is not a currency such as USD", code)
	}
	return nil
}

func (e Entry) isTrade() bool { return e.Kind == Buy || e.Kind == Sell }

// ListsHoldings reports whether the entry is a balance that speaks for all of its day's holdings.
func (e Entry) ListsHoldings() bool { return e.Kind == Balance && (e.Whole || e.Symbol != "") }

// MovesShares reports whether the entry changes a holding.
func (e Entry) MovesShares() bool {
	return e.isTrade() || e.Kind == Split || e.Kind == Merger || e.Kind == Transfer
}

func (e Entry) movesCash() bool { return e.isTrade() || !e.MovesShares() && e.Kind != Balance }

// sharePrice is what the entry says that one share was worth, or zero.
func (e Entry) sharePrice() decimal.Decimal {
	switch {
	case e.isTrade():
		return UnitPrice(e.Quantity.Abs(), e.Price, e.Amount.Add(e.Fee).Abs())
	case e.Kind == Transfer, e.Kind == Balance:
		return e.Price
	}
	return decimal.Zero
}

// UnitPrice returns price, unless worth shows that it is not per unit: a bond's is per 100.
func UnitPrice(quantity, price, worth decimal.Decimal) decimal.Decimal {
	if worth.IsZero() || quantity.IsZero() || quantity.Mul(price).Sub(worth).Abs().LessThanOrEqual(worth.Abs().Shift(-1).Add(cent)) {
		return price
	}
	return worth.DivRound(quantity, places)
}

// places is the precision of a derived price or number of shares.
const places = 9

var cent = decimal.New(1, -2)

func cents(amount decimal.Decimal) decimal.Decimal { return amount.Round(2) }
