package portfolio

import "slices"

// Clone returns a report whose fields may be set, and whose Positions, Disposals, Gaps and sentences may be
// sorted, filtered or replaced. All else is shared with the original, and no method of a report changes it.
func (r *Report) Clone() *Report {
	clone := *r
	clone.Positions = slices.Clone(r.Positions)
	clone.Disposals = slices.Clone(r.Disposals)
	clone.Gaps = slices.Clone(r.Gaps)
	clone.Holes = slices.Clone(r.Holes)
	clone.Notes = slices.Clone(r.Notes)
	clone.Unused = slices.Clone(r.Unused)
	return &clone
}

// Rows counts the items in the report's lists, as a measure of its memory.
func (r *Report) Rows() int {
	rows := len(r.Days) + len(r.BySymbol) + len(r.Positions) + len(r.ClosedLots) + len(r.Income) + len(r.Disposals)
	rows += len(r.Gaps) + len(r.Holes) + len(r.Notes) + len(r.Unused)
	for _, p := range r.Positions {
		rows += len(p.Lots) + len(p.TaxLots)
	}
	for _, d := range r.Disposals {
		rows += len(d.Washes)
	}
	for _, compared := range r.Reconciliations {
		rows += 1 + len(compared.Differences)
	}
	return rows
}
