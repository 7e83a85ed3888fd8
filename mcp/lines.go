package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// maxLineBytes leaves room for the largest input and its envelope.
const maxLineBytes = 2 * schema.MaxBytes

// lineReader passes on the lines of a client's input. mcp-go would buffer a
// line of any length, so an overlong one is dropped here and answered.
type lineReader struct {
	in      *bufio.Reader
	replies io.Writer
	atEnd   func()
	pending []byte
	err     error
}

func newLineReader(in io.Reader, replies io.Writer, atEnd func()) *lineReader {
	return &lineReader{in: bufio.NewReader(in), replies: replies, atEnd: atEnd}
}

func (r *lineReader) Read(buffer []byte) (int, error) {
	for len(r.pending) == 0 {
		if r.err != nil {
			r.atEnd()
			return 0, r.err
		}
		r.pending, r.err = r.nextLine()
	}
	n := copy(buffer, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// nextLine returns nothing for a line that is blank or too long.
func (r *lineReader) nextLine() (line []byte, err error) {
	const edge = 256
	var tail []byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		tail = append(tail[max(0, len(tail)-edge):], part[max(0, len(part)-edge):]...)
	}
	if len(line) > maxLineBytes {
		refusal := ops.Errorf(ops.InputTooLarge, "the message is larger than 2 MiB: send less in one call")
		_, _ = fmt.Fprintf(r.replies, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q,"data":%s}}`+"\n",
			requestID(line[:edge], tail), mcpgo.INVALID_REQUEST, refusal.Message, errorJSON(refusal))
		return nil, err
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil, err
	}
	return line, err
}

// requestID finds the id at either end of a dropped request, where clients put
// it, so that the caller gets its error and does not wait for ever.
func requestID(head, tail []byte) []byte {
	const id = `"id"\s*:\s*(0|[1-9]\d*|"[\w.:-]*")`
	if found := regexp.MustCompile(`^\s*\{[^{\[]*?` + id + `\s*,`).FindSubmatch(head); found != nil {
		return found[1]
	}
	if found := regexp.MustCompile(id + `[^}\]]*\}\s*$`).FindSubmatch(tail); found != nil {
		return found[1]
	}
	return []byte("null")
}
