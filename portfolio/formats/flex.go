package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops"
)

// flexRecords are the elements that move shares or cash, or state them. The others repeat these, or value them.
var flexRecords = []string{
	"Trade", "TradeConfirm", "CashTransaction", "CorporateAction", "Transfer", "OpenPosition",
	"OptionEAE", "SalesTax", "TransactionTax", "StockGrantActivity",
}

// flexReader turns each record into a row whose columns are its attributes. The first is named for the record, such as FlexTrade.
type flexReader struct {
	into *tables
	// statement holds the attributes of the FlexStatement that is being read, and base its currency.
	statement map[string]string
	base      string
	// cash is the statement's report of cash in each currency, and in total.
	cash     []map[string]string
	cashLine int
	// taxed are the trades whose own row has their tax.
	taxed map[string]bool
	// rates are the statement's, and used the currencies that its records are in.
	rates []flexRate
	used  map[string]bool
	// hasTrades is false if the query lists only orders.
	hasTrades bool
}

func convertFlex(file []byte, into *tables) error {
	into.format, into.broker = "Interactive Brokers Flex XML", "Interactive Brokers"
	f := flexReader{into: into, taxed: map[string]bool{}, used: map[string]bool{}}
	f.hasTrades = bytes.Contains(file, []byte("<Trade ")) || bytes.Contains(file, []byte("<TradeConfirm "))
	if bytes.Contains(file, []byte("<StatementOfFundsLine ")) && !bytes.Contains(file, []byte("<CashTransactions")) {
		into.warnings = []string{"The Statement of Funds is not read, so deposits, dividends and fees are missing. Add Cash Transactions to the Flex query."}
	}
	decoder := xml.NewDecoder(bytes.NewReader(file))
	decoder.Strict = false // descriptions hold a bare & now and then
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for depth := 0; depth < maxDepth; {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			line, _ = decoder.InputPos()
			return ops.Invalid("file", "line %d: the Flex statement is not whole XML", line).WithHint("Download it again")
		}
		switch t := token.(type) {
		case xml.StartElement:
			depth++
			err = f.start(line, t)
		case xml.EndElement:
			depth--
			if t.Name.Local == "FlexStatement" {
				err = f.finishStatement()
			}
		}
		if err != nil {
			return err
		}
	}
	return ops.Invalid("file", "the Flex statement's tags are nested too deeply").WithHint("Download it again")
}

func (f *flexReader) start(line int, e xml.StartElement) error {
	if e.Name.Local == "Order" && !f.hasTrades {
		e.Name.Local = "Trade"
	}
	switch name := e.Name.Local; {
	case name == "FlexStatementResponse":
		return notAnExport("this is Interactive Brokers' reply to a request, and not a statement", "Run the Flex query again, and save its result")
	case name == "FlexStatement":
		f.statement, f.cash, f.rates, f.base = attributesOf(e), nil, nil, ""
	case name == "AccountInformation":
		f.base = attributesOf(e)["currency"]
	case name == "ConversionRate":
		rate := attributesOf(e)
		f.base = cmp.Or(f.base, rate["toCurrency"])
		if rate["reportDate"] == f.statement["toDate"] && rate["toCurrency"] == f.base {
			f.noteRate(line, rate["reportDate"], rate["fromCurrency"], rate["rate"])
		}
	case name == "CashReportCurrency":
		f.cash, f.cashLine = append(f.cash, attributesOf(e)), line
	case slices.Contains(flexRecords, name) && len(e.Attr) > 0:
		f.noteRateOf(line, attributesOf(e))
		return f.addRecord(line, e)
	}
	return nil
}

func attributesOf(e xml.StartElement) map[string]string {
	values := map[string]string{}
	for _, a := range e.Attr {
		values[a.Name.Local] = a.Value
	}
	return values
}

func (f *flexReader) addRecord(line int, e xml.StartElement) error {
	if len(e.Attr) > maxColumns-4 {
		return ops.Invalid("file", "line %d: the record has more fields than a Flex query offers", line).WithHint("Download it again")
	}
	titles := append(make([]string, 0, len(e.Attr)+3), "Flex"+e.Name.Local, "statementAccount", "statementDate")
	cells := append(make([]string, 0, len(e.Attr)+3), e.Name.Local, f.statement["accountId"], f.statement["toDate"])
	var tradeID, taxes string
	for _, a := range e.Attr {
		// A name that starts with a digit would not be seen as a header's.
		if !startsWithDigit(a.Name.Local) {
			titles, cells = append(titles, a.Name.Local), append(cells, a.Value)
		}
		switch strings.ToLower(a.Name.Local) {
		case "tradeid":
			tradeID = a.Value
		case "taxes":
			taxes = a.Value
		}
	}
	if e.Name.Local == "Trade" && tradeID != "" && strings.Trim(taxes, "-0.") != "" {
		f.taxed[tradeID] = true
	}
	if e.Name.Local == "TransactionTax" && f.taxed[tradeID] {
		return nil
	}
	if e.Name.Local == "CashTransaction" {
		titles, cells = append(titles, "postedLate"), append(cells, postedLate(attributesOf(e)))
	}
	return f.into.add(line, titles, cells)
}

// postedLate returns the day on which a correction moved the cash, or "" for any other payment.
// A correction, such as a refund of last year's tax, has the date of the payment that it corrects.
func postedLate(payment map[string]string) string {
	const usualDelay = 7
	dated := tabular.ParseDate(withoutRemark(cmp.Or(payment["settleDate"], payment["dateTime"])), "")
	posted := tabular.ParseDate(payment["reportDate"], "")
	if dated.IsZero() || posted <= dated+usualDelay {
		return ""
	}
	return posted.String()
}

// totalInBase stands for the currency in a report of all the cash.
const totalInBase = "BASE_SUMMARY"

var flexCashTitles = []string{"FlexCashReport", "accountId", "date", "currency", "amount"}

// addCash adds the cash before and after a statement. The total in the base currency serves only where no currency is listed.
func (f *flexReader) addCash() error {
	for _, report := range f.cash {
		currency := report["currency"]
		if currency == totalInBase && (len(f.cash) > 1 || f.base == "") {
			continue
		}
		currency = strings.Replace(currency, totalInBase, f.base, 1)
		account := cmp.Or(report["accountId"], f.statement["accountId"])
		first := tabular.ParseDate(cmp.Or(report["fromDate"], f.statement["fromDate"]), "")
		var rows [][]string
		if report["startingCash"] != "" && !first.IsZero() {
			rows = append(rows, []string{"CashReport", account, (first - 1).String(), currency, report["startingCash"]})
		}
		if report["endingCash"] != "" {
			rows = append(rows, []string{"CashReport", account, cmp.Or(report["toDate"], f.statement["toDate"]), currency, report["endingCash"]})
		}
		for _, row := range rows {
			if err := f.into.add(f.cashLine, flexCashTitles, row); err != nil {
				return err
			}
		}
	}
	f.cash = nil
	return nil
}
