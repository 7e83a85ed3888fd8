package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pfin/pfin/internal/tabular"
)

// flexAssetClasses are a Flex query's names for the statement's asset categories.
var flexAssetClasses = map[string]string{
	"Stocks": "STK", "Warrants": "WAR", "Structured Products": "IOPT", "Equity and Index Options": "OPT", "Mutual Funds": "FUND",
	"Bonds": "BOND", "Treasury Bills": "BILL", "Forex": "CASH",
}

// cashTypes are a Flex query's names for the sections that do not have theirs already.
var cashTypes = map[string]string{"Payment In Lieu Of Dividends": "Dividends", "Transaction Fees": "Transaction Tax"}

func (a *activityReader) convert(r activityRow) error {
	switch r.section() {
	case "Trades":
		return a.addTrade(r)
	case "Corporate Actions":
		return a.addAction(r)
	case "Transfers":
		return a.add(r, "Transfer", a.describe(r), "Date", r.get("Date"), "Direction", r.get("Direction"),
			"Quantity", r.get("Qty"), "PositionAmount", r.get("Market Value"), "CashTransfer", r.get("Cash Amount"), "Code", r.get("Code"))
	case "Open Positions":
		return a.add(r, "OpenPosition", a.describe(r), "LevelOfDetail", r.get("DataDiscriminator"), "Quantity", r.get("Quantity"),
			"MarkPrice", r.get("Close Price"), "PositionValue", r.get("Value"), "CostBasisMoney", r.get("Cost Basis"))
	case "Grant Activity":
		return a.add(r, "StockGrantActivity", nil, "Date", r.get("Report Date"), "Symbol", r.get("Symbol"), "Quantity", r.get("Quantity"))
	case "Cash Report":
		a.noteCash(r)
	case "Base Currency Exchange Rate":
		a.noteRate(r.line, a.statement["toDate"], r.get("Currency"), r.get("Rate"))
	case "Forex Balances":
		a.noteRate(r.line, a.statement["toDate"], r.get("Description"), r.get("Close Price"))
	default:
		return a.addPayment(r)
	}
	return nil
}

// add writes a record. Both lists alternate titles and cells.
func (a *activityReader) add(r activityRow, record string, instrument []string, fields ...string) error {
	titles := []string{"Flex" + record, "statementAccount", "statementDate", "currency"}
	cells := []string{record, a.statement["accountId"], a.statement["toDate"], r.get("Currency")}
	for field := range slices.Chunk(slices.Concat(instrument, fields), 2) {
		titles, cells = append(titles, field[0]), append(cells, field[1])
	}
	a.used[r.get("Currency")] = true
	return a.into.add(r.line, titles, cells)
}

var (
	// optionSymbol matches "AAPL 28MAR25 222.5 C".
	optionSymbol = regexp.MustCompile(`^(.+) (\d\d)([A-Z]{3})(\d\d) ([\d.]+) ([CP])$`)
	// bondYield is what a trade adds to a bond's symbol.
	bondYield = regexp.MustCompile(` -?[\d.]+%$`)
)

// describe returns the fields of a row's instrument.
func (a *activityReader) describe(r activityRow) []string {
	category, _, _ := strings.Cut(r.get("Asset Category"), " - ") // "Stocks - Held with Interactive Brokers..."
	class := cmp.Or(flexAssetClasses[category], "FUT")            // the rest are derivatives, which are not supported
	if category == "Cash" || category == "" {
		class = ""
	}
	symbol := bondYield.ReplaceAllString(r.get("Symbol"), "")
	about := a.instruments[symbol]
	id := about.get("Security ID")
	if a.reorganized[symbol] {
		id = ""
	}
	var underlying, expiry, strike, right string
	if terms := optionSymbol.FindStringSubmatch(symbol); terms != nil {
		underlying, strike, right = terms[1], terms[5], terms[6]
		expiry = terms[2] + "-" + terms[3] + "-20" + terms[4]
	}
	return []string{
		"AssetClass", class, "Symbol", symbol, "ISIN", id, "CUSIP", id, "Description", about.get("Description"),
		"Multiplier", cmp.Or(r.get("Mult"), about.get("Multiplier")), "UnderlyingSymbol", underlying, "Expiry", expiry, "Strike", strike, "Put/Call", right,
	}
}

