package calc

import (
	"cmp"
	"context"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/quant/portfolio"
)

func (c ledgerCall[T]) records(ctx context.Context, in api.LedgerQuery) (out api.LedgerRecords, err error) {
	if in.Name == "" && in.Transactions == nil && in.Show == "" && in.Symbol == "" {
		out.Portfolios, err = c.list()
		out.Total = len(out.Portfolios)
		return out, err
	}
	r, err := c.replay(ctx, api.PricedLedger{LedgerChoice: in.LedgerChoice}, portfolio.Query{EndsOnly: true, Records: in.Show == "lots"})
	if err != nil {
		return out, err
	}
	r.Gaps, r.Unused, r.UnknownGains = nil, nil, 0 // nothing here is valued
	out.Disclosure = r.disclosure()
	switch in.Show {
	case "lots":
		out.Lots, err = pageOfRecords(&out, r.lots(in.Symbol), in.BriefPage)
	case "skipped":
		out.Skipped, err = pageOfRecords(&out, r.skipped(), in.BriefPage)
	case "holes":
		out.Holes, err = pageOfRecords(&out, r.Holes, in.BriefPage)
	case "reconciliations":
		out.Reconciliations, err = pageOfRecords(&out, r.reconciliations(), in.BriefPage)
	default:
		entries := r.entries(in.Symbol)
		if in.Show == "latest" {
			slices.Reverse(entries)
		}
		var page []ledgerEntry
		page, err = pageOfRecords(&out, entries, in.BriefPage)
		for _, e := range page {
			out.Transactions = append(out.Transactions, r.transaction(e))
		}
	}
	return out, err
}

func pageOfRecords[Item any](out *api.LedgerRecords, items []Item, page api.BriefPage) (part []Item, err error) {
	out.Total = len(items)
	part, out.More, err = pageOf(items, page)
	return part, err
}

func (r replayed) lots(only api.Symbol) (lots []api.TaxLot) {
	for _, p := range r.Positions {
		if only != "" && p.Symbol != string(only) {
			continue
		}
		for _, lot := range p.Lots {
			listed := api.TaxLot{Account: r.account(p.Account), Symbol: p.Symbol, Acquired: lot.Acquired, Quantity: shares(lot.Quantity), Currency: p.Currency}
			if !lot.UnknownCost {
				listed.Cost = new(exactly(lot.Cost))
			}
			lots = append(lots, listed)
		}
	}
	return lots
}

func (r replayed) reconciliations() (list []api.Reconciliation) {
	const mostDifferences = 20
	for _, compared := range r.Reconciliations {
		list = append(list, reconciliation(compared, mostDifferences))
	}
	return list
}

type ledgerEntry struct {
	*portfolio.Entry
	portfolio api.Name
	// rank orders entries by date and then by their place in the list, without reading them.
	rank int64
}

func (r replayed) entries(only api.Symbol) (list []ledgerEntry) {
	for _, l := range r.ledgers {
		otherAccounts := r.accountID != "" && slices.ContainsFunc(l.Entries, func(e portfolio.Entry) bool { return e.Account != "" && e.Account != r.accountID })
		for i := range l.Entries {
			e := &l.Entries[i]
			if (only == "" || e.Symbol == string(only)) && (!otherAccounts || e.Account == r.accountID) {
				list = append(list, ledgerEntry{e, l.Name, int64(e.Date)<<32 | int64(len(list))})
			}
		}
	}
	if len(r.ledgers) > 1 {
		slices.SortFunc(list, func(a, b ledgerEntry) int { return cmp.Compare(a.rank, b.rank) })
	}
	return list
}

// transaction shows an entry so that it can be supplied again. So a cancellation is the opposite trade.
func (r replayed) transaction(e ledgerEntry) api.Transaction {
	t := api.Transaction{
		Date: e.Date, Type: string(e.Kind), Account: e.Account, Symbol: api.Symbol(e.Symbol), Effect: string(e.Effect), Quantity: shares(e.Quantity),
		Price: exactly(e.Price), Amount: exactly(e.Amount), Fee: exactly(e.Fee), Tax: exactly(e.Tax), Currency: e.Currency,
	}
	if e.Listing != "" {
		t.Price = api.Money{} // it is in another currency than the one shown
	}
	if e.Cancels && e.Kind == portfolio.Buy {
		t.Type = string(portfolio.Sell)
	} else if e.Cancels {
		t.Type = string(portfolio.Buy)
	}
	if len(r.ledgers) > 1 {
		t.Account = string(e.portfolio)
		if e.Account != "" {
			t.Account += "/" + e.Account
		}
	}
	return t
}
