package artifact

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// parsing has room for one, since an artifact can take a core for a second.
var parsing = make(chan struct{}, 1)

// waitToParse returns once no other call is reading an artifact. A call waits before it loads anything.
func waitToParse(ctx context.Context) (release func(), err error) {
	select {
	case parsing <- struct{}{}:
		return func() { <-parsing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// open returns an artifact, and what take makes of its content at the handle's #path and
// then at path. The content is only skimmed, so that a page or a column costs little.
func open(source Source, handle, path string, take func(gjson.Result) (any, error)) (artifact api.Artifact, value any, err error) {
	artifact, content, err := source.Load(handle)
	if err != nil {
		return artifact, nil, err
	}
	part := gjson.ParseBytes(content)
	_, fragment, _ := strings.Cut(handle, "#")
	for key := range strings.FieldsFuncSeq(fragment+"."+path, func(r rune) bool { return r == '.' }) {
		if part, err = child(part, key); err != nil {
			return artifact, nil, err
		}
	}
	value, err = take(part)
	return artifact, value, err
}

// whole parses a value without rounding its numbers.
func whole(value gjson.Result) (parsed any, err error) {
	decoder := json.NewDecoder(strings.NewReader(value.Raw))
	decoder.UseNumber()
	err = decoder.Decode(&parsed)
	return parsed, err
}

func length(list gjson.Result) int { return int(list.Get("#").Int()) }

func child(value gjson.Result, key string) (gjson.Result, error) {
	has := "nothing inside it"
	switch {
	case value.IsObject():
		members := value.Map()
		for _, name := range []string{key, api.ColumnName(key)} {
			if item, ok := members[name]; ok {
				return item, nil
			}
		}
		keys := slices.Sorted(maps.Keys(members))
		has = strings.Join(keys[:min(len(keys), 40)], ", ")
	case value.IsArray():
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < length(value) {
			return value.Get(strconv.Itoa(i)), nil
		}
		has = fmt.Sprintf("%d items", length(value))
	}
	return gjson.Result{}, ops.Invalid("path", "the artifact has no %s there: it has %s", schema.Quote(key), has)
}

// Read returns one page of an artifact.
func Read(ctx context.Context, source Source, handle string, excerpt api.Excerpt) (page api.ArtifactPage, err error) {
	from, err := excerpt.Offset()
	if err != nil {
		return page, err
	}
	release, err := waitToParse(ctx)
	if err != nil {
		return page, err
	}
	defer release()
	pager := pager{from: from, to: from + excerpt.Size()}
	page.Artifact, page.Content, err = open(source, handle, excerpt.Path, pager.take)
	if pager.more {
		page.More = api.MoreFrom(pager.to)
	}
	return page, err
}

// maxLabels is the longest list that every page repeats whole, as it must the names of columns and the warnings.
const maxLabels = 24

// pager cuts the same stretch out of each of a value's lists.
type pager struct {
	from, to int
	// longest is the length of the longest list, or anything over maxLabels if it is longer than that.
	longest int
	more    bool
}

func (p *pager) take(value gjson.Result) (any, error) {
	p.longest = longestList(value)
	return p.cut(value), nil
}

func (p *pager) cut(value gjson.Result) any {
	switch {
	case value.IsObject():
		members := map[string]any{}
		for key, item := range value.Map() {
			members[key] = p.cut(item)
		}
		return members
	case value.IsArray():
		if count := len(items(value, 0, maxLabels+1)); count == p.longest || count > maxLabels {
			stretch := items(value, p.from, p.to+1)
			p.more = p.more || len(stretch) > p.to-p.from
			return stretch[:min(len(stretch), p.to-p.from)]
		}
	}
	return json.RawMessage(value.Raw)
}

// items returns a stretch of a list, and reads no further.
func items(list gjson.Result, from, to int) []json.RawMessage {
	stretch, i := []json.RawMessage{}, 0
	list.ForEach(func(_, item gjson.Result) bool {
		if i >= from {
			stretch = append(stretch, json.RawMessage(item.Raw))
		}
		i++
		return i < to
	})
	return stretch
}

func longestList(value gjson.Result) (longest int) {
	switch {
	case value.IsArray():
		return len(items(value, 0, maxLabels+1))
	case value.IsObject():
		for _, item := range value.Map() {
			longest = max(longest, longestList(item))
		}
	}
	return longest
}
