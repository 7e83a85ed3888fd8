package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/pfin/pfin/api"
)

// plain escapes whatever a terminal would act on, or that would reorder a line.
func plain(text string) string {
	return escapeUnprintable(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escapeUnprintable(text string, escape func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(r))
		}
	}
	return out.String()
}

// writeJSON also escapes the control characters that JSON allows as they are.
func writeJSON(w io.Writer, value any, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeUnprintable(text.String(), func(r rune) (escaped string) {
		if r == '\n' {
			return "\n"
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}))
	return err
}

func (a *app) printJSON(value any) error { return writeJSON(a.out, value, "  ") }

// show prints a result: as JSON if that was asked for, and otherwise for people.
func (a *app) show(value any, forPeople func()) error {
	if a.json {
		return a.printJSON(value)
	}
	forPeople()
	return nil
}

// done prints a result that people need only one line of.
func (a *app) done(value any, format string, args ...any) error {
	return a.show(value, func() { a.line(format, args...) })
}

// line prints part of a result.
func (a *app) line(format string, args ...any) { fprintln(a.out, format, args) }

// say prints what is not a result.
func (a *app) say(format string, args ...any) { fprintln(a.err, format, args) }

// fprintln trusts the format, and none of the arguments.
func fprintln(w io.Writer, format string, args []any) {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = cell(arg)
	}
	fmt.Fprintf(w, strings.NewReplacer("%d", "%s", "%v", "%s").Replace(format)+"\n", texts...)
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.say("Warning: %s", warning)
	}
}

func cell(value any) string {
	if at, ok := value.(time.Time); ok {
		if at.IsZero() {
			return "-"
		}
		return at.Local().Format("2006-01-02 15:04 MST")
	}
	return plain(fmt.Sprint(value))
}

// row is one line of a table.
type row []any

func (a *app) rows(rows ...row) { writeRows(a.out, rows) }

func writeRows(w io.Writer, rows []row) {
	buffered := bufio.NewWriter(w) // a tabwriter makes a write of every cell
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, r := range rows {
		cells := make([]string, len(r))
		for i, value := range r {
			cells[i] = cell(value)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush()
	_ = buffered.Flush()
}

// table prints items under a header, or says that there are none.
func table[T any](a *app, items []T, none string, header row, toRow func(T) row) {
	if len(items) == 0 {
		a.say("%s", none)
		return
	}
	rows := []row{header}
	for _, item := range items {
		rows = append(rows, toRow(item))
	}
	a.rows(rows...)
}

func (a *app) more(more api.More) {
	if more.NextCursor != "" {
		a.say("There is more: add --cursor %s", more.NextCursor)
	}
}

func percent(fraction float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(fraction*100, 'f', 2, 64), "0"), ".") + "%"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
