package portfolio

// Kind says what an entry does. Each kind names the fields that it reads.
type Kind string

// Trades. Amount is the cash that moved, after Fee, Tax and Accrued.
//
// A reinvested dividend is a Dividend and a Buy. A contribution that is paid in units is a Deposit and a Buy.
const (
	// Buy has a positive Quantity and a negative Amount, which is zero for a free share.
	Buy Kind = "buy"
	// Sell has a negative Quantity. Its Amount is positive, unless the fee was the larger.
	Sell Kind = "sell"
)

// Cash. Amount is signed, so a refund, a rebate or a reversal has the opposite of the usual sign.
const (
	// Deposit is money from outside, including a contribution or a rollover.
	// One that another account paid out is found by its date and amount.
	Deposit Kind = "deposit"
	// Withdrawal is money that left.
	Withdrawal Kind = "withdrawal"
	// Dividend is what arrived, after the Tax withheld and any Fee.
	Dividend Kind = "dividend"
	// Interest is like a Dividend, and is negative if it was paid.
	Interest Kind = "interest"
	// Fee is a charge that belongs to no trade.
	Fee Kind = "fee"
	// Tax is tax on a row of its own.
	Tax Kind = "tax"
	// Exchange is one side of a currency conversion. With no Amount, it only states the Rate from Currency to Listing.
	Exchange Kind = "exchange"
	// ReturnOfCapital lowers the cost of Symbol. What exceeds the cost is a gain.
	ReturnOfCapital Kind = "return_of_capital"
	// CashInLieu pays for the fraction of a share that a split, a merger or a spin-off left.
	// Quantity is that fraction, negative, only if the ledger shows it as held.
	CashInLieu Kind = "cash_in_lieu"
)

// Shares.
const (
	// Split gives the shares added as Quantity, or those taken away, or else a Ratio.
	Split Kind = "split"
	// Merger is one side of a swap of shares: a merger, a change of name, or a split that is written as two rows.
	// What arrives inherits the lots of what left. Amount is cash that was paid besides.
	// An arrival with no departure is a spin-off at no cost, unless it has Swap or a Value.
	Merger Kind = "merger"
	// SpinOff brings Quantity new shares of Symbol, which take part of the cost of Parent.
	// Amount is that part, if the export states it. No cash moves.
	SpinOff Kind = "spin_off"
	// Redemption gives up shares for cash: a maturity, a call, a merger for cash or a liquidation.
	// Quantity is negative and Amount positive. They may be on two entries, and cash alone takes the whole holding.
	Redemption Kind = "redemption"
	// Transfer moves a signed Quantity in or out. Amount is its cost, if known, and no cash moves.
	// Shares that another account sent, or that left this one and came back, keep their lots.
	Transfer Kind = "transfer"
	// Award brings shares as pay or as a reward. They count as paid in, and cost their Value, or Quantity at Price.
	Award Kind = "award"
)

// The ends of an option. Quantity is the number of contracts, of either sign, or zero for all that are open.
// Amount is any cash that settled it. The shares that change hands are a Buy or a Sell of their own.
const (
	// Expiry realizes the premium.
	Expiry Kind = "expiry"
	// Exercise ends a bought option. Its premium goes into the cost or the proceeds of the shares.
	Exercise Kind = "exercise"
	// Assignment ends a written option, and its premium goes the same way.
	Assignment Kind = "assignment"
)

// Balance states a holding at the day's close: Quantity, which is negative if short, Price or Value, and the cost
// as Amount, if known. Without a symbol, Amount is the cash. A day's balances list all of an account's holdings.
const Balance Kind = "balance"

// Kinds lists every kind of entry.
func Kinds() []Kind {
	return []Kind{
		Buy, Sell, Deposit, Withdrawal, Dividend, Interest, Fee, Tax, Exchange, Split, Merger, Transfer, Balance,
		ReturnOfCapital, CashInLieu, SpinOff, Redemption, Award, Expiry, Exercise, Assignment,
	}
}

// Effect says whether a trade opens or closes a position. Without one, a sale of shares
// that are not held is a hole in the history, and a sale of options that are not held writes them.
type Effect string

// The effects of a trade.
const (
	// Opens is a short sale, or a purchase or sale "to open".
	Opens Effect = "open"
	// Closes is a purchase to cover, or a purchase or sale "to close".
	Closes Effect = "close"
	// Nets is for an export that may hold short sales and does not mark them.
	// A sale beyond the holding is then short if the rest of the ledger shows that.
	Nets Effect = "net"
)
