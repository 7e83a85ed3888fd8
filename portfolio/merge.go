package portfolio

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// merger puts a portfolio's imports together, one after another.
type merger struct {
	layouts layouts
	imports []*batch
	// days has each day's records, in the order in which they happened.
	days map[calendar.Date][]*record
	rows keptRows
	// overlaps has, for an import that names no account, the accounts that have some of the same entries.
	overlaps map[*batch]map[string]bool
}

func newMerger(remembered layouts) *merger {
	return &merger{layouts: remembered, days: map[calendar.Date][]*record{}, overlaps: map[*batch]map[string]bool{}}
}

// outcome is what one import did to those before it.
type outcome struct {
	api.ImportCounts
	replaced []*record
}

func (o *outcome) replace(r *record) {
	o.Replaced++
	o.replaced = append(o.replaced, r)
}

func byDay(records []*record) map[calendar.Date][]*record {
	days := map[calendar.Date][]*record{}
	for _, r := range records {
		days[r.day()] = append(days[r.day()], r)
	}
	return days
}

// twins returns the known record, if any, that is the same as each of a file's entries.
func (m *merger) twins(b *batch, entries []portfolio.Entry) []*record {
	twins := make([]*record, len(entries))
	for day, incoming := range byDay(recordsOf(b, entries)) {
		for i, twin := range match(m.days[day], incoming) {
			twins[incoming[i].index] = twin
		}
	}
	return twins
}

func (m *merger) add(b *batch, entries []portfolio.Entry) (did outcome) {
	records := recordsOf(b, entries)
	for _, mend := range b.Mends {
		for _, index := range mend.Entries {
			records[index].mends = append(records[index].mends, mend.Row)
		}
	}
	reread := m.rows.add(b, m.layouts)
	isNew := map[*record]bool{}
	days := byDay(slices.Concat(records, reread))
	for _, day := range slices.Sorted(maps.Keys(days)) {
		for _, r := range m.addDay(day, days[day], &did) {
			isNew[r] = true
		}
	}
	m.correct(b, func(index int) bool { return isNew[records[index]] }, &did)
	m.dropEarlierReading(b, &did)
	m.imports = append(m.imports, b)
	return did
}

// dropEarlierReading takes out what only an earlier import of the same file had, as with other options or another layout.
func (m *merger) dropEarlierReading(b *batch, did *outcome) {
	isEarlier := func(other *batch) bool { return other != b && b.Source != "" && other.Source == b.Source }
	if slices.ContainsFunc(m.imports, isEarlier) {
		m.drop(func(r *record) bool { return isEarlier(r.from) && !r.shared }, did)
		m.rows.drop(isEarlier)
	}
}

func (m *merger) drop(unwanted func(*record) bool, did *outcome) {
	for _, day := range slices.Sorted(maps.Keys(m.days)) {
		m.days[day] = slices.DeleteFunc(m.days[day], func(r *record) bool {
			if !unwanted(r) {
				return false
			}
			did.replace(r)
			return true
		})
	}
}

// ledger returns what the imports so far come to.
func (m *merger) ledger(p *stored) *ledger {
	size := 0
	for _, records := range m.days {
		size += len(records)
	}
	l := &ledger{name: p.name, entries: make([]portfolio.Entry, 0, size)}
	homes := m.homes()
	for _, day := range slices.Sorted(maps.Keys(m.days)) {
		for _, r := range m.days[day] {
			if !slices.ContainsFunc(r.mends, m.rows.understood.has) {
				e := *r.Entry
				e.Account = cmp.Or(e.Account, homes[r.from])
				l.entries = append(l.entries, e)
			}
		}
	}
	byDate := func(a, b portfolio.Entry) int { return cmp.Compare(a.Date, b.Date) }
	if !slices.IsSortedFunc(l.entries, byDate) { // a correction is kept under an earlier day
		slices.SortStableFunc(l.entries, byDate)
	}
	for _, row := range m.rows.open() {
		l.Skipped = append(l.Skipped, row.shown())
		l.Unread = append(l.Unread, portfolio.UnreadRow{Date: row.Date, Account: cmp.Or(row.Account, homes[row.from])})
	}
	l.Accounts = p.settings.apply(accountsOf(m.imports), l.entries)
	for _, b := range m.imports {
		l.SpinOffs = withSpinOffs(l.SpinOffs, b.SpinOffs...)
	}
	l.SpinOffs = withSpinOffs(l.SpinOffs, p.settings.SpinOffs...)
	return l
}
