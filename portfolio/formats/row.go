package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// row reads the current row of a file by its layout.
type row struct {
	*tabular.Reader
	section *section
	layout  *Layout
	// titled holds what the file's name and titles say, for the rows that do not say it.
	titled [maxFields]string
	// fallbackCurrency is that of a row which names none.
	fallbackCurrency string
	instruments      map[instrumentKey]identity
	// lastMark is the decimal mark of the last number that showed one, in a file that mixes them.
	lastMark tabular.DecimalMark
	// readsSummaries is true if the file has its trades only as summaries.
	readsSummaries bool

	// given holds the values that rules gave to the fields in the set isGiven.
	given   [maxFields]cell
	isGiven uint64
	pending []assignment
	// inHundredths is true if the row's money is in pence or cents.
	inHundredths bool
	// hasOwnCurrency is true if a column or a currency's sign says what the money is in.
	hasOwnCurrency bool
	// failure is the first cell that could not be read.
	failure error
	entries []portfolio.Entry
}

// cell is a field's value, and the column that it fills, or -1.
type cell struct {
	text   string
	column int
}

type assignment struct {
	field field
	cell  cell
}

func (r *row) reset() {
	r.isGiven, r.inHundredths, r.failure, r.entries = 0, false, nil, nil
}

func (r *row) fail(err error) { r.failure = cmp.Or(r.failure, err) }

func (r *row) give(f field, value cell) {
	r.given[f] = value
	r.isGiven |= 1 << f
}

func (r *row) wasGiven(f field) bool { return r.isGiven&(1<<f) != 0 }

func (r *row) cell(f field) cell {
	if r.wasGiven(f) {
		return r.given[f]
	}
	return r.firstCell(r.section.columns[f])
}

// firstCell returns the first of the columns that holds anything. NA and NAN are tickers, so they count.
func (r *row) firstCell(columns []int) cell {
	for _, column := range columns {
		switch text := r.Text(column); text {
		case "", "-", "--", "null", "N/A":
		default:
			return cell{text, column}
		}
	}
	return cell{"", -1}
}

func (r *row) text(f field) string { return r.cell(f).text }

func (r *row) code(f field) string { return strings.ToUpper(r.text(f)) }

func (r *row) isYes(f field) bool {
	switch strings.ToLower(r.text(f)) {
	case "yes", "y", "true", "1":
		return true
	case "", "no", "n", "false", "0":
	default:
		r.fail(fmt.Errorf("%s is neither yes nor no", schema.Quote(r.text(f))))
	}
	return false
}

// rewritten calls read while a cell is spelled in a way that the reader of tables knows.
func (r *row) rewritten(column int, text string, read func()) {
	written := r.Cells()[column]
	r.Rewrite(column, text)
	read()
	r.Rewrite(column, written)
}

// dateRemark matches what brokers put after a date. Of "07/15/2024 as of 07/12/2024" the day of posting counts,
// since a split's new shares trade from then.
var dateRemark = regexp.MustCompile(`(?i) as of .*| ([ECMP][SD]?T|CES?T|BST)$|;$`)

func withoutRemark(date string) string {
	if strings.ContainsAny(date, " ;") {
		return strings.Replace(dateRemark.ReplaceAllString(date, ""), ";", " ", 1)
	}
	return date
}

func (r *row) stamp(f field) (stamp tabular.Stamp) {
	c := r.cell(f)
	var err error
	switch {
	case c.text == "":
	case c.column >= 0:
		r.rewritten(c.column, withoutRemark(c.text), func() { stamp, err = r.Stamp(c.column, -1) })
	default:
		stamp.Date = tabular.ParseDate(withoutRemark(c.text), cmp.Or(r.Settled().DateOrder, r.Usual.DateOrder))
		stamp.Unix = stamp.Date.Time().Unix()
		if stamp.Date.IsZero() {
			err = fmt.Errorf("%s is not a date", schema.Quote(c.text))
		}
	}
	r.fail(err)
	return stamp
}

// when returns the row's day, and its time in seconds plus one if it has a time.
func (r *row) when() (day calendar.Date, order int32) {
	stamp := r.stamp(fieldDate)
	seconds := stamp.Unix - stamp.Date.Time().Unix()
	if clock := withoutRemark(r.text(fieldTime)); clock != "" {
		// A time orders the day and changes no figure, so one that cannot be read is left out.
		if moment, ok := tabular.ParseTime(clock, stamp.Date, r.Settled().DateOrder); ok {
			seconds = moment - stamp.Date.Time().Unix()
		}
	}
	if seconds == 0 || stamp.Date.IsZero() {
		return stamp.Date, 0
	}
	const twoDays = 2 * 24 * 60 * 60
	return stamp.Date, int32(min(max(seconds, 0), twoDays)) + 1
}

func (r *row) hasDate() bool {
	text := withoutRemark(r.text(fieldDate))
	return !tabular.ParseDate(text, tabular.DayFirst).IsZero() || !tabular.ParseDate(text, tabular.MonthFirst).IsZero()
}
