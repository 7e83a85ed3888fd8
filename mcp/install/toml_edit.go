package install

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// entryDepth is the length of an entry's path: the root key and its name.
const entryDepth = 2

// add spells the key the way its table is already spelled, since TOML forbids a second way.
func (f tomlFormat) add(text []byte, path []string, value any) (_ []byte, err error) {
	if servers, ok := value.(table); ok && len(path) < entryDepth {
		return patchTable(f, text, path, nil, servers)
	}
	items, err := tomlItems(text)
	if err != nil {
		return nil, err
	}
	parent := path[:len(path)-1]
	for _, item := range slices.Backward(items) {
		isSibling := item.isUnder(parent) && item.depth <= len(parent)
		switch {
		case item.kind == unstable.InlineTable && slices.Equal(item.path, parent):
			return insert(text, item.value.start+1, f.assignment(path[len(parent):], value)), nil
		case isSibling && item.inline:
			return insert(text, item.end, ", "+f.assignment(path[item.depth:], value)), nil
		case isSibling && len(path) > entryDepth:
			line := newline(text) + indentAt(text, item.start) + f.assignment(path[item.depth:], value)
			return insert(text, lineEnd(text, item.end), line), nil
		}
	}
	entry, ok := value.(table)
	if !ok {
		return nil, errUnusualLayout
	}
	eol := newline(text)
	block := "[" + f.dotted(path) + "]" + eol + strings.Join(f.assignments(entry), eol)
	switch {
	case len(text) == 0:
		block += eol
	case bytes.HasSuffix(text, []byte("\n")):
		block = eol + block + eol
	default:
		block = eol + eol + block
	}
	return insert(text, len(text), block), nil
}

// remove deletes every header and key under path, wherever in the text they are.
func (f tomlFormat) remove(text []byte, path []string) ([]byte, error) {
	items, err := tomlItems(text)
	at := slices.IndexFunc(items, func(item tomlItem) bool { return item.isUnder(path) })
	if at < 0 || err != nil {
		return text, err
	}
	if items[at].inline {
		return f.remove(withComma(text, items[at].span).replace(text, ""), path)
	}
	return f.remove(wholeLines(text, items[at:]).replace(text, ""), path)
}

// withComma widens a key of an inline table by the comma before or after it.
func withComma(text []byte, key span) span {
	before := bytes.TrimRight(text[:key.start], " \t")
	if bytes.HasSuffix(before, []byte(",")) {
		return span{len(before) - 1, key.end}
	}
	if after, ok := bytes.CutPrefix(bytes.TrimLeft(text[key.end:], whitespace), []byte(",")); ok {
		key.end = len(text) - len(bytes.TrimLeft(after, " \t"))
	}
	return key
}

// wholeLines covers the first item. A header takes along its keys and the blank line that sets it off.
func wholeLines(text []byte, items []tomlItem) span {
	first := items[0]
	cut := span{lineStart(text, first.start), first.end}
	if first.isHeader() {
		for _, item := range items[1:] {
			if item.isHeader() {
				break
			}
			cut.end = max(cut.end, item.end)
		}
		if cut.start == 0 {
			return span{0, len(text) - len(bytes.TrimLeft(text[lineEnd(text, cut.end):], "\r\n"))}
		}
		if above := beforeNewline(text, cut.start); above == lineStart(text, above) {
			cut.start = above
		}
	}
	if rest := bytes.IndexByte(text[cut.end:], '\n'); rest >= 0 {
		return span{cut.start, cut.end + rest + 1}
	}
	return span{beforeNewline(text, cut.start), len(text)} // the text keeps its lack of a final newline
}
