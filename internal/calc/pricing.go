package calc

import "github.com/pfin/pfin/ops"

func bindPricing[T any](gate *ops.Gate[T]) {}
