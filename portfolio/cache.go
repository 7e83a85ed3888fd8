package portfolio

import (
	"slices"
	"sync"
)

// cache keeps the values that were used last. Its zero value is ready to use.
type cache[Value any] struct {
	mu sync.Mutex
	// items has the most recent first.
	items []cacheItem[Value]
}

type cacheItem[Value any] struct {
	key   string
	value Value
	rows  int
}

func (c *cache[Value]) get(key string) (none Value, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.items, func(item cacheItem[Value]) bool { return item.key == key })
	if at < 0 {
		return none, false
	}
	item := c.items[at]
	copy(c.items[1:at+1], c.items[:at])
	c.items[0] = item
	return item.value, true
}

// put adds a value of so many rows, however many, and keeps as many of the others as fit with it in mostRows.
func (c *cache[Value]) put(key string, value Value, rows, mostRows int) {
	const mostItems = 2 * maxPortfolios
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := []cacheItem[Value]{{key, value, rows}}
	room := mostRows - rows
	for _, item := range c.items {
		if item.key != key && item.rows <= room && len(kept) < mostItems {
			kept = append(kept, item)
			room -= item.rows
		}
	}
	c.items = kept
}
