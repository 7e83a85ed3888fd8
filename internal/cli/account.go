package cli

import (
	"github.com/spf13/cobra"

	"github.com/pfin/pfin/api"
)

func (a *app) accountCommands() []*cobra.Command { return []*cobra.Command{a.accountCommand()} }

func (a *app) accountCommand() *cobra.Command {
	var cash string
	create := a.command("create NAME", "Create a paper account", cobra.ExactArgs(1), func(args []string) (err error) {
		account := api.NewAccount{Name: api.Name(args[0])}
		if account.Cash, err = parseMoney("--cash", cash); err != nil {
			return err
		}
		return run(a, api.CreateAccount, account, a.printSnapshot)
	})
	create.Flags().StringVar(&cash, "cash", "100000.00", "the paper cash to start with, in USD")

	list := a.simple("list", "List the accounts", func() error {
		return run(a, api.ListAccounts, api.None{}, func(list api.AccountList) {
			table(a, list.Accounts, "No accounts.", row{"NAME", "MODE", "STRATEGY", "PAPER CASH", "PAPER EQUITY"}, func(s api.Snapshot) row {
				return row{s.Account.Name, s.Account.Mode, s.Strategy.Name, s.Paper.Cash, s.Paper.Equity}
			})
		})
	})
	return group("account", "List and create accounts", list, create)
}
