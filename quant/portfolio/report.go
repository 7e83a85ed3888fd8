package portfolio

import (
	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/quant/calendar"
)

// Parts are the sources of a profit. Costs are negative.
type Parts struct {
	// Realized is net of trading fees. Unrealized is the change over the period.
	// Both are measured in the currency of the listing, and leave out what its rate did.
	Realized, Unrealized, Dividends, Interest, Fees, Taxes decimal.Decimal
	// UnknownCost is what the sold shares of unknown cost made while they were in the ledger. It is not their realized gain.
	UnknownCost decimal.Decimal
}

// Sum adds the parts up.
func (p Parts) Sum() decimal.Decimal {
	return decimal.Sum(p.Realized, p.Unrealized, p.Dividends, p.Interest, p.Fees, p.Taxes, p.UnknownCost)
}

// Report explains a period. Its amounts are in Currency, unless they come with their own.
type Report struct {
	Currency string
	From, To calendar.Date
	// PaidIn and PaidOut are both positive, and count shares at their value on the day.
	Start, PaidIn, PaidOut, End decimal.Decimal
	Parts
	// CurrencyEffect is what moving rates, and converting money, made or lost.
	CurrencyEffect decimal.Decimal
	// BySymbol sums to Parts. What belongs to no symbol is under "".
	BySymbol map[string]*Parts
	// UnknownGains counts the closed lots whose realized gain is unknown.
	UnknownGains int
	// Days are for charts: between the first and the last, a value may be a cent off for each holding.
	Days []Day

	// Accounts, Positions, and Cash and Rates, by currency, are as at To. A missing rate is zero.
	Accounts    []AccountSummary
	Positions   []*Position
	Cash, Rates map[string]decimal.Decimal
	// ClosedLots and Income are those of the period, if [Query.Records] asks for them.
	ClosedLots []ClosedLot
	Income     []Income
	// Disposals are those of the period in their order, if [Query.Taxes] asks for them.
	Disposals []*Disposal

	Gaps []Gap
	// Holes are the signs that the history is incomplete.
	Holes []string
	// Notes say what was inferred or corrected, and Unused which prices were left out and why.
	Notes, Unused   []string
	Reconciliations []*Reconciliation

	// known has the price of each symbol that is held or was asked for.
	known map[string]*Position
	priced
}

// Profit is the change in value that deposits and withdrawals do not explain.
func (r *Report) Profit() decimal.Decimal { return r.End.Sub(r.Start).Sub(r.PaidIn).Add(r.PaidOut) }

// Worth returns a position's value in the report's currency.
func (r *Report) Worth(p *Position) decimal.Decimal { return p.worth }

// AccountSummary is one account at the end of the period.
type AccountSummary struct {
	Account
	// Name is such as "schwab/1234".
	Name  string
	Value decimal.Decimal
	// Realized is proceeds less cost as the account saw them, with what exchange rates did in between.
	Realized decimal.Decimal
	Cash     map[string]decimal.Decimal
}

// Position is one account's holding, in its own currency. With no price, its value is its cost.
type Position struct {
	Account          string
	Symbol, Currency string
	// Instrument has the Multiplier that makes Quantity times Price the Value.
	Instrument Instrument
	// Lots are the oldest first, if [Query.Records] asks for them.
	Lots []Lot
	// Quantity, Cost and Value are negative if it is short. Cost is that of the shares whose cost is known.
	Quantity, Cost, Value decimal.Decimal
	// UnknownCost is the number of shares whose cost is unknown.
	UnknownCost decimal.Decimal
	Price       decimal.Decimal
	PricedOn    calendar.Date
	Source      Source
	// Listing is the currency in which it is quoted, and Series the library's prices that fit it, if any do.
	Listing, Series string
	// Tax is the account's treatment, and TaxLots are in the order in which it would sell them. Both need [Query.Taxes].
	Tax     TaxTreatment
	TaxLots []TaxLot

	method LotMethod
	recent *recentTrades
	// underlying is today's ticker of the shares that a call would buy.
	underlying string

	unrealized, worth decimal.Decimal
	gaps              []Gap
}

// Unrealized returns the gain on the shares whose cost is known.
func (p *Position) Unrealized() decimal.Decimal { return p.unrealized }

// Lot is shares that were acquired together. Those from before the ledger have no date, unless the export gives it.
type Lot struct {
	Acquired       calendar.Date
	Quantity, Cost decimal.Decimal
	// UnknownCost is true if the cost, which is then zero, is not known.
	UnknownCost bool
}

// ClosedLot is shares that were sold, bought back or redeemed. Its amounts are in Currency.
// A short one has a negative Quantity, what it was sold for as Proceeds, and what buying it back took as Cost.
// One without shares is a payment beyond what they cost.
type ClosedLot struct {
	Account, Symbol, Currency string
	Lot
	Closed   calendar.Date
	Proceeds decimal.Decimal
}

// Gain returns the proceeds less the cost. It means nothing if the cost is unknown.
func (l ClosedLot) Gain() decimal.Decimal { return l.Proceeds.Sub(l.Cost) }

// LongTerm reports whether the shares were held for more than a year. A short sale never is.
func (l ClosedLot) LongTerm() bool {
	if l.Acquired.IsZero() || l.Quantity.IsNegative() {
		return false
	}
	return l.Closed > anniversary(l.Acquired)
}

// Income is a dividend, interest, a fee or a tax, before anything was withheld from it. Amount is in Currency.
type Income struct {
	Date                      calendar.Date
	Kind                      Kind
	Account, Symbol, Currency string
	Amount                    decimal.Decimal
	// Worth is the amount in the report's currency.
	Worth decimal.Decimal
}

func (l *lot) exported() Lot {
	if l.unknown {
		return Lot{Acquired: l.acquired, Quantity: toDecimal(l.quantity), UnknownCost: true}
	}
	return Lot{Acquired: l.acquired, Quantity: toDecimal(l.quantity), Cost: toDecimal(l.cost)}
}

func (b *book) recordClosedLot(p *position, l *lot, deal *stake) {
	closed := ClosedLot{
		Account: p.account.name, Symbol: p.security.symbol, Currency: p.currency.code,
		Lot: l.exported(), Closed: b.day, Proceeds: toDecimal(deal.cost.Neg()),
	}
	if l.quantity.IsNeg() {
		closed.Cost, closed.Proceeds = closed.Proceeds.Neg(), closed.Cost.Neg()
	}
	b.report.ClosedLots = append(b.report.ClosedLots, closed)
}

func (b *book) recordIncome(e *event, s *security, which part, amount num) {
	kinds := [partCount]Kind{dividends: Dividend, interest: Interest, fees: Fee, taxes: Tax}
	income := Income{
		Date: b.day, Kind: kinds[which], Account: e.cashBalance.account.name, Symbol: e.Symbol, Currency: e.cashBalance.currency.code,
		Amount: toDecimal(amount), Worth: toDecimal(b.convert(amount, e.cashBalance.currency, b.base)),
	}
	if s != nil {
		income.Symbol = s.symbol
	}
	b.report.Income = append(b.report.Income, income)
}
