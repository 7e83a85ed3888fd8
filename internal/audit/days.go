package audit

import (
	"database/sql"
	"strings"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

// Tally counts one actor's entries of one action and outcome.
type Tally struct {
	Kind                  ops.Kind
	Name, Action, Outcome string
	Count                 int
	First, Last           time.Time
}

// Tallies counts the entries of a stretch of time that concern an account or none, the earliest first.
func Tallies(tx *store.Tx, ownerID, accountID string, from, to time.Time) ([]Tally, error) {
	tallies := []Tally{}
	indexes := map[Tally]int{}
	err := eachBetween(tx, ownerID, from.UnixMilli(), to.UnixMilli(), func(e entry) {
		if (e.accountID != accountID && e.accountID != "") || e.repeatsAWrite() {
			return
		}
		at := time.UnixMilli(e.at).UTC()
		group := Tally{Kind: ops.Kind(e.actorKind), Name: e.actorName, Action: e.action, Outcome: e.outcome}
		index, seen := indexes[group]
		if !seen {
			index = len(tallies)
			indexes[group] = index
			group.First = at
			tallies = append(tallies, group)
		}
		tallies[index].Count++
		tallies[index].Last = at
	})
	return tallies, err
}

// repeatsAWrite reports whether this is the second entry of a write, made when its result was kept.
func (e entry) repeatsAWrite() bool {
	return e.effect == string(ops.Write) && e.action != api.ImportDataset.Name && strings.Contains(e.detail, `"artifact":`)
}

// eachBetween visits the entries from one time up to another, oldest first.
// They may lack what no tally needs: numbers, ids, hashes, and the effect and detail of all but a write.
func eachBetween(tx *store.Tx, ownerID string, from, to int64, visit func(entry)) error {
	for a, err := range archives(tx, ownerID, wholeLog, true) {
		if err != nil {
			return err
		}
		if a.summary.Latest < from || a.summary.Earliest >= to {
			continue
		}
		entries, err := a.open(tx, ownerID)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if from <= e.at && e.at < to {
				visit(e)
			}
		}
	}
	var e entry
	var writeDetail sql.NullString
	targets := []any{&e.at, &e.actorKind, &e.actorName, &e.accountID, &e.action, &e.outcome, &writeDetail}
	visitRow := func(row store.Row) error {
		if err := row.Scan(targets...); err != nil {
			return err
		}
		e.effect, e.detail = "", writeDetail.String
		if writeDetail.Valid {
			e.effect = string(ops.Write)
		}
		visit(e)
		return nil
	}
	return tx.Each(visitRow, `SELECT at, actor_kind, actor_name, account_id, action, outcome, CASE WHEN effect = 'write' THEN detail END
		FROM audit_entries WHERE owner_id = $1 AND at >= $2 AND at < $3 ORDER BY seq`, ownerID, from, to)
}
