package artifacts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops"
)

const (
	maxColumns = 200
	maxCells   = 3_000_000
)

// columnName is a name as a header has it: "Adj. Close" and adj_close are both adjclose.
func columnName(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), ""))
}

func importDataset(stage *Stage, caller ops.Caller, in api.DatasetFile) (imported api.ImportedDataset, err error) {
	source, err := stage.File(in.Text)
	if err != nil {
		return imported, err
	}
	file, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil || len(file) > MaxBytes {
		return imported, ops.Errorf(ops.InputTooLarge, "the file did not arrive whole: a dataset may be at most %d MiB", MaxBytes>>20)
	}
	table, err := readTable(file, tabular.Options{DateOrder: tabular.DateOrder(in.DateOrder), Decimal: tabular.DecimalMark(in.Decimal)})
	if err != nil {
		return imported, err
	}
	if table.putOldestFirst() {
		imported.Warnings = []string{"The rows were not in order of time, and are stored oldest first."}
	}
	content, names := map[string][]any{}, []string{}
	for _, column := range table {
		content[column.name], names = column.cells, append(names, column.name)
	}
	text, err := json.Marshal(content)
	if err != nil {
		return imported, err
	}
	draft := newDraft(api.DatasetSchema, text, file)
	draft.Name, draft.Provenance.Columns, draft.Provenance.Rows = string(in.Name), names, len(table[0].cells)
	err = stage.Write(func(tx *store.Tx) error { return draft.Save(tx, caller) })
	imported.Artifact = draft.Artifact
	return imported, err
}

type column struct {
	name  string
	index int
	// read is chosen by the column's first value, and every other must then agree.
	read   func(*tabular.Reader, int) (any, error)
	isDate bool
	cells  []any
}

type table []*column

// openTable takes the first row of two or more names for the header, so that a
// title is passed over. Failing that, the file has one column.
func openTable(file []byte, options tabular.Options) (reader *tabular.Reader, err error) {
	for _, least := range []int{2, 1} {
		isHeader := func(header tabular.Header) bool {
			names := slices.DeleteFunc(slices.Clone(header), func(name string) bool { return name == "" })
			return len(names) >= least && !slices.ContainsFunc(names, func(name string) bool { return !strings.ContainsFunc(name, unicode.IsLetter) })
		}
		if reader, err = tabular.Open(bytes.NewReader(file), tabular.Table{IsHeader: isHeader, Wanted: "a name for each column"}, options); err == nil {
			break
		}
	}
	return reader, err
}

func readTable(file []byte, options tabular.Options) (t table, err error) {
	reader, err := openTable(file, options)
	if err != nil {
		return nil, err
	}
	for i, name := range reader.Header {
		if name != "" && reader.Header.Index(name) != i {
			return nil, ops.Invalid("text", "two columns are named %s: rename one", name)
		} else if name != "" {
			t = append(t, &column{name: name, index: i})
		}
	}
	for reader.Next() {
		if len(t) > maxColumns || len(t)*len(t[0].cells) >= maxCells {
			return nil, ops.Errorf(ops.InputTooLarge, "a dataset may have at most %d columns and %d cells", maxColumns, maxCells)
		}
		if t.isRemark(reader) {
			continue
		}
		err := reader.CheckWidth()
		for i := 0; err == nil && i < len(t); i++ {
			err = t[i].add(reader)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := reader.Err(); err != nil || len(t[0].cells) == 0 {
		return nil, cmp.Or(err, error(ops.Invalid("text", "the file has no rows under its header")))
	}
	return t, nil
}

// isRemark reports whether the row is a footer or a total, and no data.
func (t table) isRemark(reader *tabular.Reader) bool {
	first := columnName(reader.Text(t[0].index))
	alone := len(t) > 1 && !slices.ContainsFunc(t[1:], func(c *column) bool { return reader.Text(c.index) != "" })
	return first == "total" || first == "totals" || (alone && !reader.IsDate(t[0].index) && strings.Contains(reader.Text(t[0].index), " "))
}

func (c *column) add(reader *tabular.Reader) error {
	number, notNumber := readNumber(reader, c.index)
	if c.read == nil {
		namedAsDate := strings.Contains(c.name, "date") || c.name == "time" || c.name == "expiry"
		switch text := reader.Text(c.index); {
		case notNumber == nil && number == nil: // missing, so it says nothing yet
			c.cells = append(c.cells, nil)
			return nil
		case namedAsDate || (notNumber != nil && reader.IsDate(c.index)):
			c.read, c.isDate = readDate, true
		case notNumber == nil || (c.name != "symbol" && !strings.ContainsFunc(text, unicode.IsLetter)):
			c.read = readNumber
		default:
			c.read = readText
		}
	}
	cell, err := c.read(reader, c.index)
	c.cells = append(c.cells, cell)
	return err
}

func readNumber(reader *tabular.Reader, index int) (any, error) {
	number, err := reader.Decimal(index)
	if err != nil || !number.Valid {
		return nil, err
	}
	return json.Number(number.Decimal.String()), nil
}

func readDate(reader *tabular.Reader, index int) (any, error) {
	if reader.Text(index) == "" {
		return nil, nil
	}
	stamp, err := reader.Stamp(index, -1)
	if at := time.Unix(stamp.Unix, 0).UTC(); !at.Equal(stamp.Date.Time()) {
		return at.Format(time.RFC3339), err
	}
	return stamp.Date.String(), err
}

func readText(reader *tabular.Reader, index int) (any, error) { return reader.Text(index), nil }

// putOldestFirst sorts a series by its date, since calculations take the order
// for time and many vendors export the newest first. It reports whether it had to.
func (t table) putOldestFirst() bool {
	at := slices.IndexFunc(t, func(c *column) bool { return c.isDate && c.name != "expiry" })
	if at < 0 {
		return false
	}
	order, dates := make([]int, len(t[at].cells)), t[at].cells
	for i := range order {
		order[i] = i
	}
	byDate := func(a, b int) int {
		first, _ := dates[a].(string)
		second, _ := dates[b].(string)
		return cmp.Compare(first, second)
	}
	if slices.IsSortedFunc(order, byDate) {
		return false
	}
	if byDate(0, len(order)-1) > 0 {
		slices.Reverse(order) // so that one day's rows are oldest first too
	}
	slices.SortStableFunc(order, byDate)
	for _, c := range t {
		cells := make([]any, len(order))
		for i, from := range order {
			cells[i] = c.cells[from]
		}
		c.cells = cells
	}
	return true
}
