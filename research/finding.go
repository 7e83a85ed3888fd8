package research

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/study"
)

// What one author may keep in an account.
const (
	maxFindings     = 10_000
	maxFindingBytes = 256 << 20
)

// finding is a stored one. A list reads it only as far as its summary.
type finding struct {
	id     string
	author ops.Author
	at     time.Time
	summary
	detail detail
	recipe recipe
	charts api.FindingCharts

	// changed says, once a reader has checked, what makes it stale.
	changed []string
}

type summary struct {
	Kind       string         `json:"kind"`
	AuthorName string         `json:"author"`
	Rule       string         `json:"rule"`
	RuleHash   string         `json:"rule_hash"`
	Subject    string         `json:"subject"`
	Symbols    []api.Symbol   `json:"symbols"`
	DataHash   string         `json:"data_hash"`
	Evidence   study.Evidence `json:"evidence"`
	// Verdict is the one that it had when it was run.
	Verdict study.Verdict `json:"verdict"`
}

// UnmarshalJSON marks the evidence of a finding from before verdicts counted information.
func (s *summary) UnmarshalJSON(text []byte) error {
	type plain summary
	err := json.Unmarshal(text, (*plain)(s))
	s.Evidence.Outdated = s.Evidence.Simplicity == study.Simplicity{}
	return err
}

type detail struct {
	api.FindingDetail
	api.Caveats
}

func (f *finding) save(tx *store.Tx, caller ops.Caller) error {
	var columns [4]string
	var size, kept, used int
	for i, part := range []any{f.summary, f.detail, f.recipe, f.charts} {
		text, err := json.Marshal(part)
		if err != nil {
			return ops.Invalid("symbols", "these prices give a result that is not a finite number")
		}
		columns[i], size = string(text), size+len(text)
	}
	if err := tx.Row(`SELECT count(*), coalesce(sum(bytes), 0) FROM findings WHERE account_id = $1 AND author = $2`, caller.AccountID(), f.author).Scan(&kept, &used); err != nil {
		return err
	}
	if kept >= maxFindings || used+size > maxFindingBytes {
		return ops.Errorf(ops.QuotaExceeded, "an author may keep %d findings in %d MiB", maxFindings, maxFindingBytes>>20).
			WithAdvice(ops.Run("pfin research prune").To("delete old ones"))
	}
	return tx.Exec(`INSERT INTO findings (id, account_id, author, created_at, bytes, adopted, summary, detail, recipe, charts) VALUES ($1, $2, $3, $4, $5, false, $6, $7, $8, $9)`,
		f.id, caller.AccountID(), f.author, f.at, size, columns[0], columns[1], columns[2], columns[3])
}

const selectSummaries = `SELECT id, author, created_at, summary FROM findings WHERE account_id = $1 `

func scanSummary(row store.Row) (*finding, error) {
	f := &finding{}
	return f, row.Scan(&f.id, &f.author, store.Time(&f.at), store.JSON(&f.summary))
}

func loadFinding(tx *store.Tx, accountID, id string) (*finding, error) {
	f := &finding{id: id}
	err := tx.Row(`SELECT author, created_at, summary, detail, recipe, charts FROM findings WHERE account_id = $1 AND id = $2`, accountID, id).
		Scan(&f.author, store.Time(&f.at), store.JSON(&f.summary), store.JSON(&f.detail), store.JSON(&f.recipe), store.JSON(&f.charts))
	if errors.Is(err, store.ErrNoRows) {
		err = ops.Errorf(ops.NotFound, "this account has no such finding").
			WithAdvice(ops.Use(api.ListFindings.Name, "pfin research findings").To("see what it has").OrPage("Findings"))
	}
	return f, err
}

// brief judges the finding after so many trials.
func (f *finding) brief(trials int) api.FindingSummary {
	j := f.Evidence.Judge(trials)
	return api.FindingSummary{
		Verdict: string(j.Verdict), Reasons: j.Reasons, ID: f.id, Stale: f.changed != nil, Kind: f.Kind, Rule: f.Rule, Subject: f.Subject, Author: f.AuthorName, At: f.at,
		Trials: j.Trials, DeflatedSharpe: j.Deflated, Sharpe: f.Evidence.Annual(f.Evidence.Sharpe), Trades: f.Evidence.Trades,
	}
}

const uncounted = "Searches made outside pfin are not counted. If the rule came from one, or from a list of what worked, the bar should be higher."

func (f *finding) whole(trials int) api.Finding {
	out := api.Finding{FindingSummary: f.brief(trials), DetectableSharpe: f.Evidence.Judge(trials).Detectable, FindingDetail: f.detail.FindingDetail}
	out.VerdictWhenRun = string(f.Verdict)
	out.Assumptions, out.Warnings = slices.Concat([]string{uncounted}, f.detail.Assumptions), slices.Concat(f.changed, f.detail.Warnings)
	return out
}

func getCharts(tx *store.Tx, caller ops.Caller, in api.ByID) (api.FindingCharts, error) {
	f, err := loadFinding(tx, caller.AccountID(), in.ID)
	return f.charts, err
}

func pruneFindings(tx *store.Tx, caller ops.Caller, in api.FindingPruning) (pruned api.FindingsPruned, err error) {
	pruned.Findings, err = tx.Changed(`DELETE FROM findings WHERE account_id = $1 AND NOT adopted AND created_at <= $2`, caller.AccountID(), tx.Now.AddDate(0, 0, -in.OlderThanDays))
	return pruned, err
}
