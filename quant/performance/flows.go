package performance

import (
	"cmp"
	"math"
	"slices"

	"github.com/pfin/pfin/quant/calendar"
)

// Flow is money paid in, which is negative, or received.
type Flow struct {
	Date   calendar.Date
	Amount float64
}

// stream is the flows in one direction, in order of time, with positive amounts.
type stream []struct{ years, amount float64 }

// streams nets each day's flows and parts them by direction.
func streams(flows []Flow) (received, paid stream) {
	flows = slices.Clone(flows)
	slices.SortStableFunc(flows, func(a, b Flow) int { return cmp.Compare(a.Date, b.Date) })
	for next := 0; next < len(flows); {
		day := flows[next].Date
		var net, gross float64
		for ; next < len(flows) && flows[next].Date == day; next++ {
			net += flows[next].Amount
			gross += math.Abs(flows[next].Amount)
		}
		flow := stream{{float64(day-flows[0].Date) / 365, math.Abs(net)}}
		switch rounding := 1e-14 * gross; {
		case net > rounding:
			received = append(received, flow...)
		case net < -rounding:
			paid = append(paid, flow...)
		}
	}
	return received, paid
}

// discount returns the present value at a continuous rate, as value*exp(-rate*at)
// so that nothing overflows, and the duration, which falls as the rate rises.
func (s stream) discount(rate float64) (value, at, duration float64) {
	at = s[0].years
	if rate < 0 {
		at = s[len(s)-1].years
	}
	for _, flow := range s {
		worth := flow.amount * math.Exp(rate*(at-flow.years))
		value += worth
		duration += worth * flow.years
	}
	return value, at, duration / value
}
