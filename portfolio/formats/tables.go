package formats

import (
	"bytes"
	"slices"
	"strings"
)

// converter turns a document that is no table into tables, so that layouts read it as they read any other.
type converter func(file []byte, into *tables) error

// tables is CSV in which a header comes before each run of rows that share it.
type tables struct {
	format, broker string
	warnings       []string
	// mayBeResaved is true if a spreadsheet may have changed the decimal mark.
	mayBeResaved bool
	text         bytes.Buffer
	// lines has the document's line for each line of the text.
	lines  []int
	titles []string
}

func (t *tables) add(line int, titles, cells []string) error {
	if !slices.Equal(titles, t.titles) {
		t.titles = slices.Clone(titles)
		t.write(line, titles)
	}
	t.write(line, cells)
	if len(t.lines) > maxRows || t.text.Len() > MaxBytes {
		return ErrTooLong
	}
	return nil
}

func (t *tables) write(line int, cells []string) {
	t.text.WriteString(csvLine(cells))
	t.text.WriteByte('\n')
	t.lines = append(t.lines, line)
}

var withinQuotes = strings.NewReplacer(`"`, `""`, "\n", " ", "\r", " ")

// csvLine writes cells on one line, whatever they hold.
func csvLine(cells []string) string {
	var line strings.Builder
	for i, text := range cells {
		if i > 0 {
			line.WriteByte(',')
		}
		if strings.ContainsAny(text, "\",\n\r") {
			text = `"` + withinQuotes.Replace(text) + `"`
		}
		line.WriteString(text)
	}
	return line.String()
}

// lineCounter gives the lines of offsets that never go back.
type lineCounter struct {
	file         []byte
	offset, ends int
}

func (c *lineCounter) lineAt(offset int) int {
	c.ends += bytes.Count(c.file[c.offset:offset], []byte{'\n'})
	c.offset = offset
	return c.ends + 1
}
