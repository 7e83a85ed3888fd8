package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// portfolioPlanning are the commands about allocation, income, taxes and plans.
func (a *app) portfolioPlanning() []*cobra.Command {
	return []*cobra.Command{
		a.allocationCommand(), a.incomeCommand(), a.gainsCommand(), a.harvestCommand(), a.callsCommand(),
		a.rebalanceCommand(), a.plansCommand(), a.classifyCommand(), a.classTargetsCommand(),
	}
}

// sheet is a table that people read, or a spreadsheet does.
type sheet struct {
	header row
	rows   []row
	// none is said in place of an empty table.
	none string
}

// fraction is a percentage for people, and a plain number in CSV.
type fraction struct{ value *float64 }

// view prints a report, or with --csv only its main table.
type view struct {
	*app
	asCSV bool
	// failure is that of writing the CSV.
	failure error
}

func (a *app) newView(command *cobra.Command) *view {
	v := &view{app: a}
	command.Flags().BoolVar(&v.asCSV, "csv", false, "write the table as CSV")
	return v
}

// reportCommand returns a command about one portfolio or account, or all.
func (a *app) reportCommand(use, short string, choice *api.StoredChoice, show func(*view) error) *cobra.Command {
	var v *view
	command := a.command(use+" [NAME[/1234]]", short, cobra.MaximumNArgs(1), func(args []string) error {
		choice.Name = api.Name(cmp.Or(args...))
		if v.asCSV && a.json {
			return usage("give either --csv or --json")
		}
		if err := show(v); err != nil {
			return err
		}
		return v.failure
	})
	v = a.newView(command)
	command.Flags().StringVar(&choice.Currency, "currency", "", "of the amounts; by default that of most entries")
	return command
}

// runPaged is [run] for every page of a result. join adds a page's rows to the whole, and returns the page's end.
func runPaged[In, Out any](a *app, op *ops.Op[In, Out], in *In, page *api.BriefPage, more func(*Out) *api.More, join func(whole *Out, next Out), forPeople func(Out)) error {
	o, err := a.asOwner()
	if err != nil {
		return err
	}
	page.Limit = api.MostOwnerPageRows
	whole, err := call(o, op, *in)
	for err == nil && more(&whole).NextCursor != "" {
		page.Cursor = more(&whole).NextCursor
		var next Out
		next, err = call(o, op, *in)
		join(&whole, next)
		*more(&whole) = *more(&next)
	}
	if err != nil {
		return err
	}
	return a.show(whole, func() { forPeople(whole) })
}

// summary prints the lines above a table, which CSV has no place for.
func (v *view) summary(rows ...row) {
	if !v.asCSV {
		v.rows(rows...)
		v.line("")
	}
}

func (v *view) print(s sheet) {
	if v.asCSV {
		v.writeCSV(s)
		return
	}
	// People are spared the columns that are empty throughout.
	isUsed := func(column int) bool {
		return slices.ContainsFunc(s.rows, func(r row) bool { return forPeople(r[column]) != "" })
	}
	var used []int
	for column := range s.header {
		if isUsed(column) {
			used = append(used, column)
		}
	}
	pick := func(r row) (cells row) {
		for _, column := range used {
			cells = append(cells, cmp.Or(forPeople(r[column]), "-"))
		}
		return cells
	}
	table(v.app, s.rows, s.none, pick(s.header), pick)
}

func forPeople(value any) string {
	if f, isFraction := value.(fraction); isFraction && f.value != nil {
		return percent(*f.value)
	}
	text, _ := cellText(value)
	return text
}

// cellText returns a value as text, which is empty for a missing one.
func cellText(value any) (text string, isNumber bool) {
	switch value := value.(type) {
	case *api.Money:
		if value == nil {
			return "", true
		}
		return value.String(), true
	case fraction:
		if value.value == nil {
			return "", true
		}
		return strconv.FormatFloat(*value.value, 'f', -1, 64), true
	case api.Money, api.Shares:
		return fmt.Sprint(value), true
	case calendar.Date:
		if value.IsZero() {
			return "", false
		}
	}
	return fmt.Sprint(value), false
}

func (v *view) writeCSV(s sheet) {
	var records [][]string
	for _, r := range append([]row{s.header}, s.rows...) {
		record := make([]string, len(r))
		for i, value := range r {
			text, isNumber := cellText(value)
			if !isNumber {
				text = spreadsheetText(text)
			}
			record[i] = text
		}
		records = append(records, record)
	}
	v.failure = csv.NewWriter(v.out).WriteAll(records)
}

func unlessZero(amount api.Money) *api.Money {
	if amount.IsZero() {
		return nil
	}
	return &amount
}

func dayFlags(command *cobra.Command, days *api.Days) {
	command.Flags().Var(dayFlag{&days.From}, "from", "the first day; by default the ledger's")
	command.Flags().Var(dayFlag{&days.To}, "to", "the last day")
}
