package formats

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pfin/pfin/internal/tabular"
)

// activityRow is a row of data in Interactive Brokers' Activity Statement.
// Every line starts with the name of its section, and each section has headers of its own.
type activityRow struct {
	line           int
	titles, values []string
}

func (r activityRow) section() string { return r.values[0] }

// get returns the cell under a title. A title that ends in a space is the start of one.
func (r activityRow) get(title string) string {
	for i, known := range r.titles[:min(len(r.titles), len(r.values))] {
		if strings.HasSuffix(title, " ") {
			known = known[:min(len(known), len(title))]
		}
		if strings.EqualFold(known, title) {
			return r.values[i]
		}
	}
	return ""
}

// isTotal reports whether the row sums up others, though it is marked as data.
func (r activityRow) isTotal() bool { return strings.HasPrefix(r.values[2], "Total") }

// openActivity reads up to the header of the first section, which describes the statement.
func openActivity(file []byte) (*tabular.Reader, error) {
	isFirst := func(h tabular.Header) bool { return len(h) > 2 && h[0] == "statement" && h[1] == "header" }
	table := tabular.Table{IsHeader: isFirst, Wanted: "Statement and Header", LazyQuotes: true}
	return tabular.Open(bytes.NewReader(file), table, tabular.Options{})
}

// isActivityStatement goes by the title, since the broker's Transaction History starts with the same section.
func isActivityStatement(file []byte) bool {
	reader, err := openActivity(file)
	if err != nil {
		return false
	}
	for reader.Next() && reader.Text(0) == "Statement" {
		if reader.Text(2) == "Title" {
			return strings.HasPrefix(reader.Text(3), "Activity")
		}
	}
	return false
}

// eachActivityRow visits the rows of data.
func eachActivityRow(file []byte, visit func(activityRow) error) error {
	reader, err := openActivity(file)
	if err != nil {
		return err
	}
	headers := map[string][]string{"statement": trimmed(reader.Titles)}
	for reader.Next() {
		cells := trimmed(reader.Cells())
		section := strings.ToLower(cells[0])
		row := activityRow{line: reader.Line(), titles: headers[section], values: cells}
		switch {
		case len(headers) > maxSections:
			return ErrTooLong
		case len(cells) < 3:
		case strings.EqualFold(cells[1], "Header"):
			headers[section] = cells
		case strings.EqualFold(cells[1], "Data") && !row.isTotal():
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return reader.Err()
}

func trimmed(cells []string) []string {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
