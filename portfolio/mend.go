package portfolio

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/portfolio/formats"
	"github.com/pfin/pfin/quant/calendar"
)

// mend says that some of an import's entries stand for a skipped row, or with none that the row changes nothing.
// If the row itself is ever understood, they give way to it.
type mend struct {
	Row     rowKey `json:"row"`
	Entries []int  `json:"entries,omitempty"`
}

// mender finds the skipped rows that a file's new rows stand for.
type mender struct {
	*reading
	// unused has the indexes of the new entries that mend nothing yet, by day.
	unused     map[calendar.Date][]int
	duplicates int
	// homes has the account of each import that names none.
	homes map[*batch]string
}

// findMends fills in the batch's Mends, and gives those entries the account of their row.
func (r *reading) findMends(m *merger, name api.Name, in api.PortfolioFile) error {
	if len(m.rows.all) == 0 && len(in.Mends) == 0 {
		return nil
	}
	finder := &mender{reading: r, unused: map[calendar.Date][]int{}, homes: m.homes()}
	for i, twin := range m.twins(r.batch, r.Entries) {
		if twin == nil {
			finder.unused[r.Entries[i].Date] = append(finder.unused[r.Entries[i].Date], i)
			continue
		}
		finder.duplicates++
		for _, key := range twin.mends { // the same mend again, which must outlast undoing the first
			r.batch.Mends = append(r.batch.Mends, mend{key, []int{i}})
		}
	}
	var settled rowSet
	for _, rowName := range in.Mends {
		row, err := m.rows.named("mends", rowName, name)
		if err != nil {
			return err
		}
		finder.mendAsTold(row)
		settled.add(row.key)
	}
	for _, row := range rowsOf(r.batch) {
		settled.add(row.key)
	}
	for _, key := range r.batch.Understands {
		settled.add(key)
	}
	open := slices.DeleteFunc(m.rows.open(), func(row keptRow) bool { return settled.has(row.key) })
	finder.mendAsFound(open, in.ClearSkipped)
	return nil
}

// mendAsTold takes the new entries of the row's day, or else all of them.
func (f *mender) mendAsTold(row keptRow) {
	var all, sameDay []int
	days := daysOf(row)
	for day, indexes := range f.unused {
		all = append(all, indexes...)
		if slices.Contains(days, day) {
			sameDay = append(sameDay, indexes...)
		}
	}
	if sameDay != nil {
		all = sameDay
	}
	slices.Sort(all)
	f.mend(row, all)
}

// mendAsFound pairs rows with new lines, on the best evidence first.
func (f *mender) mendAsFound(open []keptRow, sameDayIsEnough bool) {
	// An export that overlaps the row's own, and lacks the row, has been edited.
	overlaps := func(row keptRow) bool { return f.duplicates > 0 && row.from.Format == f.Format }
	sameLine := func(row keptRow, i int) bool { return overlaps(row) && f.Lines[i] == row.Line }
	wasOne := len(open) == 1

	open = f.pair(open, daysOf, sameLine)
	mentioned := map[rowKey]mentions{}
	for _, row := range open {
		mentioned[row.key] = mentionsOf(row.Text)
	}
	open = f.pair(open, daysOf, func(row keptRow, i int) bool { return mentioned[row.key].entry(&f.Entries[i]) })
	open = f.pair(open, daysOf, func(row keptRow, _ int) bool { return sameDayIsEnough || overlaps(row) })

	// It may be the date that was wrong. Then the file must be a whole copy, or the row the only one.
	dayOfLine := map[int][]calendar.Date{}
	for i, line := range f.Lines {
		dayOfLine[line] = []calendar.Date{f.Entries[i].Date}
	}
	open = f.pair(open, func(row keptRow) []calendar.Date { return dayOfLine[row.Line] }, func(row keptRow, i int) bool {
		return sameLine(row, i) && f.duplicates >= row.from.Entries
	})
	if sameDayIsEnough && wasOne && len(open) == 1 {
		f.mendAsTold(open[0])
	}
}

// pair mends each row with the first new line on its days that fits, and returns the rows that are left.
func (f *mender) pair(open []keptRow, days func(keptRow) []calendar.Date, fits func(keptRow, int) bool) []keptRow {
	return slices.DeleteFunc(open, func(row keptRow) bool {
		for _, day := range days(row) {
			unused := f.unused[day]
			at := slices.IndexFunc(unused, func(i int) bool { return agree(f.Entries[i].Account, row.Account) && fits(row, i) })
			if at >= 0 {
				onOtherLine := func(i int) bool { return f.Lines[i] != f.Lines[unused[at]] }
				entries := slices.DeleteFunc(slices.Clone(unused), onOtherLine)
				f.mend(row, entries)
				f.unused[day] = slices.DeleteFunc(unused, func(i int) bool { return slices.Contains(entries, i) })
				return true
			}
		}
		return false
	})
}

func (f *mender) mend(row keptRow, entries []int) {
	for _, i := range entries {
		f.Entries[i].Account = cmp.Or(f.Entries[i].Account, row.Account, f.homes[row.from])
	}
	f.batch.Mends = append(f.batch.Mends, mend{row.key, entries})
}

// daysOf returns a row's date, or else those that its text may mean.
func daysOf(row keptRow) (days []calendar.Date) {
	if !row.Date.IsZero() {
		return []calendar.Date{row.Date}
	}
	for day := range mentionsOf(row.Text).days {
		days = append(days, day)
	}
	slices.Sort(days)
	return days
}

// dismiss is an import that mends some rows with no entries.
func (s *Service) dismiss(stage *owner.Stage, caller ops.Caller, in api.RowsChoice) (none api.PortfolioImported, err error) {
	edit, p, err := s.editStored(stage, caller, in.Name)
	if err != nil {
		return none, err
	}
	defer edit.end()
	nothing := edit.newReading(&formats.Statement{Format: "dismissed rows"})
	return edit.store(p, nothing, api.PortfolioFile{Mends: in.Rows})
}
