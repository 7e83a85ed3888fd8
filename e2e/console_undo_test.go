package e2e

import (
	"encoding/json"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca/alpacatest"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestAnAgentsChangeOfModeIsUndone(t *testing.T) {
	var alpaca *alpacatest.Server
	_, tr := onRig(t, st.WithAlpaca(&alpaca))
	// What a live mode needs: five days of paper trading, and limits.
	tr.Import(tr.Today(), st.Prices{"AAA": 100})
	tr.Hold("monthly", map[api.Symbol]float64{"AAA": 1})
	tr.StartWith("1000")
	tr.Run()
	for range 5 {
		tr.Day(st.Prices{"AAA": 100})
	}
	limits := api.Limits{Symbols: []api.Symbol{"AAA"}, MaxOrder: tr.USD("500"), DailyTurnover: tr.USD("500")}
	st.Call(t, tr.Person(), api.SetLimits, api.LimitsChange{Limits: limits, Changing: because("Live")})
	tr.Use(alpaca.Open(api.ModePaperAlpaca, 5000))
	agent := inOwnerMode(tr, "")
	mode := func() api.Mode { return st.Call(t, tr.Client, api.GetAccount, api.Reading{}).Account.Mode }
	st.Call(t, agent, api.SetMode, api.ModeChange{Mode: api.ModePaper, Changing: because("Simpler")})
	b := consoleAt(t, tr, "overview")
	b.sees("An agent in owner mode changed the mode", "Its reason: Simpler")
	b.press("Undo…")
	b.sees("What changes")
	b.looksRight("undo-mode")
	b.press("Undo it")
	b.closed()
	b.lacks("An agent in owner mode")
	if mode() != api.ModePaperAlpaca {
		t.Fatalf("the mode is %s", mode())
	}

	tr.Use(alpaca.Open(api.ModeLive, 5000))
	st.Call(t, agent, api.SetMode, api.ModeChange{Mode: api.ModePaper, Changing: because("Safer")})
	b.press("Home")
	b.sees("Its reason: Safer")
	b.press("Undo…")
	b.sees("This returns to real money", "What changes")
	b.fits("undo-to-live")
	b.press("Undo it")
	b.closed()
	b.sees("LIVE TRADING")
	if mode() != api.ModeLive {
		t.Errorf("the mode is %s", mode())
	}
}

func TestUndoBringsBackAnAdoptedRuleWithAPersonsProof(t *testing.T) {
	_, tr := onRig(t)
	st.Call(t, tr.Client, api.ImportPrices, api.PriceFile{Symbol: "XYZ", Adjustment: "total", Text: plantedPrices()})
	finding := st.Call(t, tr.Client, api.RunStudy, api.Study{Symbol: "XYZ", Search: api.Search{Rule: "breakout"}})
	st.Call(t, tr.Person(), api.AdoptFinding, api.Adoption{Finding: finding.ID, Changing: because("Tested")})
	strategy := func() string {
		text, _ := json.Marshal(st.Call(t, tr.Client, api.GetStrategy, api.Reading{}).Strategy)
		return string(text)
	}
	adopted := strategy()
	st.Call(t, inOwnerMode(tr, ""), api.UpdateStrategy, api.StrategyUpdate{
		Name: "Mine", Weights: []api.Weight{{Symbol: "XYZ", Weight: 0.5}}, CashBuffer: new(0.3), Changing: because("Simpler"),
	})
	b := consoleAt(t, tr, "strategy")
	b.sees("Its reason: Simpler", "breakout on XYZ → None")
	b.press("Undo…")
	b.sees("None → breakout on XYZ")
	b.looksRight("undo-rule")
	b.prove(tr)
	b.closed()
	b.sees("Set by the rule after each close")
	// Adopting sets no cash buffer, so that part of the agent's change still stands, and says so.
	b.sees("Its reason: Simpler", "→ 30%")
	b.press("Undo…")
	b.press("Undo it")
	b.closed()
	b.lacks("An agent in owner mode")
	if strategy() != adopted {
		t.Errorf("the strategy is\n%s\nand was\n%s", strategy(), adopted)
	}
}
