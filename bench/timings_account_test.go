package bench

import (
	"fmt"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
)

const (
	applied  = `"applied":true`
	forecast = `{"confirm": true, "symbol": "S0", "direction": "up", "probability": 0.6, "horizon_days": 20}`
)

var (
	proposedOrders = size{2, "orders"}
	limitedSymbols = size{20, "symbols"}
	jobRows        = size{1000, "rows in the result"}
)

// readRows change nothing.
var readRows = []row{
	{op: api.GetAgentAccountSnapshot}, {op: api.GetAccount}, {op: api.GetStrategy}, {op: api.GetTargets}, {op: api.GetPerformance}, {op: api.GetDigest},
	{op: api.ListPositions}, {op: api.ListOrders}, {op: api.ListForecasts}, {op: api.ListActivity}, {op: api.ListFeedback}, {op: api.ListProposals},
	{op: api.ListAccounts}, {op: api.SurveyAccounts}, {op: api.ListPortfolios}, {op: api.ListPrices}, {op: api.ListArtifacts}, {op: api.ListJobs},
	{op: api.GetOwner}, {op: api.GetOwnGrant}, {op: api.ListGrants}, {op: api.ListSessions},
	{op: api.ListAudit}, {op: api.GetAuditCheckpoint}, {op: api.VerifyAudit, shows: `"ok":true`}, {op: api.AwaitAudit, input: fixed(`{"seq": 1}`)},
	{op: api.ListStrategies}, {op: api.ListRules}, {op: api.ListRulesets}, {op: api.ListInstruments}, {op: api.ListFindings}, {op: api.RankFindings}, {op: api.ReadReview},

	{op: api.ListPortfolioImports, input: fixed(`{"name": "main"}`)},
	{op: api.ExportPortfolio, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.GetOrder, input: func(w *world, _ int) string { return byID(w.order) }},
	{op: api.GetGrant, input: func(w *world, _ int) string { return byID(w.grant) }},
	{op: api.GetProposal, size: proposedOrders, input: func(w *world, _ int) string { return byID(w.proposal) }},
	{op: api.ReviewProposal, size: proposedOrders, shows: `"digest"`, input: func(w *world, _ int) string { return byID(w.proposal) }},
	{op: api.PreflightProposal, size: proposedOrders, shows: `"ok":true`, input: func(_ *world, n int) string { return `{"orders": ` + purchases(n) + "}" }},
	{op: api.GetCandles, size: size{500, "bars"}, input: lastBars},
	{op: api.QueryMarketData, size: size{200, "bars"}, input: lastBars},
	{op: api.InspectRegime, size: longBars, input: fixed(`{"symbol": "LONG"}`)},
	{op: api.OpenFinding, size: longBars, input: func(w *world, _ int) string { return byID(w.findings[0]) }},
	{op: api.GetFindingCharts, size: longBars, input: func(w *world, _ int) string { return byID(w.findings[0]) }},
	{op: api.CompareExperiments, size: longBars, input: func(w *world, _ int) string {
		return `{"ids": ` + list(8, func(i int) string { return `"` + w.findings[i] + `"` }) + "}"
	}},
	{op: api.ArtifactRead, size: datasetRows, input: func(w *world, _ int) string { return fmt.Sprintf(`{"handle": %q}`, w.datasets[0]) }},
	{op: api.ArtifactCompare, size: datasetRows, input: func(w *world, _ int) string {
		return fmt.Sprintf(`{"before": %q, "after": %q}`, w.datasets[0], w.datasets[1])
	}},
	{op: api.JobStatus, input: func(w *world, _ int) string { return byID(w.job) }},
	{op: api.JobResult, size: jobRows, input: func(w *world, _ int) string { return byID(w.job) }},
}

