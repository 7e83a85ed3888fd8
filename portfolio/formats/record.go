package formats

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// record is a row that was understood.
type record struct {
	line    int
	section *section
	// action is nil for a row of plain CSV that is signed, and so is taken exactly as it is written.
	action            *action
	date              calendar.Date
	order             int32
	account, currency string
	entries           []portfolio.Entry
	// balance is the cash after the row, if the row states it.
	balance decimal.NullDecimal
	// writtenSign is that of an amount whose direction came from its type.
	writtenSign int
	// feeSign is that of the fee on a trade of plain CSV, and amountFromPrice is true if its amount was worked out with that fee.
	feeSign         int
	amountFromPrice bool
}

func (g *reading) readRow() error {
	r := &g.row
	if g.readHeader() {
		g.noteHeader()
		return nil
	}
	if r.layout == nil {
		g.skip(record{}, errors.New("it is in a table whose columns pfin does not know"))
		return nil
	}
	if r.isNote() {
		g.statement.NoteLines = append(g.statement.NoteLines, g.line())
		g.readTitle(strings.Join(r.Cells(), ","))
		return nil
	}
	read := g.readRecord()
	isFuture := !g.options.Today.IsZero() && read.date > g.options.Today
	switch {
	case r.failure != nil && r.Ambiguous:
		return r.failure // every other row is as doubtful
	case r.failure != nil:
		g.skip(read, cmp.Or(r.misplacedCell(), r.failure))
	case isFuture && len(read.entries) > 0 && r.layout.Drafts:
		g.skip(read, fmt.Errorf("it is a plan for %s, which is in the future", read.date))
	case isFuture && len(read.entries) > 0:
		return futureError(read.line, read.date)
	default:
		g.keep(read)
	}
	return nil
}

// noteHeader lists a header among the notes, unless the file does not have it as such.
func (g *reading) noteHeader() {
	if g.lines == nil {
		g.statement.NoteLines = append(g.statement.NoteLines, g.line())
	}
}

func futureError(line int, date calendar.Date) error {
	return ops.Invalid("file", "line %d: %s is in the future", line, date).WithHint("Nothing was imported. Correct or remove the line, or check --date-order")
}

var totalPattern = regexp.MustCompile(`(?i)^(\w+ )?totals?:?$`)

// isNote reports whether the row is a total or a notice.
func (r *row) isNote() bool {
	if r.text(fieldAction) != "" {
		return false
	}
	hasNumbers := cmp.Or(r.text(fieldQuantity), r.text(fieldAmount), r.text(fieldAmountOut), r.text(fieldValue)) != ""
	return totalPattern.MatchString(r.Text(0)) || !hasNumbers && !r.hasDate()
}

func (g *reading) readRecord() record {
	r := &g.row
	read := record{line: g.line(), section: r.section}
	var unknown error
	isExact := r.isYes(fieldSigned)
	if !isExact {
		read.action, unknown = r.classify()
	}
	if a := read.action; a != nil {
		g.hasSummaries = g.hasSummaries || a == summary
		g.hasTrades = g.hasTrades || a.kind == portfolio.Buy || a.kind == portfolio.Sell
	}
	if read.action == summary || read.action == ignore && !r.hasDate() {
		return read
	}
	if isShort := len(r.Cells()) < len(r.Header); !isShort || !r.layout.ShortRows {
		r.fail(r.CheckWidth())
	}
	if r.failure != nil {
		return read
	}
	account := g.accounts.of(r)
	read.account, read.currency = account.ID, r.currency()
	read.date, read.order = r.when()
	e := portfolio.Entry{Date: read.date, Order: read.order, Account: read.account, Currency: read.currency, ID: account.hideIn(r.text(fieldID))}
	if corrected := r.stamp(fieldCorrects).Date; corrected < e.Date {
		e.Acquired = corrected
	}
	switch {
	case unknown != nil:
		r.fail(unknown)
	case isExact:
		r.readExact(e)
	default:
		r.readAction(&read, e)
	}
	r.checkEntries()
	g.readCostShare()
	read.entries = r.entries
	return read
}

// misplacedCell says which column of numbers holds text, since that best explains a row whose cells have shifted.
func (r *row) misplacedCell() error {
	for _, f := range []field{fieldQuantity, fieldPrice} {
		if _, err := r.parse(r.cell(f)); err != nil && !r.Ambiguous {
			return err
		}
	}
	return nil
}

func (r *row) readAction(read *record, e portfolio.Entry) {
	a := read.action
	e.Kind = a.kind
	a.read(r, a, e)
	if r.isYes(fieldOutside) {
		r.payFromOutside(e)
	}
	read.balance = r.numberIfAny(fieldBalance)
	read.balance.Decimal = r.inWholeUnits(read.balance.Decimal)
	if !isUsableBalance(read.balance.Decimal) {
		r.fail(errors.New("its balance has too many digits"))
	}
	if r.failure != nil {
		return
	}
	if a == cashBalance {
		read.balance = r.amount()
	}
	isPayment := a.sign < 0 && len(r.entries) == 1 && !r.entries[0].MovesShares()
	if isPayment && r.layout.Amounts == amountsUnsigned {
		read.writtenSign = r.amount().Decimal.Sign()
	}
	isTrade := (a.kind == portfolio.Buy || a.kind == portfolio.Sell) && !a.cancels && len(r.entries) == 1
	if isTrade && r.layout.isPlain() && len(r.section.columns[fieldFee]) == 1 && !r.entries[0].Fee.IsZero() {
		read.feeSign = 1
		if strings.ContainsAny(r.text(fieldFee), "-−(") {
			read.feeSign = -1
		}
		read.amountFromPrice = !strings.ContainsAny(r.text(fieldAmount), "123456789")
	}
}

func (r *row) checkEntries() {
	for _, e := range r.entries {
		if r.layout.Positions {
			e.Date = cmp.Or(e.Date, 1) // it may come from a title
		}
		r.fail(e.Check())
	}
}

func (g *reading) keep(read record) {
	const mostCurrenciesNamed = 20
	g.entries += len(read.entries)
	switch {
	case len(read.entries) == 0:
		g.statement.NoteLines = append(g.statement.NoteLines, read.line)
	case !g.row.hasOwnCurrency:
		g.namelessLine = cmp.Or(g.namelessLine, read.line)
	case len(g.ownCurrencies) < mostCurrenciesNamed && !slices.Contains(g.ownCurrencies, read.currency):
		g.ownCurrencies = append(g.ownCurrencies, read.currency)
	}
	if len(read.entries) > 0 || read.balance.Valid {
		g.records = append(g.records, read)
	}
}
