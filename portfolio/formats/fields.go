package formats

// field is something that a row can say. A layout maps columns to fields, by the fields' names.
type field uint8

// maxFields lets a set of fields be one word.
const maxFields = 64

var fieldsByName = map[string]field{}

func newField(name string) field {
	fieldsByName[name] = field(len(fieldsByName))
	return fieldsByName[name]
}

// What happened, when and where.
var (
	fieldDate        = newField("date")
	fieldTime        = newField("time")
	fieldAction      = newField("action")
	fieldEffect      = newField("effect")
	fieldID          = newField("id")
	fieldAccount     = newField("account")
	fieldAccountName = newField("account_name")
	fieldAccountTax  = newField("account_tax")
	fieldAccountLots = newField("account_lots")
)

// The instrument.
var (
	fieldSymbol     = newField("symbol")
	fieldISIN       = newField("isin")
	fieldCUSIP      = newField("cusip")
	fieldName       = newField("name")
	fieldKind       = newField("kind")
	fieldMultiplier = newField("multiplier")
	fieldMaturity   = newField("maturity")
	fieldUnderlying = newField("underlying")
	fieldExpiry     = newField("expiry")
	fieldStrike     = newField("strike")
	fieldRight      = newField("right")
	fieldParent     = newField("parent")
)

// The shares.
var (
	fieldQuantity = newField("quantity")
	// fieldQuantityOut is a quantity that leaves, whatever its sign.
	fieldQuantityOut = newField("quantity_out")
	// fieldCount is a whole quantity, in which any mark separates thousands.
	fieldCount = newField("count")
	// fieldParentQuantity is the old shares, on a row that has both sides of a merger or of a split's ratio.
	fieldParentQuantity = newField("parent_quantity")

	fieldRatio    = newField("ratio")
	fieldPrice    = newField("price")
	fieldListing  = newField("listing")
	fieldRate     = newField("rate")
	fieldValue    = newField("value")
	fieldCost     = newField("cost")
	fieldUnitCost = newField("unit_cost")
	fieldAcquired = newField("acquired")
)

// The money.
var (
	fieldAmount = newField("amount")
	// fieldAmountOut is an amount that leaves, whatever its sign.
	fieldAmountOut = newField("amount_out")
	// fieldCash is the cash that moved, on a row whose amount is missing or is the worth of shares.
	fieldCash     = newField("cash")
	fieldCurrency = newField("currency")
	fieldFee      = newField("fee")
	// fieldTradeFee is a fee that counts only on a trade.
	fieldTradeFee      = newField("trade_fee")
	fieldFeeCurrency   = newField("fee_currency")
	fieldTax           = newField("tax")
	fieldAccrued       = newField("accrued")
	fieldOtherAmount   = newField("other_amount")
	fieldOtherCurrency = newField("other_currency")
	// fieldOutside says that the cash came from outside the account, or went there.
	fieldOutside = newField("outside")
	fieldBalance = newField("balance")
	// fieldCorrects is the day of the earlier payment that a row corrects.
	fieldCorrects = newField("corrects")
	// fieldOpening and fieldClosing are the cash before and after the rows, as a title states them.
	fieldOpening = newField("opening")
	fieldClosing = newField("closing")
)

// What only plain CSV says.
var (
	fieldSigned    = newField("signed")
	fieldOrder     = newField("order")
	fieldZeroCost  = newField("zero_cost")
	fieldSwap      = newField("swap")
	fieldCancels   = newField("cancels")
	fieldCostShare = newField("cost_share")
	fieldWhole     = newField("whole")
)
