package portfolio

import (
	"math/bits"
	"slices"
)

const (
	// slowTransitDays is how long all the parts of a transfer may take.
	slowTransitDays = 45
	// mostParts bounds the transfers that are tried together.
	mostParts = 10
)

// pairParts finds the transfers that left or arrived in parts, or slowly. Their shares must add up exactly.
func (b *book) pairParts(moves []*move) error {
	var keys []moveKey
	unpaired := map[moveKey][]*move{}
	for _, m := range moves {
		if m.events[0].kind != Transfer || m.size.IsZero() {
			continue
		}
		key := m.key()
		key.size = ""
		if unpaired[key] == nil {
			keys = append(keys, key)
		}
		unpaired[key] = append(unpaired[key], m)
	}
	for _, key := range keys {
		for i := range unpaired[key] {
			if err := b.ctx.Err(); err != nil {
				return err
			}
			if parts := findParts(unpaired[key][i:]); parts != nil {
				b.pair(parts...)
			}
		}
	}
	return nil
}

// findParts returns the first of some moves, which are by date, with the earliest others that make one transfer with it.
func findParts(moves []*move) []*move {
	first := moves[0]
	if first.size.IsZero() {
		return nil
	}
	var others []*move
	for _, m := range moves[1:] {
		if m.date() > first.date()+slowTransitDays || len(others) == mostParts-1 {
			break
		}
		if !m.size.IsZero() {
			others = append(others, m)
		}
	}
	if !slices.ContainsFunc(others, func(m *move) bool { return m.size.Sign() != first.size.Sign() }) {
		return nil
	}
	// Each bit of an index stands for one of the others. A sum is an earlier one plus the move of its lowest bit.
	var sums [1 << (mostParts - 1)]num
	sums[0] = first.size
	for chosen := uint(1); chosen < 1<<len(others); chosen++ {
		sums[chosen] = sums[chosen&(chosen-1)].Add(others[bits.TrailingZeros(chosen)].size)
		if !sums[chosen].IsZero() {
			continue
		}
		parts := []*move{first}
		for i, m := range others {
			if chosen&(1<<i) != 0 {
				parts = append(parts, m)
			}
		}
		if leaveInTime(parts) {
			return parts
		}
	}
	return nil
}

// leaveInTime reports whether no shares arrive before they leave, but for a sender that posts a little late.
func leaveInTime(parts []*move) bool {
	for _, arrival := range parts {
		if arrival.size.IsNeg() {
			continue
		}
		lacking := zero
		for _, m := range parts {
			latest := arrival.date()
			if m.size.IsNeg() && m.account() != arrival.account() {
				latest += earlyDays
			}
			if m.date() <= latest {
				lacking = lacking.Add(m.size)
			}
		}
		if lacking.IsPos() {
			return false
		}
	}
	return true
}
