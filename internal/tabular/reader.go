// Package tabular reads CSV files and .xlsx workbooks as vendors export them and people save them.
//
// [Open] finds the header below any title rows, and the separator with it.
// In a workbook it takes the first visible sheet that has that header.
// [Reader.Next] then streams the rows that hold anything, and the Reader's
// methods read the current row's cells as text, numbers or dates.
//
// Nothing is guessed. A file has one date order and one decimal mark. When a
// value such as 01/02/2024 or 1.234 could be read two ways, the Reader looks
// ahead for a value that settles it, and without one fails and names the option
// that does. Errors about the file are [*ops.Error].
package tabular

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// maxAheadBytes bounds the rows held while looking ahead: weeks of minute bars.
const maxAheadBytes = 32 << 20

// Table says which header to look for.
type Table struct {
	IsHeader func(Header) bool
	// Wanted completes "found no header with …".
	Wanted string
	// LazyQuotes takes a quote within a cell as text, for a maker that does not double them.
	LazyQuotes bool
}

// Options settle what a file may leave open. Their zero values let the file decide.
type Options struct {
	DateOrder DateOrder
	Decimal   DecimalMark
}

// Reader is a cursor over a file's rows.
type Reader struct {
	Header Header
	// Titles are the header's cells as written.
	Titles []string
	// Preamble holds the lines above the header.
	Preamble []string
	// Usual may be set to how the file's maker is known to write. It settles only what the file leaves open.
	Usual Options
	// Ambiguous is true once a value could be read in two ways and nothing settled it.
	Ambiguous bool
	// KeepsGoing may be set to get a line with a stray quote as a row that [Reader.HasStrayQuote], and not as an error.
	KeepsGoing bool

	options    Options
	text       *text
	lines      *bufio.Reader
	csv        *csv.Reader
	headerLine int
	current    row
	ahead      []row
	err        error
}

type row struct {
	line  int
	cells []string
	// hasStrayQuote is true if the cells could not be told apart, and so there are none.
	hasStrayQuote bool
}

// Open reads up to the header of a table.
func Open(source io.Reader, table Table, options Options) (*Reader, error) {
	if !slices.Contains([]DateOrder{"", DayFirst, MonthFirst}, options.DateOrder) {
		return nil, ops.Invalid("date_order", "the date order is dmy or mdy, not %s", schema.Quote(string(options.DateOrder)))
	}
	if !slices.Contains([]DecimalMark{"", Point, Comma}, options.Decimal) {
		return nil, ops.Invalid("decimal", "the decimal mark is comma or point, not %s", schema.Quote(string(options.Decimal)))
	}
	if file, ok := source.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			return nil, fileTooLarge()
		}
	}
	buffered := bufio.NewReader(source)
	signature, err := buffered.Peek(len(zipSignature))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(signature) == zipSignature:
		return openWorkbook(buffered, table, options)
	case string(signature) == compoundSignature:
		return nil, ops.Invalid("file", "the file is an old .xls workbook, or has a password").WithHint("Save it as .xlsx or CSV, with no password")
	default:
		return openText(buffered, table, options)
	}
}

func openText(source io.Reader, table Table, options Options) (*Reader, error) {
	text := newText(source)
	r := &Reader{options: options, text: text, lines: bufio.NewReaderSize(text, bufferBytes)}
	separator, err := r.findHeader(table)
	if err != nil {
		return nil, err
	}
	r.csv = newCSV(r.lines, separator)
	r.csv.LazyQuotes = table.LazyQuotes
	return r, nil
}

// Next moves to the next row that is not empty. When it returns false, see [Reader.Err].
func (r *Reader) Next() bool {
	if len(r.ahead) == 0 {
		return r.read(&r.current)
	}
	r.current, r.ahead = r.ahead[0], r.ahead[1:]
	return true
}

// Err returns what stopped [Reader.Next] before the end of the file.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	if broken, ok := errors.AsType[*csv.ParseError](r.err); ok {
		return ops.Invalid("file", "line %d has a stray or unclosed quote", r.headerLine+broken.StartLine).
			WithHint(`Put quotes around the whole cell, and write a quote inside it as ""`)
	}
	return r.err
}

func (r *Reader) read(into *row) bool {
	for r.err == nil {
		r.text.sinceRow = 0
		var cells []string
		cells, r.err = r.csv.Read()
		if r.err != nil && r.KeepsGoing {
			if broken, ok := errors.AsType[*csv.ParseError](r.err); ok && broken.StartLine == broken.Line {
				*into, r.err = row{line: r.headerLine + broken.Line, hasStrayQuote: true}, nil
				return true
			}
		}
		if r.err != nil || len(withoutEmptyEnd(cells)) == 0 {
			continue
		}
		line, _ := r.csv.FieldPos(0)
		*into = row{line: r.headerLine + line, cells: append(into.cells[:0], cells...)}
		return true
	}
	return false
}

// lookAhead offers settles every cell from the current row on, until it accepts one.
func (r *Reader) lookAhead(settles func(cell string) bool) bool {
	held := 0
	for next, candidate := 0, r.current; held < maxAheadBytes; next++ {
		for _, cell := range candidate.cells {
			if settles(strings.TrimSpace(cell)) {
				return true
			}
			const cellOverhead = 32
			held += len(cell) + cellOverhead
		}
		if next == len(r.ahead) {
			var fresh row
			if !r.read(&fresh) {
				break
			}
			r.ahead = append(r.ahead, fresh)
		}
		candidate = r.ahead[next]
	}
	return false
}

// Settled returns the date order and the decimal mark, as far as the options or the rows so far have settled them.
func (r *Reader) Settled() Options { return r.options }

// Line returns the line of the file on which the row starts.
func (r *Reader) Line() int { return r.current.line }

// HasStrayQuote reports whether the row could not be split into cells. See [Reader.KeepsGoing].
func (r *Reader) HasStrayQuote() bool { return r.current.hasStrayQuote }

// Text returns a cell without the spaces around it. A column that the row lacks, such as -1, is empty.
func (r *Reader) Text(column int) string {
	if column < 0 || column >= len(r.current.cells) {
		return ""
	}
	return strings.TrimSpace(r.current.cells[column])
}

// Cells returns the row as written. It is valid until the next one.
func (r *Reader) Cells() []string { return r.current.cells }

// Rewrite replaces a cell that the row has, for a spelling that only one maker uses.
func (r *Reader) Rewrite(column int, text string) { r.current.cells[column] = text }

// CheckWidth fails if the row does not line up with the header. Footers need
// not, so call it once a row is known to be data.
func (r *Reader) CheckWidth() error {
	cells := r.current.cells
	if len(cells) == len(r.Header) || len(cells) > len(r.Header) && len(withoutEmptyEnd(cells)) <= len(r.Header) {
		return nil
	}
	return ops.Invalid("file", "line %d has %d cells, and the header has %d", r.Line(), len(cells), len(r.Header)).
		WithHint("Complete or remove the line, and put quotes around any value that holds the separator")
}

// Invalid blames a cell of the row, by line, column and value. problem completes the sentence.
func (r *Reader) Invalid(column int, problem string, args ...any) *ops.Error {
	return ops.Invalid("file", "line %d, column %d: %s %s", r.Line(), column+1, schema.Quote(r.Text(column)), fmt.Sprintf(problem, args...))
}
