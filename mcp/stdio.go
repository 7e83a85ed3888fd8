package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/pfin/pfin/ops"
)

const (
	// watchInterval is how soon a client hears of a sign-in or an expiry.
	watchInterval = 500 * time.Millisecond
	// exitGrace is how long calls in flight may go on after the client has left.
	exitGrace = 8 * time.Second
)

// ServeStdio serves one client until its input or ctx ends.
func ServeStdio(ctx context.Context, packs []*ops.Pack, access func() Access, local Invoker, in io.Reader, out io.Writer) error {
	// mcp-go cancels calls at the end of input, which would lose the answers
	// to a script that pipes its requests in.
	calls, cancelCalls := context.WithCancel(context.Background())
	defer cancelCalls()
	leave := sync.OnceFunc(func() { time.AfterFunc(exitGrace, cancelCalls) })
	context.AfterFunc(ctx, leave)

	surface := New(packs, func() Access {
		current := access()
		current.Invoker, current.Local = outliving{calls, current.Invoker}, outliving{calls, local}
		return current
	})
	go func() {
		for range time.Tick(watchInterval) {
			if calls.Err() != nil {
				return
			}
			surface.Refresh()
		}
	}()

	replies := &lockedWriter{out: out}
	stdio := server.NewStdioServer(surface.Server)
	server.WithWorkerPoolSize(8)(stdio)
	err := stdio.Listen(ctx, newLineReader(in, replies, leave), replies)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// outliving runs calls under its own context.
type outliving struct {
	ctx  context.Context
	next Invoker
}

func (o outliving) Invoke(_ context.Context, name string, input json.RawMessage) (json.RawMessage, error) {
	return o.next.Invoke(o.ctx, name, input)
}

type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(message)
}
