package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
)

const (
	// watchInterval is how soon a client hears of a sign-in or an expiry.
	watchInterval = 500 * time.Millisecond
	// exitGrace is how long calls in flight may go on after the client has left.
	exitGrace   = 8 * time.Second
	maxInFlight = 64
	// pipeBytes is what a pipe holds, so that one read empties it.
	pipeBytes = 64 << 10
	// slowCall is how long a call may keep the next message from being read.
	slowCall = 2 * time.Millisecond
)

// stdio is the session of the one client. mcp-go has a stdio transport of its
// own, but it buffers a line of any length, parses each six times, and at the
// end of input cancels the calls whose answers a piping script is waiting for.
type stdio struct {
	surface *Surface
	in      *bufio.Reader
	// inFlight holds a token for each message being handled.
	inFlight chan struct{}
	ended    chan error

	outMu         sync.Mutex
	out           *json.Encoder
	notifications chan mcpgo.JSONRPCNotification
	initialized   atomic.Bool
	supportsApps  atomic.Bool

	offers     offers
	clientLeft <-chan struct{}
}

func (*stdio) SessionID() string                                       { return "stdio" }
func (s *stdio) NotificationChannel() chan<- mcpgo.JSONRPCNotification { return s.notifications }
func (s *stdio) Initialize()                                           { s.initialized.Store(true) }
func (s *stdio) Initialized() bool                                     { return s.initialized.Load() }

// ServeStdio serves one client until its input or ctx ends.
func ServeStdio(ctx context.Context, surface *Surface, in io.Reader, out io.Writer) (err error) {
	s := &stdio{
		surface: surface, in: bufio.NewReaderSize(in, pipeBytes), out: json.NewEncoder(out),
		inFlight: make(chan struct{}, maxInFlight), ended: make(chan error, 1), notifications: make(chan mcpgo.JSONRPCNotification, 16),
	}
	calls, cancelCalls := context.WithCancel(surface.Server.WithContext(context.Background(), s))
	defer cancelCalls()
	streams, endStreams := context.WithCancel(calls)
	s.clientLeft = streams.Done()
	if err := surface.Server.RegisterSession(calls, s); err != nil {
		endStreams()
		return err
	}
	go s.serve(calls, streams)

	watch := time.NewTicker(watchInterval)
	defer watch.Stop()
	for err == nil {
		select {
		case notification := <-s.notifications:
			s.send(notification)
		case <-watch.C:
			surface.Refresh()
		case err = <-s.ended:
		case <-ctx.Done():
			err = io.EOF
		}
	}
	endStreams()
	cutOff := time.AfterFunc(exitGrace, cancelCalls)
	defer cutOff.Stop()
	// Taking every token waits for the calls in flight. A rotation ignores the cut-off.
	for range maxInFlight {
		s.inFlight <- struct{}{}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// serve reads messages and handles them itself, so that a quick call never
// waits for another thread to wake. During a slow call, a new goroutine takes
// over the reading.
func (s *stdio) serve(calls, streams context.Context) {
	for reading := true; reading; {
		line, refusal, err := readLine(s.in)
		s.inFlight <- struct{}{}
		if err != nil {
			s.ended <- err
			s.handle(calls, streams, line, refusal)
			return
		}
		handOver := time.AfterFunc(slowCall, func() { s.serve(calls, streams) })
		s.handle(calls, streams, line, refusal)
		reading = handOver.Stop()
	}
}

func (s *stdio) handle(calls, streams context.Context, line []byte, refusal any) {
	defer func() { <-s.inFlight }()
	switch {
	case refusal != nil:
		s.send(refusal)
	case s.offers.takeAnswer(line):
	case opensStream(line):
		s.send(s.surface.Server.HandleMessage(streams, line))
	case len(line) > 0:
		s.send(s.surface.Server.HandleMessage(liftArguments(calls, line)))
	}
}

// send ignores errors: a client that has stopped reading soon ends the input too.
func (s *stdio) send(message any) {
	if message != nil {
		s.outMu.Lock()
		defer s.outMu.Unlock()
		_ = s.out.Encode(message)
	}
}
