package portfolio

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/owner"
	"github.com/pfin/pfin/quant/portfolio"
)

// settings are what the owner has said of a portfolio.
type settings struct {
	// LastImport is the highest number given out, which is not given again.
	LastImport int `json:"last_import"`
	// Accounts go before what an export says, and Default after it.
	Accounts map[string]accountSettings `json:"accounts,omitempty"`
	Default  accountSettings            `json:"default,omitzero"`
	SpinOffs []portfolio.SpinOffCost    `json:"spin_offs,omitempty"`
}

type accountSettings struct {
	Tax  string `json:"tax,omitempty"`
	Lots string `json:"lots,omitempty"`
}

func (s accountSettings) over(other accountSettings) accountSettings {
	return accountSettings{cmp.Or(s.Tax, other.Tax), cmp.Or(s.Lots, other.Lots)}
}

// apply returns the accounts that some entries are in, by id, each with its settings.
func (s settings) apply(known []account, entries []portfolio.Entry) (accounts []portfolio.Account) {
	used := map[string]bool{}
	for i := range entries {
		used[entries[i].Account] = true
	}
	for _, id := range slices.Sorted(maps.Keys(used)) {
		var exported account
		if at := slices.IndexFunc(known, func(a account) bool { return a.ID == id }); at >= 0 {
			exported = known[at]
		}
		chosen := s.Accounts[id].over(accountSettings{exported.Tax, exported.Lots}).over(s.Default)
		accounts = append(accounts, portfolio.Account{
			ID: id, Label: exported.Label, Tax: portfolio.TaxTreatment(chosen.Tax), Lots: portfolio.LotMethod(chosen.Lots),
		})
	}
	return accounts
}

func (l *ledger) shownAccounts() (shown []api.PortfolioAccount) {
	for _, a := range l.Accounts {
		shown = append(shown, api.PortfolioAccount{Portfolio: l.name, ID: a.ID, Label: a.Label, Tax: string(a.Tax), Lots: string(cmp.Or(a.Lots, portfolio.FIFO))})
	}
	return shown
}

func (s *Service) set(stage *owner.Stage, caller ops.Caller, in api.PortfolioSettings) (settled api.PortfolioSettled, err error) {
	caller.Note("portfolio", string(in.Name))
	edit, p, err := s.editStored(stage, caller, in.Name)
	if err != nil {
		return settled, err
	}
	defer edit.end()
	m, err := edit.merge(p)
	if err != nil {
		return settled, err
	}
	before := m.ledger(p)
	if err := p.settings.setAccounts(before, in); err != nil {
		return settled, err
	}
	if in.SpinOff != nil {
		if err := p.settings.setSpinOff(before, *in.SpinOff); err != nil {
			return settled, err
		}
	}
	after := m.ledger(p)
	settled.Accounts = after.shownAccounts()
	for _, cost := range after.SpinOffs {
		settled.SpinOffs = append(settled.SpinOffs, api.SpinOffSetting{Symbol: api.Symbol(cost.Symbol), Parent: api.Symbol(cost.Parent), CostShare: cost.Share.InexactFloat64()})
	}
	return settled, edit.write(savePortfolio(caller, p, after))
}

func (s *settings) setAccounts(l *ledger, in api.PortfolioSettings) error {
	change := accountSettings{in.Tax, in.Lots}
	if s.Accounts == nil {
		s.Accounts = map[string]accountSettings{}
	}
	found := false
	for _, a := range l.Accounts {
		if in.BrokerAccount == "" || strings.EqualFold(a.ID, in.BrokerAccount) {
			s.Accounts[a.ID], found = change.over(s.Accounts[a.ID]), true
		}
	}
	switch {
	case in.BrokerAccount == "":
		s.Default = change.over(s.Default)
	case !found: // it is not quoted, since it may be a whole number
		return ops.Errorf(ops.NotFound, "the portfolio %s has no account with those last digits", l.name).
			WithAdvice(ops.Use(api.ListPortfolios.Name, "pfin portfolio list").To("list the accounts"))
	}
	return nil
}

func (s *settings) setSpinOff(l *ledger, in api.SpinOffSetting) error {
	cost := portfolio.SpinOffCost{Symbol: string(in.Symbol), Parent: string(in.Parent), Share: decimal.NewFromFloat(in.CostShare).Round(9)}
	arrives := func(e portfolio.Entry) bool {
		return e.Symbol == cost.Symbol && (e.Kind == portfolio.SpinOff || e.Kind == portfolio.Merger && e.Quantity.IsPositive())
	}
	isParent := func(e portfolio.Entry) bool { return e.Symbol == cost.Parent }
	switch {
	case !slices.ContainsFunc(l.entries, arrives):
		return ops.Invalid("spin_off.symbol", "no shares of %s came to %s by a spin-off", cost.Symbol, l.name).WithHint("Name the new shares, and not their parent")
	case cost.Parent != "" && (cost.Parent == cost.Symbol || !slices.ContainsFunc(l.entries, isParent)):
		return ops.Invalid("spin_off.parent", "%s has no other holding %s", l.name, cost.Parent)
	}
	s.SpinOffs = withSpinOffs(s.SpinOffs, cost)
	return nil
}

// withSpinOffs adds some costs, each in place of an earlier one of the same shares.
func withSpinOffs(costs []portfolio.SpinOffCost, more ...portfolio.SpinOffCost) []portfolio.SpinOffCost {
	for _, cost := range more {
		costs = slices.DeleteFunc(costs, func(earlier portfolio.SpinOffCost) bool { return earlier.Symbol == cost.Symbol })
		costs = append(costs, cost)
	}
	return costs
}
