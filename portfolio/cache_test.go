package portfolio

import "testing"

func TestACacheKeepsWhatWasUsedLastWithinItsBound(t *testing.T) {
	const mostRows = 10
	var c cache[int]
	wantKeys := func(want string) {
		t.Helper()
		got := ""
		for _, item := range c.items {
			got += item.key
		}
		if got != want {
			t.Errorf("it has %q, want %q", got, want)
		}
	}
	c.put("a", 1, 4, mostRows)
	c.put("b", 2, 4, mostRows)
	c.put("b", 3, 4, mostRows)
	if value, found := c.get("a"); !found || value != 1 {
		t.Errorf("a is %d", value)
	}
	wantKeys("ab")
	c.put("c", 4, 4, mostRows)
	wantKeys("ca")
	c.put("d", 5, 11, mostRows)
	wantKeys("d")
	c.put("e", 6, 1, mostRows)
	wantKeys("e")
}
