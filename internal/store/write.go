package store

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// maxGroup bounds how long the first write of a group waits for the others.
const maxGroup = 256

type write struct {
	fn  func(*Tx) error
	err error
	// turn gets true when this write is to lead a group, and false when another has committed it.
	turn chan bool
}

// Write runs fn and returns once its changes are durable. If fn fails, its
// changes are undone. fn holds the only writer, so it must be quick, and must
// not call Write. Once queued, it is no longer cancelled by ctx.
//
// The first in the queue commits for all that queued up behind the last commit.
// A lone write therefore waits for nobody.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{fn: fn, turn: make(chan bool, 1)}
	db.mu.Lock()
	db.queue = append(db.queue, w)
	first := len(db.queue) == 1
	db.mu.Unlock()
	if first || <-w.turn {
		db.lead()
	}
	return w.err
}

func (db *DB) lead() {
	db.mu.Lock()
	group := db.queue[:min(len(db.queue), maxGroup)]
	db.mu.Unlock()

	writer, err := db.writer.take(context.Background())
	if err == nil {
		err = db.commit(writer, group)
		db.writer.put(writer)
	}
	for _, w := range group {
		if err != nil {
			w.err = err
		}
		w.turn <- false
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	db.queue = db.queue[len(group):]
	if len(db.queue) > 0 {
		db.queue[0].turn <- true
	}
}

// Savepoint is [Tx.Savepoint] around a whole change, to which a full disk is an outage.
func (db *DB) Savepoint(tx *Tx, fn func() error) error {
	err := tx.Savepoint(fn)
	if err != nil && isDiskFull(err) {
		return db.outage(err)
	}
	return err
}

// Embedded reports whether a query is a call within this process.
func (db *DB) Embedded() bool { return db.dialect.embedded }

func (db *DB) commit(writer *conn, group []*write) (err error) {
	if err := writer.begin(db.dialect.beginWrite...); err != nil {
		return db.outage(err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if err != nil {
			writer.rollback()
		}
	}()
	tx := &Tx{Now: db.Now(), ctx: context.Background(), conn: writer, writable: true, embedded: db.dialect.embedded}
	for _, w := range group {
		w.err = db.Savepoint(tx, func() error { return w.fn(tx) })
	}
	if err := tx.flush(); err != nil {
		return db.outage(err)
	}
	if err := writer.execAll(append(tx.last, statement{query: "COMMIT"})); err != nil {
		return db.failedCommit(err)
	}
	for _, fn := range tx.after {
		fn()
	}
	return nil
}

// AfterCommit runs fn once the changes so far are durable, and not at all if they are undone.
func (tx *Tx) AfterCommit(fn func()) { tx.after = append(tx.after, fn) }

// Scrub makes SQLite's log forget what this transaction deletes or overwrites.
func (tx *Tx) Scrub() {
	if tx.embedded {
		tx.AfterCommit(func() {
			if err := tx.conn.exec("PRAGMA wal_checkpoint(TRUNCATE)"); err != nil {
				slog.Error("cannot empty the database's log", "error", err)
			}
		})
	}
}

// Savepoint runs fn, and undoes its changes if it fails.
func (tx *Tx) Savepoint(fn func() error) error {
	batched, after := len(tx.batched), len(tx.after)
	tx.savepoints++
	err := fn()
	if err != nil {
		tx.batched, tx.after = tx.batched[:batched], tx.after[:after]
	}
	if tx.opened == tx.savepoints {
		tx.opened--
		if err != nil {
			tx.control("ROLLBACK TO SAVEPOINT step")
		}
		tx.control("RELEASE SAVEPOINT step")
	}
	tx.savepoints--
	return err
}

// control runs a statement whose failure leaves the transaction in doubt, as
// a full disk does. Nothing runs or commits after that.
func (tx *Tx) control(query string) {
	if tx.broken == nil {
		tx.broken = tx.conn.exec(query)
	}
}

// Batch collects values from all the writes of a group, and stores them
// together just before the commit. If that fails, the whole group fails.
type Batch[T any] struct {
	Store func(*Tx, []T) error
}

// ExecLast is [Tx.Exec] for a batch's Store, with plain numbers and strings. PostgreSQL gets
// the statement with the commit, so no query sees its change before then.
func (tx *Tx) ExecLast(query string, args ...any) error {
	if tx.embedded {
		return tx.Exec(query, args...)
	}
	tx.last = append(tx.last, statement{query, args})
	return nil
}

type batchedValue struct {
	batch interface{ store(*Tx) error }
	value any
}

// Add queues a value. A savepoint that is rolled back drops its values.
func (b *Batch[T]) Add(tx *Tx, value T) {
	if !tx.writable {
		panic(errReadOnly)
	}
	tx.batched = append(tx.batched, batchedValue{b, value})
}

// store takes this batch's values out of the transaction's queue.
func (b *Batch[T]) store(tx *Tx) error {
	var values []T
	var others []batchedValue
	for _, queued := range tx.batched {
		if queued.batch == b {
			values = append(values, queued.value.(T))
		} else {
			others = append(others, queued)
		}
	}
	tx.batched = others
	return b.Store(tx, values)
}

func (tx *Tx) flush() error {
	for tx.broken == nil && len(tx.batched) > 0 {
		if err := tx.batched[0].batch.store(tx); err != nil {
			return err
		}
	}
	return tx.broken
}
