package store

import (
	"context"
	"time"

	"github.com/pfin/pfin/ops"
)

// countEvents is [ops.Meter] in SQL. It takes no write lock, and waits for no
// disk: a crash of the database can forget only a moment's counts.
const countEvents = `INSERT INTO counters AS c (name, started_at, events) VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET
	started_at = CASE WHEN abs($2 - c.started_at) < 60000 THEN c.started_at ELSE $2 END,
	events = CASE WHEN abs($2 - c.started_at) < 60000 THEN c.events ELSE 0 END + $3
	RETURNING events, started_at, set_config('synchronous_commit', 'off', true)`

// Count is a counter for quotas that all nodes share. It is part of no
// transaction, and may be called inside one.
func (db *DB) Count(key string, n int, now time.Time) (count int, wait time.Duration, err error) {
	if db.Embedded() {
		count, wait = db.meter.Add(key, n, now)
		return count, wait, nil
	}
	var startedAt time.Time
	err = db.onCounter(func(c *conn) error {
		return c.scan(countEvents, []any{key, now.UnixMilli(), n}, &count, Time(&startedAt), new(string))
	})
	return count, startedAt.Add(ops.MeterWindow).Sub(now), err
}

// SweepCounts deletes the counts whose minute is over.
func (db *DB) SweepCounts(ctx context.Context) error {
	if db.Embedded() {
		return nil
	}
	_, err := db.pool.ExecContext(ctx, `DELETE FROM counters WHERE name IN (SELECT name FROM counters WHERE abs($1 - started_at) > $2 FOR UPDATE SKIP LOCKED)`,
		db.Now().UnixMilli(), 2*ops.MeterWindow.Milliseconds())
	return err
}

// onCounter tries twice, since a kept connection may have died with its server.
func (db *DB) onCounter(fn func(*conn) error) (err error) {
	c, err := db.counters.take(context.Background())
	if err != nil {
		return err
	}
	defer db.counters.put(c)
	for range 2 {
		if err = c.begin(); err == nil {
			if err = fn(c); err == nil {
				return nil
			}
		}
		c.close()
	}
	return db.outage(err)
}
