package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pfin/pfin/ops"
)

// ErrBadCursor refuses a cursor that no page gave.
var ErrBadCursor = ops.Invalid("cursor", "cursor must be the next_cursor of an earlier page")

// Page asks for part of a list.
type Page struct {
	Limit  int    `json:"limit,omitempty" min:"1" max:"1000" doc:"How many to return. The default is 50."`
	Cursor string `json:"cursor,omitempty" max:"100" doc:"The next_cursor of the previous page."`
}

// More ends a page of a list.
type More struct {
	NextCursor string `json:"next_cursor,omitempty" doc:"Present when there is more: pass it as cursor."`
}

// Size returns how many items the page should hold.
func (p Page) Size() int { return cmp.Or(p.Limit, 50) }

// Offset reads a cursor that is the number of items before the page.
func (p Page) Offset() (int, error) {
	offset, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), 10, 30)
	if err != nil {
		return 0, ErrBadCursor
	}
	return int(offset), nil
}

// MoreFrom returns the cursor that [Page.Offset] reads.
func MoreFrom(offset int) More { return More{NextCursor: strconv.Itoa(offset)} }

// PageFrom returns up to size items from an offset on. The page is never nil.
func PageFrom[Item any](items []Item, offset, size int) (page []Item, more More) {
	from := min(offset, len(items))
	to := min(from+size, len(items))
	if to < len(items) {
		more = MoreFrom(to)
	}
	return append([]Item{}, items[from:to]...), more
}

// Trim cuts items down to a page. If that leaves any out, the cursor is that of the last one kept.
func Trim[Item any](items []Item, size int, cursorAfter func(Item) string) (page []Item, more More) {
	if len(items) <= size {
		return items, more
	}
	return items[:size], More{NextCursor: cursorAfter(items[size-1])}
}

// AfterName returns, in order, the items whose names follow a cursor that is a name.
// It sorts them itself, since the two databases collate differently.
func AfterName[Item any](items []Item, cursor string, name func(Item) string) []Item {
	items = slices.DeleteFunc(items, func(item Item) bool { return name(item) <= cursor })
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(name(a), name(b)) })
	return items
}
