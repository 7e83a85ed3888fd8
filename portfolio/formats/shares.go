package formats

import (
	"errors"
	"regexp"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/portfolio"
)

// readShares reads shares that come or go without a trade. Brokers give their worth as the amount, though no cash moves.
func (r *row) readShares(a *action, e portfolio.Entry) {
	r.identify(&e, true)
	e.Quantity = withSign(r.quantity(), a.sign)
	e.Parent = ticker(r.text(fieldParent))
	if e.Kind == portfolio.Split {
		if e.Quantity.IsZero() {
			e.Ratio = r.splitRatio()
		}
		r.addWithCharges(e)
		return
	}
	r.quote(&e)
	e.Value = r.money(fieldValue).Decimal.Abs()
	if e.Value.IsZero() {
		e.Value = r.amount().Decimal.Abs()
	}
	switch e.Kind {
	case portfolio.Merger:
		e.Amount = r.money(fieldCash).Decimal
		e.Swap = e.Quantity.IsPositive() && (!r.layout.isPlain() || r.isYes(fieldSwap))
	case portfolio.Award:
		if e.Value.IsZero() && e.Price.IsZero() {
			e.Kind = portfolio.Transfer // its cost is unknown, and not zero
		}
	default:
		r.readCost(&e)
	}
	r.addWithCharges(e)
}

// readMergerPair reads a row on which the parent's shares leave and the symbol's arrive.
func (r *row) readMergerPair(a *action, e portfolio.Entry) {
	old := e
	old.Symbol, old.Quantity = ticker(r.text(fieldParent)), r.number(fieldParentQuantity).Decimal.Abs().Neg()
	r.entries = append(r.entries, old)
	r.readShares(a, e)
}

// ratioInWords matches "4:1", "1 for 10" and "3/2": the shares after a split, and before it.
var ratioInWords = regexp.MustCompile(`^(\d{1,6}(?:\.\d{1,6})?)[ -]?(?::|/|for)[ -]?([1-9]\d{0,5})$`)

func (r *row) splitRatio() decimal.Decimal {
	terms := ratioInWords.FindStringSubmatch(r.text(fieldRatio))
	if terms != nil {
		return decimal.RequireFromString(terms[1]).Div(decimal.RequireFromString(terms[2]))
	}
	ratio := r.number(fieldRatio).Decimal
	if before := r.number(fieldParentQuantity).Decimal; before.IsPositive() {
		return ratio.Div(before)
	}
	return ratio
}

// readLeg reads one side of a corporate action that is written as a sale and a purchase. [joinLegs] decides what it was.
func (r *row) readLeg(a *action, e portfolio.Entry) {
	r.identify(&e, true)
	r.quote(&e)
	e.Quantity, e.Amount, e.Parent = withSign(r.quantity(), a.sign), r.amount().Decimal, r.code(fieldParent)
	if e.Amount.Sign() == a.sign {
		r.fail(errors.New("its shares and its cash go the same way"))
	}
	r.entries = append(r.entries, e)
}

func (r *row) addWithCharges(e portfolio.Entry) {
	r.entries = append(r.entries, e)
	r.addCharge(e, portfolio.Fee, r.charge(fieldFee, e.Currency), e.Currency)
	r.addCharge(e, portfolio.Tax, r.charge(fieldTax, e.Currency), e.Currency)
}

func (r *row) readCost(e *portfolio.Entry) {
	e.Amount = r.money(fieldCost).Decimal
	if each := r.money(fieldUnitCost).Decimal; e.Amount.IsZero() && each.IsPositive() {
		lot := portfolio.Entry{Kind: portfolio.Sell, Instrument: e.Instrument, Quantity: e.Quantity, Price: each}
		e.Amount = lot.Signed().Amount
	}
	e.Acquired, e.ZeroCost = r.stamp(fieldAcquired).Date, r.isYes(fieldZeroCost)
}

// readSettlement reads the end of a holding or an option, with any cash that it brought.
func (r *row) readSettlement(a *action, e portfolio.Entry) {
	r.identify(&e, true)
	e.Quantity = withSign(r.quantity(), a.sign)
	amount := r.amount()
	e.Fee = plus(r.charge(fieldFee, e.Currency), r.charge(fieldTradeFee, e.Currency))
	e.Tax = r.charge(fieldTax, e.Currency)
	isPayout := e.Kind == portfolio.Redemption || e.Kind == portfolio.CashInLieu
	isGross := r.layout.chargesApart() || !amount.Valid
	if isPayout && !amount.Valid && r.layout.isPlain() && r.quote(&e) {
		amount = decimal.NewNullDecimal(r.worthAtPrice(e, true))
	}
	switch {
	case isPayout && !amount.Valid && (e.Quantity.IsZero() || e.Kind == portfolio.CashInLieu):
		r.fail(errNoAmount)
	case r.layout.Amounts == amountsSigned || !isPayout && r.layout.isPlain():
	case isPayout:
		amount.Decimal = amount.Decimal.Abs()
	default:
		amount.Decimal = withSign(amount.Decimal, -e.Quantity.Sign())
	}
	e.Amount = amount.Decimal
	if isGross {
		e.Amount = minus(e.Amount, plus(e.Fee, e.Tax))
	}
	r.entries = append(r.entries, e)
}

// readBalance reads a holding at a day's close, or the cash.
func (r *row) readBalance(_ *action, e portfolio.Entry) {
	e.Whole = r.layout.Positions || r.isYes(fieldWhole)
	holding := e
	isCash := r.identify(&holding, true)
	holding.Quantity = r.quantity()
	r.quote(&holding)
	value := r.money(fieldValue)
	// CASH is also a ticker, which comes with a price.
	isCash = isCash || holding.Symbol == "CASH" && (holding.Price.IsZero() || holding.Price.Equal(decimal.New(1, 0)))
	switch {
	case isCash || holding.Symbol == "" && !r.layout.Positions:
		e.Amount = firstValid(r.money(fieldCost), value, r.number(fieldQuantity))
		if r.layout.Positions {
			e.Amount = firstValid(value, r.number(fieldQuantity), r.money(fieldCost))
		}
		r.entries = append(r.entries, e)
	case holding.Symbol == "" || r.text(fieldQuantity) == "" && r.layout.Positions:
		r.fail(errors.New("a position needs a symbol and a quantity"))
	case !holding.Quantity.IsZero() || !r.layout.Positions:
		holding.Value = value.Decimal.Abs()
		r.readCost(&holding)
		holding.Amount = withSign(holding.Amount, holding.Quantity.Sign())
		r.entries = append(r.entries, holding)
	}
}

func firstValid(numbers ...decimal.NullDecimal) decimal.Decimal {
	for _, number := range numbers {
		if number.Valid {
			return number.Decimal
		}
	}
	return decimal.Decimal{}
}
