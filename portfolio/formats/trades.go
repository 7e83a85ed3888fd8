package formats

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/portfolio"
)

func (r *row) readTrade(a *action, e portfolio.Entry) {
	if isCash := r.identify(&e, true); isCash {
		return // cash to cash
	}
	e.Quantity = withSign(r.quantity(), a.sign)
	e.Effect, e.Cancels = cmp.Or(a.effect, r.effect()), a.cancels || r.isYes(fieldCancels)
	if a.kind == "" {
		e.Kind = portfolio.Buy
		if e.Quantity.IsNegative() {
			e.Kind = portfolio.Sell
		}
	}
	if e.Cancels && !a.cancels {
		e.Quantity = e.Quantity.Neg()
	}
	hasPrice := r.quote(&e)
	e.Accrued = r.money(fieldAccrued).Decimal.Abs()
	r.chargeTrade(&e)
	e.Amount = r.cashOfTrade(e, hasPrice)
	r.entries = append(r.entries, e)
}

func (r *row) effect() portfolio.Effect {
	switch effect := portfolio.Effect(strings.ToLower(r.text(fieldEffect))); effect {
	case "", portfolio.Opens, portfolio.Closes, portfolio.Nets:
		return effect
	default:
		r.fail(fmt.Errorf("the effect %s is not open, close or net", schema.Quote(string(effect))))
		return ""
	}
}

// chargeTrade gives a trade its fee and tax. A fee in another currency is an entry of its own.
func (r *row) chargeTrade(e *portfolio.Entry) {
	e.Fee = plus(r.charge(fieldFee, e.Currency), r.charge(fieldTradeFee, e.Currency))
	e.Tax = r.charge(fieldTax, e.Currency)
	if e.Cancels && !r.layout.chargesApart() {
		e.Fee, e.Tax = e.Fee.Neg(), e.Tax.Neg()
	}
	if currency := r.code(fieldFeeCurrency); currency != "" && currency != e.Currency {
		r.addCharge(*e, portfolio.Fee, e.Fee, currency)
		e.Fee = decimal.Decimal{}
	}
}

// cashOfTrade returns the cash that moved, after all charges.
func (r *row) cashOfTrade(e portfolio.Entry, hasPrice bool) decimal.Decimal {
	direction := -e.Quantity.Sign()
	amount, charges := r.amount(), plus(e.Fee, e.Tax)
	// People write 0 for an amount that they leave to be worked out.
	if r.layout.isPlain() && amount.Decimal.IsZero() && e.Price.IsPositive() {
		amount.Valid = false
	}
	if !amount.Valid {
		if cash := r.money(fieldCash); cash.Valid {
			return withSign(cash.Decimal, direction)
		}
		return minus(withSign(r.worthAtPrice(e, hasPrice), direction), charges)
	}
	if isAThousandth(amount.Decimal, e) {
		r.fail(errors.New("its amount is a thousandth of its quantity times its price, so the mark in it may separate thousands"))
	}
	if r.layout.Amounts == amountsUnsigned {
		amount.Decimal = withSign(amount.Decimal, direction)
	}
	if r.layout.chargesApart() {
		return minus(plus(amount.Decimal, withSign(e.Accrued, direction)), charges)
	}
	return amount.Decimal
}

// isAThousandth reports whether an amount such as 1.970 fits its trade only as 1970.
func isAThousandth(amount decimal.Decimal, e portfolio.Entry) bool {
	if amount.Exponent() != -3 || e.Listing != "" {
		return false
	}
	bare := portfolio.Entry{Kind: portfolio.Sell, Instrument: e.Instrument, Quantity: e.Quantity, Price: e.Price}
	worth := bare.Signed().Amount
	return amount.Abs().Shift(3).Sub(worth).Abs().LessThan(worth.Shift(-1))
}

// worthAtPrice returns what a trade's shares came to, with accrued interest and before charges.
func (r *row) worthAtPrice(e portfolio.Entry, hasPrice bool) decimal.Decimal {
	if !hasPrice {
		r.fail(errors.New("it has neither an amount nor a price"))
	}
	bare := portfolio.Entry{
		Kind: portfolio.Buy, Instrument: e.Instrument, Quantity: e.Quantity, Price: e.Price, Accrued: e.Accrued,
		Currency: e.Currency, Listing: e.Listing, Rate: e.Rate,
	}
	if e.Listing != "" && !e.Rate.IsPositive() && hundredths[e.Listing] != e.Currency && e.Price.IsPositive() {
		r.fail(fmt.Errorf("its price is in %s, and it has no amount in %s and no rate", e.Listing, e.Currency))
	}
	return bare.Signed().Amount
}

// readPaidInShares reads a payment that buys shares at once, or a charge that sells some.
func (r *row) readPaidInShares(a *action, e portfolio.Entry) {
	payment, trade := e, e
	trade.Kind = portfolio.Buy
	if a.sign < 0 {
		trade.Kind = portfolio.Sell
	}
	isCash := r.identify(&trade, true)
	quantity, amount := r.quantity(), r.amount().Decimal
	trade.Quantity = withSign(quantity, a.sign)
	hasPrice := r.quote(&trade)
	if amount.IsZero() {
		amount = r.worthAtPrice(trade, hasPrice)
	}
	if a.sign > 0 && quantity.IsNegative() {
		r.fail(errors.New("it takes shares away, where it should bring them"))
	}
	payment.Amount, trade.Amount = withSign(amount, a.sign), withSign(amount, -a.sign)
	if a.kind != portfolio.Deposit {
		payment.Symbol, payment.Instrument = trade.Symbol, trade.Instrument
	}
	r.entries = append(r.entries, payment)
	if !isCash {
		r.entries = append(r.entries, trade)
	}
}

// payFromOutside adds the deposit or withdrawal of a row whose cash did not pass through the account.
func (r *row) payFromOutside(e portfolio.Entry) {
	var moved decimal.Decimal
	for _, entry := range r.entries {
		if entry.Currency == e.Currency && movesCash(entry) {
			moved = plus(moved, entry.Amount)
		}
	}
	e.Kind, e.Amount = portfolio.Withdrawal, moved.Neg()
	switch moved.Sign() {
	case 1:
		r.entries = append(r.entries, e)
	case -1:
		e.Kind = portfolio.Deposit
		r.entries = append([]portfolio.Entry{e}, r.entries...)
	}
}

// movesCash reports whether an entry's amount is cash, and not a cost or a balance.
func movesCash(e portfolio.Entry) bool {
	switch e.Kind {
	case portfolio.Balance, portfolio.Transfer, portfolio.SpinOff, portfolio.Award, portfolio.Split:
		return false
	}
	return true
}
