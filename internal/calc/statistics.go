package calc

import "github.com/pfin/pfin/ops"

func bindStatistics[T any](gate *ops.Gate[T]) {}
