package owner

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
)

func reportFeedback(tx *store.Tx, caller ops.Caller, feedback api.Feedback) (api.ByID, error) {
	id := ops.NewID("feedback")
	for i, tool := range feedback.ToolsTried {
		feedback.ToolsTried[i] = api.Label(ops.Redact(string(tool)))
	}
	err := tx.Exec(`INSERT INTO feedback (id, account_id, at, feedback) VALUES ($1, $2, $3, $4)`,
		id, caller.AccountID(), tx.Now, store.JSON(feedback))
	return api.ByID{ID: id}, err
}

func listFeedback(tx *store.Tx, caller ops.Caller, query api.Page) (page api.FeedbackList, err error) {
	cursor, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return page, err
	}
	scan := func(row store.Row) (f api.FeedbackReport, err error) {
		err = row.Scan(&f.ID, store.Time(&f.At), store.JSON(&f.Feedback))
		return f, err
	}
	found, err := store.All(tx, scan, `SELECT id, at, feedback FROM feedback WHERE account_id = $1 AND (at, id) < ($2, $3) ORDER BY at DESC, id DESC LIMIT $4`,
		caller.AccountID(), cursor.Number, cursor.ID, query.Size()+1)
	page.Feedback, page.More = api.Trim(found, query.Size(), func(f api.FeedbackReport) string { return store.CursorAt(f.At, f.ID) })
	return page, err
}
