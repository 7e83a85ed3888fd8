package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const (
	// maxRows leaves room for the rows that make no entry.
	maxRows     = 4 * MaxEntries
	maxSections = 10_000
	// maxColumns is several times what the widest export has.
	maxColumns = 500
)

// reading is a file on its way to a statement.
type reading struct {
	options   Options
	statement Statement
	row       row
	accounts  accountList
	records   []record
	// lines gives the line in the file for each line of the tables that it was turned into, if it was.
	lines []int
	// written holds the file's lines, once one is needed as it stands.
	written []string
	// asOf is the day that a title gives for the positions.
	asOf     calendar.Date
	sections int
	entries  int
	// hasUnsupported is true if the layout knew a row for one that pfin cannot book. The file is then of that layout, and is kept.
	hasUnsupported bool
	// hasSummaries is true if a row sums up trades, and hasTrades if one is a trade.
	hasSummaries, hasTrades bool
	// ownCurrencies are those that rows name, and namelessLine is the first row that names none.
	ownCurrencies []string
	namelessLine  int
}

func newReading(options Options) *reading {
	return &reading{options: options, accounts: accountList{places: map[[2]string]int{}}}
}

func (g *reading) line() int {
	if line := g.row.Line(); line <= len(g.lines) {
		return g.lines[line-1]
	}
	return g.row.Line()
}

// readRows reads a file again if it passed over summaries of trades that it turns out to lack.
func (g *reading) readRows(file []byte) error {
	fresh := newReading(g.options)
	fresh.lines, fresh.statement.Warnings = g.lines, g.statement.Warnings
	if err := g.readEachRow(file, false); err != nil || !g.hasSummaries || g.hasTrades {
		return err
	}
	*g = *fresh
	return g.readEachRow(file, true)
}

func (g *reading) readEachRow(file []byte, readsSummaries bool) error {
	if err := g.open(file); err != nil {
		return err
	}
	g.row.readsSummaries = readsSummaries
	g.records = make([]record, 0, min(bytes.Count(file, []byte("\n")), MaxEntries))
	for rows := 0; g.row.Next(); rows++ {
		g.row.reset()
		if column := g.row.unknownMoney(); column >= 0 {
			return unknownMoneyError(file, &g.row, column, g.options)
		}
		if g.row.HasStrayQuote() {
			g.readUnsplitLine(file)
		} else if err := g.readRow(); err != nil {
			return err
		}
		switch {
		case g.entries > MaxEntries || rows > maxRows || g.sections > maxSections:
			return ErrTooLong
		case len(g.statement.Skipped) > maxSkipped:
			return g.notUnderstood("more than 1,000 rows were not understood")
		}
	}
	return g.row.Err()
}

func (g *reading) open(file []byte) error {
	var layout *Layout
	sawText := false
	table := tabular.Table{Wanted: wantedHeader, IsHeader: func(header tabular.Header) bool {
		sawText, layout = sawText || len(header) > 0, nil
		if len(header) <= maxColumns {
			layout = g.options.layoutFor(header)
		}
		return layout != nil && (g.options.Layout == nil || layout == g.options.Layout)
	}}
	reader, err := tabular.Open(bytes.NewReader(file), table, g.options.forTables())
	if err != nil && (sawText || tabular.IsWorkbook(file)) && ops.CodeOf(err) == ops.InvalidInput {
		return unknownHeaderError(file, err, g.options)
	}
	if err != nil {
		return err
	}
	if layout.Refuse != "" {
		return notAnExport("this is "+layout.Name+", which pfin does not read", layout.Refuse)
	}
	reader.KeepsGoing = true
	g.row = row{Reader: reader, instruments: map[instrumentKey]identity{}}
	g.statement.Format, g.statement.Broker, g.statement.Fingerprint = layout.Name, layout.Broker, fingerprint(reader.Header)
	if !layout.builtIn && layout.Extends == "" {
		g.statement.Broker = cmp.Or(layout.Broker, layout.Title)
	}
	g.startSection(layout, reader.Titles)
	g.readTitle(g.options.FileName)
	for _, line := range reader.Preamble {
		g.readTitle(line)
	}
	return nil
}

func (o Options) forTables() tabular.Options {
	return tabular.Options{DateOrder: tabular.DateOrder(o.DateOrder), Decimal: tabular.DecimalMark(o.Decimal)}
}

func (g *reading) startSection(layout *Layout, titles []string) {
	r := &g.row
	g.sections++
	r.section, r.layout = newSection(layout, titles), layout
	r.Header, r.Titles = r.section.header, r.section.titles
	if layout != nil {
		r.Usual = tabular.Options{DateOrder: tabular.DateOrder(layout.DateOrder), Decimal: tabular.DecimalMark(layout.Decimal)}
		r.fallbackCurrency = cmp.Or(r.titled[fieldCurrency], g.options.Currency, layout.Currency, "USD")
	}
}

// readTitle takes what the file's name, a title or a notice says of the rows.
func (g *reading) readTitle(text string) {
	r := &g.row
	text = strings.Trim(strings.ReplaceAll(text, `"`, ""), " ,;\t\n")
	for _, pattern := range r.layout.titles {
		for i, group := range pattern.FindStringSubmatch(text) {
			if name := pattern.SubexpNames()[i]; name != "" && group != "" {
				r.titled[fieldsByName[name]] = strings.TrimSpace(group)
			}
		}
	}
	r.fallbackCurrency = cmp.Or(r.titled[fieldCurrency], r.fallbackCurrency)
	g.asOf = cmp.Or(tabular.ParseDate(r.titled[fieldDate], tabular.DateOrder(r.layout.DateOrder)), g.asOf)
}

// readHeader starts a new section if the row is a header, and reports whether it is.
func (g *reading) readHeader() bool {
	r := &g.row
	cells := r.Cells()
	if slices.Equal(cells, r.Titles) {
		return true
	}
	if len(cells) > maxColumns || slices.ContainsFunc(cells, startsWithDigit) {
		return false
	}
	header := tabular.NewHeader(cells)
	layout := g.options.layoutFor(header)
	if layout != nil && layout.Refuse == "" && (!layout.isPlain() || r.layout == layout) {
		g.startSection(layout, cells)
		return true
	}
	const fewestNames = 4
	mayFollow := r.layout == nil || r.layout.Sections
	if mayFollow && len(header) >= fewestNames && !slices.Contains(header, "") && !strings.ContainsAny(strings.Join(header, ""), "0123456789") {
		g.startSection(nil, cells)
		return true
	}
	return false
}

func startsWithDigit(cell string) bool { return cell != "" && '0' <= cell[0] && cell[0] <= '9' }
