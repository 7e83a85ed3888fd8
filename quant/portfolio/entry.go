package portfolio

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Entry is one line of a ledger. Quantity and Amount are signed: what leaves is negative.
// Money is in Currency, except that Price is in Listing if that is set.
type Entry struct {
	Date calendar.Date `json:"date"`
	// Order is the entry's place in its day, from 1: its time in seconds, or its rank in the export.
	// Among entries of the same Order the ledger's order holds, but a sale waits for shares that come later that day.
	Order int32 `json:"order,omitempty"`
	Kind  Kind  `json:"kind"`
	// Account is the last digits of the broker's account, and never its whole number.
	// Entries without one belong to the ledger's only account, or else form one of their own.
	Account string `json:"account,omitempty"`
	// Symbol is the ticker of that day, or else the ISIN, the CUSIP or a name. An option's comes from [Option.Symbol].
	Symbol string `json:"symbol,omitempty"`
	// Instrument is whatever else is known of Symbol, or nil. Entries may share one.
	Instrument *Instrument `json:"instrument,omitempty"`

	// Quantity counts shares, contracts, or a bond's face value.
	Quantity decimal.Decimal `json:"quantity,omitzero"`
	// Ratio is the shares after a Split for each one before, where the export gives that in place of a Quantity.
	Ratio decimal.Decimal `json:"ratio,omitzero"`
	// Price is as quoted: see [Instrument.Multiplier].
	Price  decimal.Decimal `json:"price,omitzero"`
	Amount decimal.Decimal `json:"amount,omitzero"`
	// Fee and Tax were charged within Amount. They are positive, and negative if refunded.
	// On a trade both are part of the cost or the proceeds.
	Fee decimal.Decimal `json:"fee,omitzero"`
	Tax decimal.Decimal `json:"tax,omitzero"`
	// Accrued is the interest within the Amount of a bond's trade. It is positive.
	Accrued decimal.Decimal `json:"accrued,omitzero"`
	// Value is what the export says that the shares were worth, on an entry that is no trade. Its sign is ignored.
	Value    decimal.Decimal `json:"value,omitzero"`
	Currency string          `json:"currency"`
	// Listing is the currency in which the symbol is quoted, if that is another. GBX is pence.
	Listing string `json:"listing,omitempty"`
	// Rate is the trade's own exchange rate: how much of Listing one unit of Currency bought.
	Rate decimal.Decimal `json:"rate,omitzero"`
	// CashAfter is the export's running balance: the account's cash in Currency after this entry.
	CashAfter decimal.NullDecimal `json:"cash_after,omitzero"`

	Effect Effect `json:"effect,omitempty"`
	// Parent is the symbol that a spin-off came from, or that a merger's arrival replaces, if the export says.
	Parent string `json:"parent,omitempty"`
	// Acquired is when the shares of a Transfer or a Balance were first bought, if the export says.
	// On a payment that corrects an earlier one, such as a refund of last year's tax, it is that payment's day.
	Acquired calendar.Date `json:"acquired,omitzero"`
	// ZeroCost says that the shares of a Transfer or a Balance cost nothing. Otherwise no Amount means an unknown cost.
	ZeroCost bool `json:"zero_cost,omitempty"`
	// Swap says that a Merger's arrival replaces other shares, even if the ledger lacks them.
	Swap bool `json:"swap,omitempty"`
	// Cancels takes back an earlier trade. The entry has that trade's Kind, and the opposite Quantity and Amount.
	// Whatever cash it does not return is a fee.
	Cancels bool `json:"cancels,omitempty"`
	// Whole marks the balances of a list of all holdings, which may be none.
	Whole bool `json:"whole,omitempty"`
	// ID is the broker's name for the entry. The accounting ignores it.
	ID string `json:"id,omitempty"`
}

// Signed returns an entry with the signs that its kind implies, for sources
// that leave them out. A trade with no amount gets it from its price and charges.
func (e Entry) Signed() Entry {
	e.Fee, e.Tax, e.Accrued = e.Fee.Abs(), e.Tax.Abs(), e.Accrued.Abs()
	switch e.Kind {
	case Buy:
		e.Quantity, e.Amount = e.Quantity.Abs(), e.Amount.Abs().Neg()
	case Sell, Redemption, CashInLieu:
		e.Quantity, e.Amount = e.Quantity.Abs().Neg(), e.Amount.Abs()
	case Withdrawal, Fee, Tax:
		e.Amount = e.Amount.Abs().Neg()
	}
	if e.isTrade() && e.Amount.IsZero() && e.Price.IsPositive() {
		e.Amount = e.amountAtPrice()
	}
	return e
}

