package artifacts

import (
	"fmt"
	"maps"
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
		for _, name := range []string{key, api.ColumnName(key)} {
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
	to, longest := from+excerpt.Size(), longestList(page.Content)
	var cut func(any) any
	cut = func(value any) any {
		switch value := value.(type) {
		case []any:
			if len(value) < longest && len(value) <= maxLabels {
				return value
			}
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

// maxLabels is the longest list that every page repeats whole, as it must the names of columns and the warnings.
const maxLabels = 24

func longestList(value any) (longest int) {
	switch value := value.(type) {
	case []any:
		return len(value)
	case map[string]any:
		for _, item := range value {
			longest = max(longest, longestList(item))
		}
	}
	return longest
}
