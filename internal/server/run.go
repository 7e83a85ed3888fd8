package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// Start opens the database and begins to serve, until ctx ends or the socket
// says stop. One home has one service at a time.
func Start(ctx context.Context, options Options) (_ *Server, err error) {
	s := &Server{options: options, builtAt: config.BuiltAt(), done: make(chan error, 1)}
	ctx, s.stop = context.WithCancel(ctx)
	var opened []func() error
	closeAll := func() (err error) {
		s.stop()
		for _, release := range slices.Backward(opened) {
			if failure := release(); !errors.Is(failure, net.ErrClosed) {
				err = errors.Join(err, failure)
			}
		}
		return err
	}
	defer func() {
		if err != nil {
			_ = closeAll()
		}
	}()

	lock, err := lockHome(options.Home)
	if err != nil {
		return nil, err
	}
	opened = append(opened, lock.Close)
	tcp, site, err := listenTCP(options)
	if err != nil {
		return nil, err
	}
	s.Site, opened = site, append(opened, tcp.Close)
	if s.DB, err = store.Open(ctx, options.Database, options.Now); err != nil {
		return nil, ops.Errorf(ops.Misconfigured, "cannot open the database: %v", err)
	}
	opened = append(opened, s.DB.Close)
	if err := s.wire(ctx); err != nil {
		return nil, err
	}
	// Last, so that a client that can connect finds the service ready.
	socket, err := listenSocket(options.Home)
	if err != nil {
		return nil, err
	}
	opened = append(opened, s.startJobs(ctx))
	go func() { s.done <- errors.Join(s.serve(ctx, tcp, socket), closeAll()) }()
	return s, nil
}

func lockHome(home config.Home) (*flock.Flock, error) {
	if err := home.MakeDir("run"); err != nil {
		return nil, err
	}
	lock := flock.New(home.ServiceLock())
	// A moment's patience, since clients take the lock to see whether it is free.
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	if locked, err := lock.TryLockContext(ctx, 5*time.Millisecond); !locked {
		if ctx.Err() != nil {
			err = ops.Errorf(ops.Conflict, "a service is already running for %s", home).WithHint("Stop it with: pfin service stop")
		}
		return nil, err
	}
	return lock, nil
}

func (s *Server) serve(ctx context.Context, listeners ...net.Listener) (err error) {
	server := &http.Server{
		Handler:           s.Site.Guard(&s.mux),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
		// At debug level, so that failed handshakes from strangers cannot fill the log.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	for sweep := time.After(0); err == nil && ctx.Err() == nil; {
		select {
		case err = <-failed:
		case <-ctx.Done():
		case <-sweep:
			if err := s.grants.Sweep(context.WithoutCancel(ctx)); err != nil {
				slog.Error("cannot delete expired tokens", "error", err)
			}
			sweep = time.After(time.Hour)
		}
	}
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil { // a browser's spare connection never goes idle
		return errors.Join(err, server.Close())
	}
	return err
}

// Wait returns once the service has stopped. Call it once.
func (s *Server) Wait() error { return <-s.done }
