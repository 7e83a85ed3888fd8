package audit

import (
	"errors"
	"fmt"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

func checkpoint(tx *store.Tx, caller ops.Caller, _ api.None) (api.Checkpoint, error) {
	head, err := newest(tx, caller.OwnerID())
	return api.Checkpoint{OwnerID: caller.OwnerID(), Seq: head.seq, Hash: head.hash, At: time.UnixMilli(head.at).UTC()}, err
}

var errFault = errors.New("the chain is broken")

func verify(tx *store.Tx, caller ops.Caller, check api.AuditCheck) (verdict api.AuditVerdict, err error) {
	var pinned api.Checkpoint
	if check.Checkpoint != nil {
		if pinned = *check.Checkpoint; pinned.OwnerID != caller.OwnerID() {
			return verdict, ops.Invalid("checkpoint", "the checkpoint is of another owner or another installation")
		}
	}
	fault := func(seq int64, problem string) error {
		verdict.FirstBad, verdict.Problem = seq, fmt.Sprintf("entry %d %s", seq, problem)
		return errFault
	}
	var previous entry
	err = tx.Each(func(row store.Row) error {
		e, err := scanEntry(row)
		switch {
		case err != nil:
			return fault(previous.seq+1, "is unreadable: it was edited")
		case e.seq > previous.seq+1:
			return fault(previous.seq+1, "is missing: it was removed")
		case e.seq <= previous.seq:
			return fault(e.seq, "is out of sequence: it was inserted")
		case e.hash != e.digest(caller.OwnerID(), previous.hash):
			return fault(e.seq, "does not match its hash: it was edited, inserted or moved")
		case e.seq == pinned.Seq && e.hash != pinned.Hash:
			return fault(e.seq, "differs from the checkpoint: the log was rewritten at or before it")
		}
		previous = e
		return nil
	}, `SELECT `+columns+` FROM audit_entries WHERE owner_id = $1 ORDER BY seq`, caller.OwnerID())
	if err == nil && previous.seq < pinned.Seq {
		err = fault(previous.seq+1, fmt.Sprintf("is missing: the checkpoint reached %d, so the log was cut short", pinned.Seq))
	}
	verdict.OK, verdict.Entries = err == nil, previous.seq
	if errors.Is(err, errFault) {
		err = nil
	}
	return verdict, err
}
