package research

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/study"
)

// reader sets findings against the present: their authors' trials, their rules and their prices.
type reader struct {
	library
	accountID  string
	isOwner    bool
	ruleHashes map[string]string
	trials     map[ops.Author]int
}

func readerFor(tx *store.Tx, caller ops.Caller) reader {
	return reader{libraryOf(tx, caller.OwnerID()), caller.AccountID(), caller.Author() == ops.OwnerAuthor, map[string]string{}, map[ops.Author]int{}}
}

// count looks up the trials of the findings' authors, and returns their sum. The owner picks
// among every author's findings, so for the owner it counts them all, as a ranking does.
func (r reader) count(findings ...*finding) (total int, err error) {
	var authors []ops.Author
	if r.isOwner {
		authors, err = store.All(r.tx, store.Column[ops.Author], `SELECT DISTINCT author FROM findings WHERE account_id = $1`, r.accountID)
		if err != nil {
			return 0, err
		}
	}
	for _, f := range findings {
		authors = append(authors, f.author)
	}
	for _, author := range slices.Compact(slices.Sorted(slices.Values(authors))) {
		r.trials[author], err = trialsOf(r.tx, r.ownerID, author)
		if err != nil {
			return 0, err
		}
		total += r.trials[author]
	}
	return total, nil
}

// check notes what has changed under each finding.
func (r reader) check(findings ...*finding) error {
	for _, f := range findings {
		if _, known := r.ruleHashes[f.Rule]; !known {
			saved, err := findRule(r.tx, r.accountID, f.Rule)
			r.ruleHashes[f.Rule] = saved.Hash
			if err != nil && ops.CodeOf(err) != ops.NotFound {
				return err
			}
		}
		if r.ruleHashes[f.Rule] != f.RuleHash {
			f.changed = append(f.changed, "Stale: the rule "+f.Rule+" has been changed since.")
		}
		if hash, err := r.hash(f.Symbols); err != nil {
			return err
		} else if hash != f.DataHash {
			f.changed = append(f.changed, "Stale: the prices have been changed or added to since.")
		}
	}
	return nil
}

// open returns findings, with the trials of all their authors.
func (c call) open(ids ...string) (found []*finding, trials int, err error) {
	err = c.stage.Read(func(tx *store.Tx) (err error) {
		found = make([]*finding, len(ids))
		for i, id := range ids {
			if found[i], err = loadFinding(tx, c.caller.AccountID(), id); err != nil {
				return err
			}
		}
		r := readerFor(tx, c.caller)
		if trials, err = r.count(found...); err != nil {
			return err
		}
		return r.check(found...)
	})
	return found, trials, err
}

func openFinding(c call, in api.FindingChoice) (out api.Finding, err error) {
	found, trials, err := c.open(in.ID)
	if err != nil {
		return out, err
	}
	f := found[0]
	out = f.whole(trials)
	if err := c.addForward(f, &out); err != nil {
		return out, err
	}
	if in.Chart {
		out.Charts = &f.charts
	}
	if in.Reproduce {
		// Only whether it came out the same is told, so there is nothing new to count.
		again, err := c.find(f.recipe)
		if err != nil {
			return out, err
		}
		out.Reproduced = new(again.reproduces(f))
	}
	return out, nil
}

func listFindings(tx *store.Tx, caller ops.Caller, page api.Page) (list api.FindingList, err error) {
	cursor, err := store.ParseCursor(page.Cursor)
	if err != nil {
		return list, err
	}
	found, err := store.All(tx, scanSummary, selectSummaries+`AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4`,
		caller.AccountID(), cursor.Number, cursor.ID, page.Size()+1)
	if err != nil {
		return list, err
	}
	r := readerFor(tx, caller)
	total, err := r.count(found...)
	if err != nil {
		return list, err
	}
	trialsFor := func(f *finding) int {
		if r.isOwner {
			return total
		}
		return r.trials[f.author]
	}
	list.Findings, list.More, err = r.page(found, page, trialsFor,
		func(last int) string { return store.CursorAt(found[last].at, found[last].id) })
	return list, err
}

// page describes the first of some findings. A list gives the first reason of each.
func (r reader) page(found []*finding, page api.Page, trials func(*finding) int, cursorAfter func(last int) string) ([]api.FindingSummary, api.More, error) {
	found = found[:min(len(found), page.Size()+1)]
	if err := r.check(found...); err != nil {
		return nil, api.More{}, err
	}
	summaries := make([]api.FindingSummary, len(found))
	for i, f := range found {
		summaries[i] = f.brief(trials(f))
		summaries[i].Reasons = summaries[i].Reasons[:1]
	}
	size := fittingSize(summaries, page)
	summaries, more := api.Trim(summaries, size, func(api.FindingSummary) string { return cursorAfter(size - 1) })
	return summaries, more, nil
}

// rank puts the best first: by verdict, then those with enough trades, then by deflated Sharpe ratio.
func rank(findings []*finding, trials int) {
	type standing struct {
		class    int
		deflated float64
	}
	standings := make(map[*finding]standing, len(findings))
	for _, f := range findings {
		j := f.Evidence.Judge(trials)
		class := slices.Index([]study.Verdict{study.Supported, study.Inconclusive, study.NotSupported}, j.Verdict)
		if f.Evidence.Trades < study.MinTrades {
			class = 3
		}
		standings[f] = standing{class, j.Deflated}
	}
	slices.SortFunc(findings, func(a, b *finding) int {
		x, y := standings[a], standings[b]
		return cmp.Or(cmp.Compare(x.class, y.class), cmp.Compare(y.deflated, x.deflated), cmp.Compare(b.Evidence.Sharpe, a.Evidence.Sharpe), a.at.Compare(b.at), cmp.Compare(a.id, b.id))
	})
}

func deflatedAgain(trials int) []string {
	return []string{fmt.Sprintf("Picking the best is one more search, so each is deflated for all %d trials of their authors.", trials), uncounted}
}

func rankFindings(tx *store.Tx, caller ops.Caller, page api.Page) (list api.FindingList, err error) {
	offset, err := page.Offset()
	if err != nil {
		return list, err
	}
	found, err := store.All(tx, scanSummary, selectSummaries, caller.AccountID())
	if err != nil {
		return list, err
	}
	r, skipped := readerFor(tx, caller), min(offset, len(found))
	trials, err := r.count(found...)
	if err != nil {
		return list, err
	}
	rank(found, trials)
	list.Assumptions = deflatedAgain(trials)
	list.Findings, list.More, err = r.page(found[skipped:], page, func(*finding) int { return trials },
		func(last int) string { return api.MoreFrom(skipped + last + 1).NextCursor })
	return list, err
}

func compareExperiments(c call, in api.Experiments) (out api.FindingComparison, err error) {
	found, trials, err := c.open(slices.Compact(slices.Sorted(slices.Values(in.IDs)))...)
	if err != nil {
		return out, err
	}
	rank(found, trials)
	out.Assumptions = deflatedAgain(trials)
	for _, f := range found {
		whole := f.whole(trials)
		whole.Assumptions, whole.Folds = nil, nil // open_finding has them
		if err := c.addForward(f, &whole); err != nil {
			return out, err
		}
		out.Findings = append(out.Findings, whole)
		if f.DataHash != found[0].DataHash || !reflect.DeepEqual(f.recipe.Terms, found[0].recipe.Terms) {
			out.Warnings = []string{"They differ in prices, dates or costs, so this is not like for like."}
		}
	}
	return out, nil
}
