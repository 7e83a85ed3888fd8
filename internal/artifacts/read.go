package artifacts

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// parsing has room for one, since an artifact can take a core for a second.
var parsing = make(chan struct{}, 1)

// open returns an artifact, and its content at the handle's #path and then at path.
func open(stage *Stage, caller ops.Caller, handle, path string) (artifact api.Artifact, value any, err error) {
	select {
	case parsing <- struct{}{}:
		defer func() { <-parsing }()
	case <-stage.Context().Done():
		return artifact, nil, stage.Context().Err()
	}
	var content []byte
	if err := stage.Read(func(tx *store.Tx) (err error) {
		if artifact, err = describe(tx, caller, handle); err != nil {
			return err
		}
		return tx.Row(`SELECT content FROM artifacts WHERE account_id = $1 AND hash = $2`, caller.AccountID(), hashOf(handle)).Scan(&content)
	}); err != nil {
		return artifact, nil, err
	}
	if newDraft(artifact.Schema, content, nil).Handle != artifact.Handle {
		return artifact, nil, ops.Errorf(ops.Conflict, "the stored artifact does not match its hash").WithHint("Have the owner prune it")
	}
	value, err = api.ParseJSON(content)
	_, fragment, _ := strings.Cut(handle, "#")
	for key := range strings.FieldsFuncSeq(fragment+"."+path, func(r rune) bool { return r == '.' }) {
		if err == nil {
			value, err = child(value, key)
		}
	}
	return artifact, value, err
}

func child(value any, key string) (any, error) {
	has := "nothing inside it"
	switch value := value.(type) {
	case map[string]any:
		for _, name := range []string{key, columnName(key)} {
			if item, ok := value[name]; ok {
				return item, nil
			}
		}
		keys := slices.Sorted(maps.Keys(value))
		has = strings.Join(keys[:min(len(keys), 40)], ", ")
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(value) {
			return value[i], nil
		}
		has = fmt.Sprintf("%d items", len(value))
	}
	return nil, ops.Invalid("path", "the artifact has no %s there: it has %s", schema.Quote(key), has)
}

func read(stage *Stage, caller ops.Caller, in api.ArtifactChoice) (page api.ArtifactPage, err error) {
	if in.Handle != "" {
		return Read(stage, caller, in.Handle, in.Excerpt)
	}
	err = stage.Read(func(tx *store.Tx) error {
		datasets, err := list(tx, caller, in.Page, true)
		page.Datasets, page.More = datasets.Artifacts, datasets.More
		return err
	})
	return page, err
}

// Read returns one page of an artifact.
func Read(stage *Stage, caller ops.Caller, handle string, excerpt api.Excerpt) (page api.ArtifactPage, err error) {
	var from int
	if excerpt.Cursor != "" {
		cursor, err := store.ParseCursor(excerpt.Cursor)
		if from = int(min(cursor.Number, MaxBytes)); err != nil {
			return page, err
		}
	}
	if page.Artifact, page.Content, err = open(stage, caller, handle, excerpt.Path); err != nil {
		return page, err
	}
	to := from + excerpt.Size()
	var cut func(any) any
	cut = func(value any) any {
		switch value := value.(type) {
		case []any:
			if len(value) > to {
				page.NextCursor = strconv.Itoa(to)
			}
			return value[min(from, len(value)):min(to, len(value))]
		case map[string]any:
			for key, item := range value {
				value[key] = cut(item)
			}
		}
		return value
	}
	page.Content = cut(page.Content)
	return page, nil
}

const differencesShown = 30

type comparer struct {
	api.Comparison
	tolerance float64
}

func compare(stage *Stage, caller ops.Caller, in api.ArtifactPair) (none api.Comparison, err error) {
	_, before, err := open(stage, caller, in.Before, "")
	if err != nil {
		return none, err
	}
	_, after, err := open(stage, caller, in.After, "")
	c := comparer{api.Comparison{First: []api.Difference{}}, in.Tolerance}
	c.walk("", before, after)
	c.Equal = c.Count == 0
	return c.Comparison, err
}

func (c *comparer) walk(path string, before, after any) {
	switch before := before.(type) {
	case map[string]any:
		if after, ok := after.(map[string]any); ok {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
			for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
				c.walk(path+"."+key, before[key], after[key])
			}
			return
		}
	case []any:
		if after, ok := after.([]any); ok {
			if len(before) != len(after) {
				c.differs(path, before, after)
			}
			for i := range min(len(before), len(after)) {
				c.walk(path+"."+strconv.Itoa(i), before[i], after[i])
			}
			return
		}
	case json.Number:
		if after, ok := after.(json.Number); ok {
			was, _ := before.Float64()
			now, _ := after.Float64()
			gap := min(math.Abs(now-was), math.MaxFloat64)
			if c.LargestGap = max(c.LargestGap, gap); gap <= c.tolerance {
				return
			}
		}
	default:
		if before == after {
			return
		}
	}
	c.differs(path, before, after)
}

func (c *comparer) differs(path string, before, after any) {
	if c.Count++; len(c.First) < differencesShown {
		c.First = append(c.First, api.Difference{Path: strings.TrimPrefix(path, "."), Before: brief(before), After: brief(after)})
	}
}

func brief(value any) any {
	switch value := value.(type) {
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		return "an object"
	case string:
		return fmt.Sprintf("%.100s", value)
	}
	return value
}