// amountAtPrice returns the cash that a trade moves, or zero if that needs a rate which it lacks.
func (e Entry) amountAtPrice() decimal.Decimal {
	worth := e.Quantity.Mul(e.Price).Mul(e.Instrument.multiplier())
	switch {
	case e.Listing == "" || e.Listing == e.Currency:
	case e.Listing == pence && e.Currency == pounds:
		worth = worth.Shift(-2)
	case e.Rate.IsPositive():
		worth = worth.Div(e.Rate)
	default:
		return decimal.Zero
	}
	if e.Kind == Buy {
		worth = worth.Add(e.Accrued)
	} else {
		worth = worth.Sub(e.Accrued)
	}
	return worth.Round(2).Neg().Sub(e.Fee).Sub(e.Tax)
}

// Check says what is wrong with an entry, if anything.
func (e Entry) Check() error { return e.check() }

func (e *Entry) check() error {
	if err := CheckCurrency(e.Currency); err != nil {
		return err
	}
	switch e.Kind {
	case Buy, Sell, Split, Merger, Transfer, SpinOff, Award:
		if e.Symbol == "" || e.Quantity.IsZero() && (e.Kind != Split || !e.Ratio.IsPositive()) {
			return fmt.Errorf("a %s needs a symbol and a quantity", e.Kind)
		}
	case ReturnOfCapital, CashInLieu, Redemption, Expiry, Exercise, Assignment:
		if e.Symbol == "" {
			return fmt.Errorf("an entry of type %s needs a symbol", e.Kind)
		}
	case Deposit, Withdrawal, Dividend, Interest, Fee, Tax, Exchange, Balance:
	default:
		return fmt.Errorf("%.40q is no kind of entry", e.Kind)
	}
	switch {
	case e.Date.IsZero():
		return errors.New("it has no date")
	case e.hasHugeNumber():
		return fmt.Errorf("it has a number, or a quantity times price, of more than %d digits", mostDigits)
	case e.Listing != "" && CheckCurrency(e.Listing) != nil:
		return CheckCurrency(e.Listing)
	case e.Price.IsNegative() || e.Rate.IsNegative():
		return errors.New("its price is negative")
	case e.Cancels && !e.isTrade():
		return errors.New("only a trade can be cancelled: give this one the opposite sign")
	case !e.hasItsSigns():
		return fmt.Errorf("its signs are not those of a %s", e.Kind)
	case !e.takesCharges() && (!isZero(e.Fee) || !isZero(e.Tax)):
		return errors.New("only a trade has a fee, or a payment of income: give this one a row of its own")
	}
	return nil
}

func (e *Entry) hasHugeNumber() bool {
	for _, number := range e.numbers() {
		if *number != (decimal.Decimal{}) && tooLarge(number) {
			return true
		}
	}
	if worthTooLarge(&e.Quantity, &e.Price) {
		return true
	}
	return e.Instrument != nil && (tooLarge(&e.Instrument.Multiplier) || tooLarge(&e.Instrument.Option.Strike))
}

func (e *Entry) hasItsSigns() bool {
	quantity, amount := e.Quantity.Sign(), e.Amount.Sign()
	if e.Cancels {
		quantity, amount = -quantity, -amount
	}
	switch e.Kind {
	case Buy:
		return quantity > 0 && amount <= 0
	case Sell, Redemption, CashInLieu:
		return quantity <= 0
	case SpinOff, Award:
		return quantity > 0
	}
	return true
}

func (e *Entry) takesCharges() bool {
	switch e.Kind {
	case Buy, Sell, Dividend, Interest, Redemption, CashInLieu, Expiry, Exercise, Assignment:
		return true
	}
	return false
}

// CheckCurrency says what a currency must be, if code is not one.
func CheckCurrency(code string) error {
	if len(code) != 3 || strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return fmt.Errorf("%.10q is not a currency such as USD", code)
	}
	return nil
}

func (e *Entry) isTrade() bool { return e.Kind == Buy || e.Kind == Sell }

// statesRate reports whether the entry only gives an exchange rate.
func (e *Entry) statesRate() bool { return e.Kind == Exchange && isZero(e.Amount) }

// ListsHoldings reports whether the entry is a balance that speaks for all of its day's holdings.
func (e Entry) ListsHoldings() bool { return e.Kind == Balance && (e.Whole || e.Symbol != "") }

// MovesShares reports whether the entry changes a holding.
func (e Entry) MovesShares() bool { return e.Kind.movesShares() }

func (k Kind) movesShares() bool {
	switch k {
	case Buy, Sell, Split, Merger, Transfer, SpinOff, Redemption, Award, CashInLieu, Expiry, Exercise, Assignment:
		return true
	}
	return false
}
