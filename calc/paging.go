package calc

import (
	"encoding/json"
	"sort"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
)

// answerBytes leaves room under 4 KB for the longer names of a result in percentages.
const answerBytes = 3500

// checkLimit checks that of an input with a brief page, whose schema does not.
func checkLimit(input any, caller ops.Caller) error {
	page, isPaged := input.(interface{ CheckLimit(most int) error })
	switch {
	case !isPaged:
		return nil
	case caller.Kind() == ops.Owner:
		return page.CheckLimit(api.MostOwnerPageRows)
	}
	return page.CheckLimit(api.MostPageRows)
}

// pageBounds returns which of so many rows a page asks for.
func pageBounds(rows int, brief api.BriefPage) (from, to int, err error) {
	page := api.Page(brief)
	from, err = page.Offset()
	if err != nil || from > rows {
		return 0, 0, api.ErrBadCursor
	}
	return from, min(from+page.Size(), rows), nil
}

func pageOf[Item any](items []Item, page api.BriefPage) (part []Item, more api.More, err error) {
	from, to, err := pageBounds(len(items), page)
	if err != nil {
		return nil, more, err
	}
	part, more = api.PageFrom(items, from, to-from)
	return part, more, nil
}

// fitPage has show put part of a result's rows into it. Without a limit, that is as many as keep it short.
func fitPage(result any, more *api.More, rows int, page api.BriefPage, show func(from, to int)) error {
	const fewestRows = 2
	from, to, err := pageBounds(rows, page)
	if err != nil {
		return err
	}
	if shortest := from + fewestRows; page.Limit == 0 && to > shortest {
		to = shortest + sort.Search(to-shortest, func(extra int) bool {
			show(from, shortest+extra+1)
			text, err := json.Marshal(result)
			return err != nil || len(text) > answerBytes
		})
	}
	show(from, to)
	if to < rows {
		*more = api.MoreFrom(to)
	}
	return nil
}

// rowsOf converts part of a list, which may cover only some of that part, or none.
func rowsOf[Item, Row any](items []Item, from, to int, convert func(Item) Row) []Row {
	within := func(i int) int { return min(max(i, 0), len(items)) }
	rows := []Row{}
	for _, item := range items[within(from):within(to)] {
		rows = append(rows, convert(item))
	}
	return rows
}
