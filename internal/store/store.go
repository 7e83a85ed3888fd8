// Package store opens SQLite or PostgreSQL, migrates it and runs transactions.
// Each package owns its queries, written once in SQL that both accept: $N
// parameters, times as Unix milliseconds, money as text.
//
// Writes are serial on both databases, so a write may read, decide and change
// without further locking. Concurrent writes share one commit. What several
// nodes must agree on beyond that is here too: counts, and locks for longer work.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/pfin/pfin/ops"
)

// DB is an open, migrated database.
type DB struct {
	pool    *sql.DB
	dialect dialect
	now     func() time.Time
	readers *connPool
	writer  *connPool
	// counters are apart from the others, since a transaction may wait for one.
	counters *connPool
	meter    ops.Meter
	// held has a channel for each lock that this node holds or is taking. It closes on release.
	held        sync.Map
	presence    presence
	servingFile *flock.Flock

	mu    sync.Mutex
	queue []*write
}

// dialect is all that differs between the two databases.
type dialect struct {
	driver     string
	embedded   bool
	goose      goose.Dialect
	beginRead  string
	beginWrite []statement
}

var (
	sqlite   = dialect{"sqlite", true, goose.DialectSQLite3, "BEGIN", []statement{{query: "BEGIN IMMEDIATE"}}}
	postgres = dialect{"pgx", false, goose.DialectPostgres, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
		// The lock gives PostgreSQL one writer at a time, as SQLite has. Its key is "pfin" in ASCII.
		// The timeout takes it from a node that has frozen, which would stop all the others.
		[]statement{
			{query: "BEGIN ISOLATION LEVEL READ COMMITTED"},
			{query: "SELECT set_config('idle_in_transaction_session_timeout', " + silence + ", true), pg_advisory_xact_lock(1885759854)"},
		}}
)

// IsPostgres reports whether location is a PostgreSQL URL and not a file's path.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open connects to a PostgreSQL URL or a SQLite file, creating the file if
// needed, and brings the schema up to date. now is the service's clock.
func Open(ctx context.Context, location string, now func() time.Time) (*DB, error) {
	db := &DB{dialect: postgres, now: now}
	var err error
	if IsPostgres(location) {
		db.pool, err = openWatched(location)
	} else {
		db.dialect, db.servingFile = sqlite, flock.New(location+".lock")
		if location, err = sqliteURL(location); err != nil {
			return nil, err
		}
		if err := refuseNewerFile(ctx, location); err != nil {
			return nil, err
		}
		db.pool, err = sql.Open(sqlite.driver, location)
	}
	if err != nil {
		return nil, err
	}
	db.pool.SetMaxIdleConns(maxIdle)
	db.presence.conn.pool = db.pool
	db.writer = newConnPool(db.pool, 1)
	db.readers = newConnPool(db.pool, min(max(8, runtime.NumCPU()), 16))
	db.counters = newConnPool(db.pool, 4)
	if err := db.migrate(ctx, location); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func sqliteURL(path string) (string, error) {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return "", fmt.Errorf("%s:// is not supported: give a SQLite file's path or a postgres:// URL", scheme)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// SQLite would create the file 0644. Its WAL takes the file's mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return "", err
	}
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "foreign_keys(ON)", "secure_delete(ON)",
	}}
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + options.Encode(), nil
}

// Pool returns the connections for a library that keeps tables of its own.
func (db *DB) Pool() *sql.DB { return db.pool }

// Now reads the service's clock, in UTC and to the millisecond as stored.
func (db *DB) Now() time.Time { return db.now().UTC().Truncate(time.Millisecond) }

// Read runs fn on one consistent snapshot. It never waits for the writer.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) (err error) {
	reader, err := db.readers.take(ctx)
	if err != nil {
		return err
	}
	defer db.readers.put(reader)
	if err := reader.begin(statement{query: db.dialect.beginRead}); err != nil {
		return db.outage(err)
	}
	defer func() {
		if !reader.rollback() && err != nil {
			err = db.outage(err)
		}
	}()
	return fn(&Tx{Now: db.Now(), ctx: ctx, conn: reader})
}

// Get is [DB.Read] for a function that returns a value.
func Get[T any](ctx context.Context, db *DB, fn func(*Tx) (T, error)) (value T, err error) {
	err = db.Read(ctx, func(tx *Tx) (err error) {
		value, err = fn(tx)
		return err
	})
	return value, err
}

// Close waits for the transactions under way, and disconnects.
func (db *DB) Close() error {
	db.writer.close()
	db.readers.close()
	db.counters.close()
	db.presence.close()
	if db.Embedded() {
		defer db.servingFile.Close()
	}
	return db.pool.Close()
}
