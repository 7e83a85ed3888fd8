package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

var errClosed = errors.New("the database is closed")

// connPool lends out a fixed number of connections. The one returned last goes out first,
// since its caches are warm, and so a quiet service never opens the others.
type connPool struct {
	// available has a token for each idle connection. It is closed with the database.
	available chan struct{}

	mu   sync.Mutex
	idle []*conn
}

func newConnPool(database *sql.DB, size int) *connPool {
	p := &connPool{available: make(chan struct{}, size)}
	for range size {
		p.put(&conn{pool: database})
	}
	return p
}

// take waits for a connection, which the caller must put back.
func (p *connPool) take(ctx context.Context) (*conn, error) {
	select {
	case _, open := <-p.available:
		if !open {
			return nil, errClosed
		}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	taken := p.idle[last]
	p.idle = p.idle[:last]
	return taken, nil
}

func (p *connPool) put(c *conn) {
	p.mu.Lock()
	p.idle = append(p.idle, c)
	p.mu.Unlock()
	p.available <- struct{}{}
}

// close waits until every connection is back, and closes them.
func (p *connPool) close() {
	for range cap(p.available) {
		if c, err := p.take(context.Background()); err == nil {
			c.close()
		}
	}
	close(p.available)
}
