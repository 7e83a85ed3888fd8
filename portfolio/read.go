package portfolio

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/portfolio/formats"
	"github.com/pfin/pfin/quant/portfolio"
)

// reading is a file on its way to being an import.
type reading struct {
	*formats.Statement
	content []byte
	batch   *batch
	// onlyNews keeps only the days on which it adds something, as suits a feed that repeats a year each day.
	onlyNews bool
}

func (e *edit) newReading(statement *formats.Statement) *reading {
	b := &batch{description: description{
		At: e.db.Now(), Format: statement.Format, Broker: statement.Broker, Reader: formats.Version, Fingerprint: fingerprintOf(statement),
	}}
	return &reading{Statement: statement, batch: b}
}

// fingerprintOf is what a file's layout is remembered by: its header, or for a format that has none, such as OFX, the format.
func fingerprintOf(statement *formats.Statement) string {
	return cmp.Or(statement.Fingerprint, statement.Format)
}

func (e *edit) read(content []byte, in api.PortfolioFile) (r *reading, err error) {
	options := formats.Options{
		FileName: in.File, Today: latestDay(e.db.Now()), AsOf: in.AsOf, Currency: in.Currency,
		DateOrder: in.DateOrder, Decimal: in.Decimal, Remembered: e.layouts.parsed(),
	}
	if in.Layout != "" {
		if options.Layout, err = formats.ParseLayout([]byte(in.Layout)); err != nil {
			return nil, err
		}
	}
	statement, err := formats.Read(content, options)
	if err != nil {
		return nil, refusal(err)
	}
	if len(statement.Accounts) > maxAccounts {
		return nil, errTooManyAccounts
	}
	r = e.newReading(statement)
	r.content, r.batch.Content = content, digest(content)
	r.batch.Options = fileOptions{in.AsOf, in.Currency, in.DateOrder, in.Decimal, in.BrokerAccount}
	for _, a := range statement.Accounts {
		r.batch.Accounts = append(r.batch.Accounts, accountInFile(a, statement.Broker))
	}
	r.batch.File, r.batch.SpinOffs = r.mask(in.File), statement.SpinOffs
	for _, row := range statement.Skipped {
		row.Problem = r.mask(row.Problem)
		r.batch.skipped = append(r.batch.skipped, skippedRow{Skipped: row})
	}
	return r, nil
}

// layoutWithActions returns the layout that made a reading, with the input's actions added.
func (e *edit) layoutWithActions(r *reading, in api.PortfolioFile) (string, error) {
	return formats.AddActions(cmp.Or(in.Layout, e.layouts[r.batch.Fingerprint], formats.Extending(r.Format)), in.Actions)
}

// mask also knows the file's own account numbers, which may be too short to look like any.
func (r *reading) mask(text string) string {
	const shown = 4
	for _, a := range r.Accounts {
		if len(a.Number) > shown && !a.Partial {
			text = strings.ReplaceAll(text, a.Number, "..."+a.Number[len(a.Number)-shown:])
		}
	}
	return formats.Mask(text)
}

// refusal makes a reader's error fit for the audit log, which gets its message.
// A draft layout goes in the hint, after an empty line.
func refusal(err error) error {
	public, known := errors.AsType[*ops.Error](err)
	if !known {
		return err
	}
	if errors.Is(err, formats.ErrNoRows) {
		return err
	}
	masked := *public
	masked.Message, masked.Hint = formats.Mask(public.Message), formats.Mask(public.Hint)
	if unknown, ok := errors.AsType[*formats.UnknownLayoutError](err); ok {
		masked.Field = api.UnknownLayout
		if unknown.Draft != "" {
			masked.Hint += "\n\n" + unknown.Draft
		}
	}
	return &masked
}

// source stands for the file's content, the accounts that it went to, and the day of its positions.
func (r *reading) source() string {
	parts := []string{r.batch.Content}
	for _, a := range r.batch.Accounts {
		parts = append(parts, a.ID)
	}
	if at := slices.IndexFunc(r.Entries, portfolio.Entry.ListsHoldings); at >= 0 {
		parts = append(parts, r.Entries[at].Date.String())
	}
	return strings.Join(parts, "/")
}
