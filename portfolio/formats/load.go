package formats

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/pfin/pfin/internal/tabular"
)

// maxLines leaves room for empty lines, and for cells of several.
const maxLines = 2 * maxRows

// ReadAll takes in a file for [Read]. It stops early at a table that has far too many lines.
func ReadAll(file io.Reader) ([]byte, error) {
	buffered := bufio.NewReaderSize(io.LimitReader(file, MaxBytes+1), startBytes)
	start, err := buffered.Peek(startBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if tabular.IsWorkbook(start) || converterFor(asUTF8(start)) != nil {
		return io.ReadAll(buffered)
	}
	return io.ReadAll(io.TeeReader(buffered, new(lineLimit)))
}

// lineLimit counts the lines that are written to it, and fails past [maxLines].
type lineLimit struct{ lines int }

func (l *lineLimit) Write(text []byte) (int, error) {
	l.lines += bytes.Count(text, []byte("\n"))
	if l.lines > maxLines {
		return 0, ErrTooLong
	}
	return len(text), nil
}