func (a *activityReader) addTrade(r activityRow) error {
	// An order's executions and closed lots may be listed under it.
	if level := r.get("DataDiscriminator"); level == "ClosedLot" || level == "Trade" && a.hasOrders {
		return nil
	}
	codes := strings.Split(r.get("Code"), ";")
	isCancel := slices.Contains(codes, "Ca")
	side := "BUY"
	if strings.HasPrefix(r.get("Quantity"), "-") != isCancel {
		side = "SELL"
	}
	if isCancel {
		side += " (Ca.)"
	}
	effect := ""
	switch { // an order that both closes and opens has both codes, and may go beyond the holding
	case slices.Contains(codes, "O"):
		effect = "O"
	case slices.Contains(codes, "C"):
		effect = "C"
	}
	feeCurrency := r.get("Currency")
	if r.get("Comm in ") != "" { // a conversion is charged in the base currency
		feeCurrency = a.base
	}
	day, clock := cutTime(r.get("Date/Time"))
	return a.add(r, "Trade", a.describe(r), "TradeDate", day, "TradeTime", clock, "Buy/Sell", side, "Open/CloseIndicator", effect, "code", r.get("Code"),
		"Quantity", r.get("Quantity"), "TradePrice", r.get("T. Price"), "Proceeds", r.get("Proceeds"),
		"IBCommission", cmp.Or(r.get("Comm/Fee"), r.get("Comm in ")), "IBCommissionCurrency", feeCurrency)
}

func (a *activityReader) addAction(r activityRow) error {
	symbol, id := subjectOfAction(r.get("Description"))
	return a.add(r, "CorporateAction", nil, "AssetClass", flexAssetClasses[r.get("Asset Category")], "Symbol", symbol, "ISIN", id, "CUSIP", id,
		"Report Date", r.get("Report Date"), "Description", r.get("Description"), "Quantity", r.get("Quantity"),
		"Proceeds", r.get("Proceeds"), "Value", r.get("Value"), "Code", r.get("Code"))
}

// payer matches the start of "PEP(US7134481081) Cash Dividend".
var payer = regexp.MustCompile(`^([^(]{1,12}?) ?\(\w{9,12}\)`)

// addPayment takes a row of any section that has a day and an amount. One of an unknown kind is then named as not understood.
func (a *activityReader) addPayment(r activityRow) error {
	day, _ := cutTime(cmp.Or(r.get("Date"), r.get("Settle Date"), r.get("Date/Time")))
	if day == "" || r.get("Amount") == "" {
		return nil
	}
	// The tax on a trade is within its commission, but for those that are charged on a whole day's trades.
	if r.section() == "Transaction Fees" && a.traded[[2]string{r.get("Symbol"), day}] && !strings.Contains(r.get("Description"), "Daily") {
		return nil
	}
	// A correction has the date of the payment that it corrects, though its cash moved within this statement.
	posted := ""
	if dated := tabular.ParseDate(day, ""); !dated.IsZero() && dated.String() < a.statement["fromDate"] {
		posted = a.statement["fromDate"]
	}
	symbol := r.get("Symbol")
	if named := payer.FindStringSubmatch(r.get("Description")); named != nil {
		symbol = ticker(named[1])
	}
	return a.add(r, "CashTransaction", nil, "Type", cmp.Or(cashTypes[r.section()], r.section()), "date", day, "postedLate", posted,
		"Symbol", symbol, "Description", r.get("Description"), "Amount", r.get("Amount"))
}

func (a *activityReader) noteCash(r activityRow) {
	field := map[string]string{"Starting Cash": "startingCash", "Ending Cash": "endingCash"}[r.get("Currency Summary")]
	if field == "" {
		return
	}
	currency := strings.Replace(r.get("Currency"), "Base Currency Summary", totalInBase, 1)
	if len(a.cash) == 0 || a.cash[len(a.cash)-1]["currency"] != currency {
		a.cash = append(a.cash, map[string]string{"currency": currency})
	}
	a.cash[len(a.cash)-1][field], a.cashLine = r.get("Total"), r.line
}