// changeRows change the account, and leave every sign-in as it is.
var changeRows = []row{
	{op: api.CreateProposal, size: proposedOrders, input: func(w *world, n int) string {
		for _, earlier := range do(w, api.ListProposals, `{"pending": true}`).Proposals { // only 50 may wait
			do(w, api.WithdrawProposal, "%s", byID(earlier.ID))
		}
		return newProposal(w, n)
	}},
	{op: api.WithdrawProposal, size: proposedOrders, input: pendingProposal},
	{op: api.RejectProposal, size: proposedOrders, input: pendingProposal},
	{op: api.ApproveProposal, size: proposedOrders, shows: `"status":"submitted"`, input: approval},
	{op: api.ReconcileProposal, size: proposedOrders, input: func(w *world, n int) string {
		return byID(do(w, api.ApproveProposal, "%s", approval(w, n)).Proposal.ID)
	}},
	{op: api.CancelOrder, shows: applied, input: func(w *world, _ int) string {
		return fmt.Sprintf(`{"confirm": true, "id": %q}`, do(w, api.ApproveProposal, "%s", approval(w, 1)).Proposal.Orders[0].ID)
	}},

	{op: api.UpdateStrategy, size: size{5, "weights"}, shows: applied, input: newWeights},
	{op: api.UndoChange, size: size{5, "weights"}, shows: applied, input: func(w *world, n int) string {
		do(w, api.UpdateStrategy, "%s", newWeights(w, n))
		return `{"confirm": true}`
	}},
	{op: api.SetLimits, size: limitedSymbols, shows: applied, input: lowerLimits},
	{op: api.ReviewLimits, input: fixed(`{"max_order": "90000"}`)},
	{op: api.ReviewStart, input: fixed(`{}`)},
	{op: api.ReviewAdoption, input: func(w *world, _ int) string {
		finding := do(w, api.RunStudy, `{"symbol": "S0", "rule": "sma_cross"}`)
		return fmt.Sprintf(`{"finding": %q}`, finding.ID)
	}},
	{op: api.ListStandingChanges},
	{op: api.TightenLimits, size: limitedSymbols, shows: applied, input: lowerLimits},
	{op: api.SetSimulator, shows: applied, input: func(w *world, _ int) string {
		return fmt.Sprintf(`{"confirm": true, "fee": "0", "slippage": %g}`, w.between(0, 0.001))
	}},
	{op: api.HaltPipeline, shows: applied, input: func(w *world, _ int) string {
		do(w, api.StartPipeline, `{"confirm": true}`)
		return `{"confirm": true}`
	}},
	{op: api.StartPipeline, shows: applied, input: func(w *world, _ int) string {
		do(w, api.HaltPipeline, `{"confirm": true}`)
		return `{"confirm": true}`
	}},
	{op: api.RecordForecast, shows: applied, input: fixed(forecast)},
	{op: api.ReportAgentFeedback, size: size{100, "characters"}, input: feedback},
	{op: api.CreateAccount, input: newAccount},

	{op: api.SetPortfolio, size: ledgerRows, input: fixed(`{"name": "main", "tax": "taxable"}`)},
	{op: api.PortfolioAllocation, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.GetPortfolioOverview, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.PortfolioIncome, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.PortfolioGains, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.PortfolioHarvest, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.PortfolioCoveredCalls, size: ledgerRows, input: fixed(`{"name": "main"}`)},
	{op: api.ClassifyHoldings, input: fixed(`{"symbols": [{"symbol": "S0", "class": "stocks"}]}`)},
	{op: api.SetClassTargets, input: fixed(`{"targets": [{"class": "stocks", "weight": 0.6}]}`)},
	{op: api.GetClasses}, {op: api.ListRebalancePlans},
	{op: api.DeleteRebalancePlan, input: func(w *world, _ int) string {
		do(w, api.PortfolioRebalancePlan, `{"name": "main", "weights": {"S0": 1}}`)
		return fmt.Sprintf(`{"id": %q}`, do(w, api.ListRebalancePlans, `{}`).Plans[0].ID)
	}},
	// After the questions about one portfolio, since wash sales would look at all of these too.
	{op: api.ImportPortfolio, size: ledgerRows, input: func(w *world, n int) string {
		return fmt.Sprintf(`{"name": "new%d", "text": %q}`, w.next(), schwabExport(n))
	}},
	{op: api.RemovePortfolio, size: ledgerRows, input: func(w *world, n int) string {
		do(w, api.ImportPortfolio, `{"name": "brief", "text": %q}`, schwabExport(n))
		return `{"name": "brief"}`
	}},
	{op: api.UndoPortfolioImport, size: ledgerRows, input: func(w *world, n int) string {
		do(w, api.ImportPortfolio, `{"name": "brief", "text": %q}`, schwabExport(n))
		return `{"name": "brief"}`
	}},
	{op: api.DismissPortfolioRows, size: ledgerRows, input: func(w *world, _ int) string {
		do(w, api.ImportPortfolio, `{"name": "main", "text": "date,type,amount\n2026-01-05,deposit,1\n2026-01-05,riddle,%d\n"}`, w.next())
		return `{"name": "main", "rows": ["3"]}`
	}},
	{op: api.ImportPrices, size: longBars, input: func(w *world, n int) string { return w.priceFile(fmt.Sprint("NEW", w.next()), n) }},
	{op: api.RemovePrices, size: longBars, input: func(w *world, n int) string {
		do(w, api.ImportPrices, "%s", w.priceFile("BRIEF", n))
		return `{"symbol": "BRIEF"}`
	}},
	{op: api.ImportDataset, size: datasetRows, input: newDataset},
	{op: api.StoreResult, size: size{1000, "values"}, input: func(w *world, n int) string {
		return fmt.Sprintf(`{"operation": "vol_metrics", "input_sha256": "%064d", "text": %q}`, 0, w.closes(n))
	}},
	{op: api.PruneArtifacts, size: datasetRows, shows: `"artifacts":1`, input: func(w *world, n int) string {
		return fmt.Sprintf(`{"handle": %q}`, do(w, api.ImportDataset, "%s", newDataset(w, n)).Handle)
	}},
	{op: api.JobSubmit, size: size{1000, "closes"}, input: func(w *world, n int) string {
		w.finishJobs()
		return `{"operation": "vol_metrics", "input": {"close": ` + w.closes(n) + "}}"
	}},
	{op: api.JobCancel, shows: `"state":"canceled"`, input: func(w *world, _ int) string {
		w.finishJobs()
		return byID(do(w, api.JobSubmit, `{"operation": "run_study", "input": {"rule": "sma_cross", "symbol": "S0", "grid": %s}}`, grid(10_000)).ID)
	}},
}

