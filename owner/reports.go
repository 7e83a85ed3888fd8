package owner

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/audit"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/paper/ledger"
)

const maxEquityPoints = 260

func (s *Service) listPositions(stage *Stage, caller ops.Caller, query api.Listing) (list api.PositionList, err error) {
	a, err := ops.Get(stage, func(tx *store.Tx) (*Account, error) { return Load(tx, caller) })
	if err != nil {
		return list, err
	}
	held, err := s.Holdings(stage, a, a.Mode)
	if err != nil {
		return list, err
	}
	list = api.PositionList{Account: a.Ref(), Cash: api.Cents(held.Cash), Positions: []api.Position{}}
	err = stage.Read(func(tx *store.Tx) error {
		managed, err := a.ManagedBook(tx, a.Mode)
		if err != nil {
			return err
		}
		for _, position := range held.Positions {
			if len(list.Positions) == query.Size() {
				list.NextCursor = string(list.Positions[query.Size()-1].Symbol)
			} else if string(position.Symbol) > query.Cursor {
				position.Managed.Decimal = managed.Quantity(position.Symbol)
				list.Positions = append(list.Positions, position)
			}
		}
		if a.Mode != api.ModePaper {
			return nil
		}
		paper, err := a.PaperBook(tx)
		list.Warnings = paper.Stale(Today(tx.Now))
		return err
	})
	return list, err
}

func getPerformance(tx *store.Tx, caller ops.Caller, period api.Period) (p api.Performance, err error) {
	if !period.To.IsZero() && period.To < period.From {
		return p, ops.Invalid("to", "to must not be before from")
	}
	a, err := Load(tx, caller)
	if err != nil {
		return p, err
	}
	p = api.Performance{Account: a.Ref(), Equity: []api.EquityPoint{}}
	book, err := a.ManagedBook(tx, a.Mode)
	p.Assumptions = []string{"Covers what the pipeline manages at Alpaca, at the library's closes. Dividends count on their ex-date, and Alpaca's fees not at all."}
	if a.Mode == api.ModePaper {
		book, err = a.PaperBook(tx)
		p.Assumptions = []string{fmt.Sprintf("Covers the whole paper account. Fills are simulated, now with a fee of %s USD and slippage of %v.", a.Simulator.Fee, a.Simulator.Slippage)}
	}
	if err != nil {
		return p, err
	}
	closes, err := ledger.Closes(tx, book.ID, period.From, period.To)
	growth, peak, profit := 1.0, 1.0, decimal.Zero
	for i, c := range closes {
		if i > 0 {
			start := closes[i-1].Equity.Add(c.Flow)
			if profit = profit.Add(c.Equity.Sub(start)); start.IsPositive() {
				growth *= c.Equity.InexactFloat64() / start.InexactFloat64()
			}
			peak = max(peak, growth)
			p.MaxDrawdown = max(p.MaxDrawdown, round(1-growth/peak))
		}
		// Counted from the end, so that the last close is always among them.
		if step := (len(closes)-1)/(maxEquityPoints-1) + 1; i == 0 || (len(closes)-1-i)%step == 0 {
			p.Equity = append(p.Equity, api.EquityPoint{Day: c.Day, Equity: api.Cents(c.Equity)})
		}
	}
	p.Return, p.Profit = round(growth-1), api.Cents(profit)
	if stale := slices.DeleteFunc(closes, func(c ledger.Close) bool { return !c.Stale }); len(stale) > 0 {
		p.Warnings = []string{fmt.Sprintf("On %d of these days a holding had no price, and was valued at an earlier one. The last was %s.", len(stale), stale[len(stale)-1].Day)}
	}
	if len(book.Holdings) > 0 && book.Day < Today(tx.Now) {
		p.Warnings = append(p.Warnings, "The account is valued only up to "+book.Day.String()+".")
	}
	return p, err
}

func listActivity(tx *store.Tx, caller ops.Caller, query api.Listing) (api.AuditPage, error) {
	return audit.List(tx, caller.OwnerID(), caller.AccountID(), api.AuditQuery{SkipOwnerReads: true, Page: query.Page})
}

func reportFeedback(tx *store.Tx, caller ops.Caller, feedback api.Feedback) (api.ByID, error) {
	id := ops.NewID("feedback")
	for i, tool := range feedback.ToolsTried {
		feedback.ToolsTried[i] = api.Label(ops.Redact(string(tool)))
	}
	return api.ByID{ID: id}, tx.Exec(`INSERT INTO feedback (id, account_id, at, feedback) VALUES ($1, $2, $3, $4)`, id, caller.AccountID(), tx.Now, store.JSON(feedback))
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
	page.Feedback, page.NextCursor = store.Trim(found, query.Size(), func(f api.FeedbackReport) store.Cursor { return store.CursorAt(f.At, f.ID) })
	return page, err
}
