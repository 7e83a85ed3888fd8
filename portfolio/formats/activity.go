package formats

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/pfin/pfin/ops"
)

// activityReader turns an Activity Statement into the records of a Flex query, which the same layouts then read.
type activityReader struct {
	flexReader
	// instruments has the row that describes each symbol. Those rows come last in the file.
	instruments map[string]activityRow
	// reorganized are the symbols of corporate actions, whose ISINs may be others before and after them.
	reorganized map[string]bool
	// traded has the symbol and day of each trade.
	traded    map[[2]string]bool
	hasOrders bool
}

func convertActivity(file []byte, into *tables) error {
	into.format, into.broker = "Interactive Brokers Activity Statement", "Interactive Brokers"
	into.mayBeResaved = true
	a := activityReader{
		flexReader:  flexReader{into: into, statement: map[string]string{}, used: map[string]bool{}},
		instruments: map[string]activityRow{}, reorganized: map[string]bool{}, traded: map[[2]string]bool{},
	}
	if err := eachActivityRow(file, a.survey); err != nil {
		return err
	}
	if a.statement["toDate"] == "" {
		return ops.Invalid("file", "the Activity Statement does not give its period in English").WithHint("Download it again, with English as its language")
	}
	if err := eachActivityRow(file, a.convert); err != nil {
		return err
	}
	return a.finishStatement()
}

// survey takes what the other rows depend on.
func (a *activityReader) survey(r activityRow) error {
	switch r.section() {
	case "Statement", "Account Information":
		return a.readField(r.get("Field Name"), r.get("Field Value"))
	case "Financial Instrument Information":
		for symbol := range strings.SplitSeq(r.get("Symbol"), ",") {
			a.instruments[strings.TrimSpace(symbol)] = r
		}
		if strings.Contains(r.get("Asset Category"), "Options") {
			a.instruments[r.get("Description")] = r
		}
	case "Corporate Actions":
		symbol, _ := subjectOfAction(r.get("Description"))
		a.reorganized[symbol] = true
	case "Trades":
		day, _ := cutTime(r.get("Date/Time"))
		a.traded[[2]string{r.get("Symbol"), day}] = true
		a.hasOrders = a.hasOrders || r.get("DataDiscriminator") == "Order"
	}
	return nil
}

func (a *activityReader) readField(name, value string) error {
	switch name {
	case "Account":
		a.statement["accountId"], _, _ = strings.Cut(value, " ")
	case "Accounts Included":
		if strings.Contains(value, ",") {
			return ops.Invalid("file", "the Activity Statement adds up several accounts").WithHint("Download one for each account")
		}
	case "Base Currency":
		a.base = value
	case "Period":
		first, last, _ := strings.Cut(value, " - ")
		a.statement["fromDate"], a.statement["toDate"] = isoDate(first), isoDate(cmp.Or(last, first))
	}
	return nil
}

// isoDate rewrites "January 2, 2025". It returns "" for anything else.
func isoDate(written string) string {
	day, err := time.Parse("January 2, 2006", written)
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}

var timeOfDay = regexp.MustCompile(`,? (\d\d?:\d\d.*)$`)

// cutTime splits "2025-01-02, 09:30:00".
func cutTime(stamp string) (day, clock string) {
	at := timeOfDay.FindStringSubmatchIndex(stamp)
	if at == nil {
		return stamp, ""
	}
	return stamp[:at[0]], stamp[at[2]:]
}

// actionSubject matches the end of "OLD(US...) Split 1 for 5 (NEW, NEW CORP, US...)", which names the shares that move.
var actionSubject = regexp.MustCompile(`^.*? \((?:\d{14})?([^,()]+?)(?:\.OLD)?, .*, (\w+)\)$`)

func subjectOfAction(description string) (symbol, id string) {
	if parts := actionSubject.FindStringSubmatch(description); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}
