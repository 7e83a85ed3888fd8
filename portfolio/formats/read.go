package formats

import (
	"bytes"
	"encoding/csv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/portfolio"
)

// Read reads an export of any format. A file that is no export which pfin knows gives an [*UnknownLayoutError].
func Read(file []byte, options Options) (*Statement, error) {
	if len(file) > MaxBytes {
		return nil, ops.Errorf(ops.InputTooLarge, "the file is larger than %d MiB", MaxBytes>>20).WithHint("Export shorter periods, and import them in turn")
	}
	options.Currency = strings.ToUpper(options.Currency)
	if err := portfolio.CheckCurrency(options.Currency); options.Currency != "" && err != nil {
		return nil, ops.Invalid("currency", "%v", err)
	}
	if !tabular.IsWorkbook(file) {
		file = asUTF8(file)
	}
	convert := converterFor(file)
	if convert == nil {
		return readTable(withCSVQuotes(file), options)
	}
	return readDocument(file, convert, options)
}

// asUTF8 decodes a file by its byte order mark, and takes one that is not UTF-8 to be from Western Windows.
func asUTF8(file []byte) []byte {
	var decoder transform.Transformer = transform.Nop
	if !utf8.Valid(file) {
		decoder = charmap.Windows1252.NewDecoder()
	} else if !bytes.HasPrefix(file, []byte("\uFEFF")) {
		return file
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(decoder), file)
	if err != nil {
		return file
	}
	return text
}

// startBytes is how much of a file shows its kind.
const startBytes = 4096

// converterFor returns what turns a file into tables, or nil if it is one already.
func converterFor(file []byte) converter {
	start := bytes.ToUpper(bytes.TrimSpace(file[:min(len(file), startBytes)]))
	isMarkup := bytes.HasPrefix(start, []byte("<"))
	switch {
	case bytes.HasPrefix(start, []byte("OFXHEADER")), isMarkup && bytes.Contains(start, []byte("<OFX")):
		return convertOFX
	case isMarkup && bytes.Contains(start, []byte("<FLEX")):
		return convertFlex
	case (tabular.IsWorkbook(file) || bytes.Contains(start, []byte("ACTIVITY"))) && isActivityStatement(file):
		return convertActivity
	case bytes.HasPrefix(start, []byte("{")), bytes.HasPrefix(bytes.Join(bytes.Fields(start), nil), []byte("[{")):
		return convertJSON
	}
	return nil
}

// withCSVQuotes mends Wealthfolio's export, which quotes its cells as JSON does.
func withCSVQuotes(file []byte) []byte {
	if !bytes.HasPrefix(file, []byte(`"id","accountId"`)) {
		return file
	}
	if _, err := csv.NewReader(bytes.NewReader(file)).ReadAll(); err == nil {
		return file // a spreadsheet has saved it since
	}
	return []byte(strings.NewReplacer(`\\`, `\`, `\"`, `""`).Replace(string(file)))
}

func readTable(file []byte, options Options) (*Statement, error) {
	r := newReading(options)
	if err := r.readRows(file); err != nil {
		return nil, err
	}
	return r.finish()
}

func readDocument(file []byte, convert converter, options Options) (*Statement, error) {
	tables := &tables{}
	if err := convert(file, tables); err != nil {
		return nil, err
	}
	if len(tables.lines) == 0 {
		return nil, ErrNoRows
	}
	options.Layout, options.Remembered = nil, nil
	if !tables.mayBeResaved {
		options.Decimal = string(tabular.Point)
	}
	r := newReading(options)
	r.lines, r.statement.Warnings = tables.lines, tables.warnings
	if err := r.readRows(tables.text.Bytes()); err != nil {
		return nil, err
	}
	r.statement.Format, r.statement.Broker, r.statement.Fingerprint = tables.format, tables.broker, ""
	return r.finish()
}

// notAnExport refuses a file that no layout could read either.
func notAnExport(why, hint string) error {
	return &UnknownLayoutError{Refusal: ops.Invalid("file", "%s", why).WithHint("%s", hint)}
}
