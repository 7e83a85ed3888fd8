package portfolio_test

import (
	"testing"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market"
	st "github.com/pfin/pfin/service/servicetest"
)

const shortHeader = "date,type,symbol,quantity,amount,currency\n"

func TestSharesFromAnotherPortfolioKeepTheirCostForThoseWhoMayReadIt(t *testing.T) {
	h := newHousehold(t)
	add(t, h.Client, "side", shortHeader+"2025-01-02,deposit,,,600,USD\n2025-01-03,buy,ZZZ,60,600,USD\n2025-06-02,transfer,ZZZ,-60,,USD\n"+
		"2025-06-03,deposit,,,1,EUR\n2025-06-04,deposit,,,1,EUR\n2025-06-05,deposit,,,1,EUR\n2025-06-06,deposit,,,1,EUR\n"+
		"2025-06-09,deposit,,,1,EUR\n2025-06-10,deposit,,,1,EUR\n2025-06-11,deposit,,,1,EUR\n")
	add(t, h.Client, "main", shortHeader+"2025-06-04,transfer,ZZZ,50,,USD\n2025-06-10,transfer,ZZZ,10,,USD\n2025-08-01,sell,ZZZ,20,600,USD\n")
	if got := summary(t, h.Client, "main"); got != "[ZZZ 40] map[USD:600.00] 400.00 0.00" {
		t.Errorf("the owner sees %s", got)
	}
	if got := summary(t, h.grant("main", api.ScopePortfolio), "main"); got != "[ZZZ 40] map[USD:600.00] 0.00 0.00" {
		t.Errorf("an agent that may not read the sender sees %s", got)
	}
}

func TestAMergerInThePriceLibraryReachesTheLedger(t *testing.T) {
	h := newHousehold(t)
	st.Call(t, h.Client, api.ImportPrices, api.PriceFile{Symbol: "OLD", Adjustment: "raw", Text: "date,close\n2025-01-02,20\n2025-01-03,25\n"})
	add(t, h.Client, "main", shortHeader+"2025-01-02,deposit,,,200,USD\n2025-01-02,buy,OLD,10,200,USD\n")
	st.WantText(t, summary(t, h.Client, "main"), "[OLD 10]")

	merger := market.Action{Kind: market.Merger, ExDate: h.days[2], Amount: decimal.New(26, 0)}
	parsed, err := market.FromBars(nil, []market.Action{merger}, "file", market.Raw)
	testenv.Must(t, err)
	testenv.Must(t, h.DB.Write(t.Context(), func(tx *store.Tx) error {
		var ownerID string
		if err := tx.Row(`SELECT id FROM owners`).Scan(&ownerID); err != nil {
			return err
		}
		_, err := market.Save(tx, ownerID, "OLD", parsed, false)
		return err
	}))
	if got := summary(t, h.Client, "main"); got != "[] map[USD:260.00] 60.00 0.00" {
		t.Error(got)
	}
}
