package calc

import (
	"cmp"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/portfolio"
)

// Planning is the owner's classes and targets, and the place where plans are kept.
type Planning[T any] interface {
	Classes(stage *ops.Stage[T], caller ops.Caller) (api.Classes, error)
	KeepPlan(stage *ops.Stage[T], caller ops.Caller, plan api.KeptPlan) error
}

func bindPlanning[T any](gate *ops.Gate[T], stored Ledgers[T]) {
	bindLedger(gate, stored, api.PortfolioAllocation, ledgerCall[T].allocation)
	bindLedger(gate, stored, api.PortfolioIncome, ledgerCall[T].income)
	bindLedger(gate, stored, api.PortfolioGains, ledgerCall[T].gains)
	bindLedger(gate, stored, api.PortfolioHarvest, ledgerCall[T].harvest)
	bindLedger(gate, stored, api.PortfolioCoveredCalls, ledgerCall[T].coveredCalls)
	bindLedger(gate, stored, api.GetPortfolioOverview, ledgerCall[T].overview)
}

func storedLedger(in api.StoredChoice) api.PricedLedger {
	return api.PricedLedger{LedgerChoice: api.LedgerChoice{Name: in.Name}, Currency: in.Currency}
}

// otherLedgers returns the rest of the portfolios that the caller may read, since their purchases wash a named one's losses.
func (c ledgerCall[T]) otherLedgers(named api.Name) (others []Ledger, leftOut []string, err error) {
	all, err := c.findAll()
	at := slices.IndexFunc(all.ledgers, func(l Ledger) bool { return l.Name == named })
	if err != nil || at < 0 { // it holds no real money
		return nil, nil, err
	}
	return slices.Delete(all.ledgers, at, at+1), all.leftOut, nil
}

// tradingDay is the first session in which anything could be sold.
func (r replayed) tradingDay() calendar.Date {
	if today := r.ledgers[0].Today; !today.IsZero() {
		return max(r.To, calendar.Next(today))
	}
	return r.To
}

func checkDays(days api.Days) error {
	if !days.To.IsZero() && days.To < days.From {
		return ops.Invalid("to", "the period ends on %s, before it starts on %s", days.To, days.From)
	}
	return nil
}

// days fills in what a period leaves open.
func (r replayed) days(in api.Days) (from, to calendar.Date) {
	to = cmp.Or(in.To, max(r.To, in.From))
	return cmp.Or(in.From, min(r.From+1, to)), to
}

// briefDisclosure has room for only the first few gaps and notes. Its warnings still name every symbol that has a gap.
func (r replayed) briefDisclosure(assumptions ...string) api.Disclosure {
	const most = 2
	report := *r.Report
	report.Notes, report.Unused, report.UnknownGains = nil, firstOf(r.Unused, most), 0
	r.Report, r.Gaps = &report, slices.Clone(r.Gaps)
	d := r.disclosure()
	d.Gaps, d.Assumptions = d.Gaps[:min(len(d.Gaps), most)], assumptions
	return d
}

// withoutPrices drops what was said of prices, for a result that needs none.
func (r replayed) withoutPrices() {
	r.Unused = nil
	r.Gaps = slices.DeleteFunc(r.Gaps, func(gap portfolio.Gap) bool { return !gap.IsRate })
}

func asIs[Item any](item Item) Item { return item }
