package main

import (
	"context"
	"encoding/json"
	"runtime"
	"sync"

	"github.com/pfin/pfin/mcp"
)

// withCoresToSuit has a process that only relays calls use one core. Such a call passes between several
// goroutines, and waking another thread for each takes longer than their work. A calculation ends that.
func withCoresToSuit(access func() mcp.Access) func() mcp.Access {
	var firstCall sync.Once
	useOneCore := func() {
		firstCall.Do(func() { runtime.GOMAXPROCS(1) })
	}
	useAllCores := sync.OnceFunc(func() {
		firstCall.Do(func() {})
		runtime.SetDefaultGOMAXPROCS()
	})
	return func() mcp.Access {
		current := access()
		current.Local = preceded{useAllCores, current.Local}
		if current.Invoker != nil {
			current.Invoker = preceded{useOneCore, current.Invoker}
		}
		return current
	}
}

// preceded runs a function before each call.
type preceded struct {
	before  func()
	invoker mcp.Invoker
}

func (p preceded) Invoke(ctx context.Context, name string, input json.RawMessage) (json.RawMessage, error) {
	p.before()
	return p.invoker.Invoke(ctx, name, input)
}
