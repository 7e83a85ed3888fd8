package pipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/broker"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/quant/calendar"
)

// run is the record of one account's day.
type run struct {
	day  calendar.Date
	mode api.Mode
	// proves is true for a day that counts towards live trading.
	onTime, proves bool
	// aim identifies what a rebalance was for. It is empty if none was due.
	aim string
	// complete is false if the rebalance could not plan all that it should.
	complete bool
	equity   api.Money
	notes    []string
}

// findRun returns the latest run up to a day, or with aimed the latest that rebalanced.
func findRun(tx *store.Tx, accountID string, upTo calendar.Date, aimed bool) (r run, err error) {
	err = tx.Row(`SELECT day, mode, on_time, aim, complete, equity, notes FROM pipeline_runs
		WHERE account_id = $1 AND day <= $2 AND (aim <> '' OR NOT $3) ORDER BY day DESC LIMIT 1`, accountID, upTo, aimed).
		Scan(&r.day, &r.mode, &r.onTime, &r.aim, &r.complete, &r.equity, store.JSON(&r.notes))
	if errors.Is(err, store.ErrNoRows) {
		err = nil
	}
	return r, err
}

// runFor returns the settings for a day's run, and whether that run is still to
// be made. A past day gets the settings it had, so no change acts with hindsight.
func (p *pass) runFor(tx *store.Tx, mode api.Mode, day calendar.Date) (then owner.Revision, due bool, err error) {
	a := p.account
	if !a.Running || a.Mode != mode || (mode != api.ModePaper && day != p.today) {
		return then, false, nil
	}
	if then = a.Revision; day < p.today {
		if then, err = a.RevisionAt(tx, calendar.Open(calendar.Next(day))); err != nil {
			return then, false, err
		}
	}
	last, err := findRun(tx, a.ID, day, false)
	return then, then.Running && then.Mode == mode && last.day != day, err
}

// decide makes a day's run: reconciliation, then targets and orders, in one commit.
func (p *pass) decide(mode api.Mode, day calendar.Date) error {
	held, err := p.Holdings(p.stage, p.account, mode)
	if err != nil {
		return err
	}
	err = p.write(func(tx *store.Tx) error {
		then, due, err := p.runFor(tx, mode, day)
		if err != nil || !due {
			return err
		}
		r, err := p.makeRun(tx, then, day, held)
		if err != nil {
			return err
		}
		p.caller.Note("run", day.String()+" "+string(mode))
		return errors.Join(p.account.ScoreForecasts(tx, day), tx.Exec(
			`INSERT INTO pipeline_runs (account_id, day, mode, on_time, proves, aim, complete, equity, notes) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			p.account.ID, r.day, r.mode, r.onTime, r.proves, r.aim, r.complete, r.equity, store.JSON(r.notes)))
	})
	return cmp.Or(err, p.Dispatch(p.stage, p.caller, p.account, mode))
}

func (p *pass) makeRun(tx *store.Tx, then owner.Revision, day calendar.Date, held broker.Account) (r run, err error) {
	a, mode := p.account, then.Mode
	book, errBook := a.ManagedBook(tx, mode)
	working, errOrders := a.WorkingOrders(tx, mode)
	atClose, errRevision := a.RevisionAt(tx, calendar.Close(day))
	previous, errRun := findRun(tx, a.ID, day, false)
	weights, err := p.Targets.Weights(tx, a.OwnerID, then.Strategy, day)
	if err = errors.Join(errBook, errOrders, errRevision, errRun, err); err != nil {
		return r, err
	}
	r = run{day: day, mode: mode, onTime: day == p.today, equity: api.Cents(book.Equity())}
	r.proves = r.onTime && mode != api.ModeLive && atClose.Running && len(book.Holdings) > 0
	if missed := len(calendar.Sessions(previous.day, day)) - 2; previous.mode == mode && atClose.Running && missed > 0 {
		r.notes = append(r.notes, fmt.Sprintf("The %d trading days since %s had no run.", missed, previous.day))
	}
	if slices.ContainsFunc(working, func(o api.Order) bool { return o.Proposal == "" }) {
		r.notes = append(r.notes, "Earlier orders are still working, so none were added.")
		return r, nil
	}
	if shortfalls := broker.Reconcile(held, book.Symbols(), book.Quantity); shortfalls != nil {
		r.proves, r.notes = false, append(r.notes, "Halted: "+strings.Join(shortfalls, "; ")+".")
		return r, p.Halt(tx, a, "reconciliation failed: "+shortfalls[0])
	}

	aim, err := json.Marshal([]any{mode, then.Starts, weights, then.Strategy.CashBuffer, then.Strategy.DriftBand, period(then.Strategy.Rebalance, day)})
	if err != nil {
		return r, err
	}
	if due, err := p.stillDue(tx, ops.Secret(aim).Digest(), day); err != nil || !due {
		r.notes = append(r.notes, book.Stale(day)...)
		return r, err
	}
	rebalance := owner.Rebalance{Book: book, Strategy: then.Strategy, Weights: weights, Day: day, TradeOn: calendar.Next(calendar.LastClosed(tx.Now))}
	if mode == api.ModePaper { // the first open that nobody had seen when the settings were chosen
		rebalance.TradeOn = max(calendar.Next(day), calendar.NextOpen(then.At))
	}
	plan, err := a.Plan(tx, rebalance)
	if err != nil {
		return r, err
	}
	r.aim, r.complete, r.notes = ops.Secret(aim).Digest(), plan.Warnings == nil, append(r.notes, plan.Warnings...)
	return r, a.AddOrders(tx, api.Order{Mode: mode, Run: day, TradeOn: rebalance.TradeOn}, plan.Orders)
}

// period names the stretch of time that gets one rebalance.
func period(schedule string, day calendar.Date) string {
	switch schedule {
	case "monthly":
		return day.Time().Format("2006-01")
	case "weekly":
		return fmt.Sprint(day.Time().ISOWeek())
	}
	return day.String()
}

// stillDue reports whether the last rebalance was for something else, or fell
// short for any reason but the owner's cancelling.
func (p *pass) stillDue(tx *store.Tx, aim string, day calendar.Date) (bool, error) {
	last, err := findRun(tx, p.account.ID, day, true)
	if err != nil || last.aim != aim || !last.complete {
		return true, err
	}
	orders, err := p.account.OrdersFrom(tx, "", last.day)
	return slices.ContainsFunc(orders, func(o api.Order) bool { return o.Status != api.OrderFilled && !o.CancelRequested }), err
}
