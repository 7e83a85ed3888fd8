// Package calc binds the pure calculations. They touch no stored data and fetch
// nothing, so the service and a client's own process run the same handlers.
package calc

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/pfin/pfin/ops"
)

// Deadline is how long one calculation may wait and run.
const Deadline = 10 * time.Second

// turns leaves one core for everything else, so that no agent can starve the service.
var turns = make(chan struct{}, max(1, runtime.NumCPU()-1))

// Bind gives a gate every calculation.
func Bind[T any](gate *ops.Gate[T]) {
	bindPricing(gate)
	bindStatistics(gate)
}

// bind adapts a calculation. One that can run long must watch ctx.
func bind[T, In, Out any](gate *ops.Gate[T], op *ops.Op[In, Out], calculate func(context.Context, In) (Out, error)) {
	ops.BindStaged(gate, op, func(stage *ops.Stage[T], _ ops.Caller, in In) (Out, error) {
		return inTurn(stage, func(ctx context.Context) (Out, error) { return calculate(ctx, in) })
	})
}

// inTurn runs a calculation within the deadline, once a core is free for it.
func inTurn[T, Out any](stage *ops.Stage[T], calculate func(context.Context) (Out, error)) (out Out, err error) {
	ctx, cancel := context.WithTimeout(stage.Context(), Deadline)
	defer cancel()
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return out, ops.TooSoon(Deadline, "other calculations are running")
	}
	if out, err = calculate(ctx); errors.Is(err, context.DeadlineExceeded) {
		err = ops.Errorf(ops.InputTooLarge, "the calculation did not finish within %s", Deadline).WithHint("Give it less to do")
	}
	return out, err
}