func (w *world) finishJobs() {
	for _, job := range do(w, api.ListJobs, `{}`).Jobs {
		if !job.Ended() {
			testenv.Must(w.b, awaitJob(w.b.Context(), w.asAgent.http, job))
		}
	}
}

func lastBars(_ *world, n int) string { return fmt.Sprintf(`{"symbol": "LONG", "bars": %d}`, n) }

func newAccount(w *world, _ int) string { return fmt.Sprintf(`{"name": "account%d"}`, w.next()) }

func newWeights(w *world, n int) string {
	return `{"confirm": true, "weights": ` + weights(n, w.between(0.5, 0.9)) + "}"
}

func lowerLimits(w *world, n int) string {
	return fmt.Sprintf(`{"confirm": true, "max_order": "%d", "symbols": %s}`, 100_000-w.next(), symbols(n))
}

func feedback(_ *world, n int) string {
	return fmt.Sprintf(`{"goal": "To report.", "what_happened": %q}`, strings.Repeat("It works. ", n/10))
}

func newDataset(w *world, n int) string {
	text := "close,volume\n" + join(n, "\n", func(int) string { return fmt.Sprintf("%.2f,%d", w.between(90, 110), w.random.IntN(100_000)) })
	return fmt.Sprintf(`{"name": "table%d", "text": %q}`, w.next(), text)
}

func purchases(n int) string {
	return list(n, numbered(`{"symbol": "S%d", "side": "buy", "quantity": "0.1"}`))
}

func newProposal(w *world, n int) string {
	return fmt.Sprintf(`{"request_id": "%d", "rationale": "To time it.", "orders": %s}`, w.next(), purchases(n))
}

func pendingProposal(w *world, n int) string {
	return byID(do(w, api.CreateProposal, "%s", newProposal(w, n)).ID)
}

func approval(w *world, n int) string {
	review := do(w, api.ReviewProposal, "%s", pendingProposal(w, n))
	return fmt.Sprintf(`{"id": %q, "digest": %q}`, review.Proposal.ID, review.Digest)
}
