package calc_test

import "testing"

func TestScenarioByHand(t *testing.T) {
	result := mustPrice(t, "scenario_run", `{"positions":[
		{"type":"stock","symbol":"SAP","quantity":10,"spot":100,"beta":2,"currency":"EUR","fx":1.2},
		{"type":"bond","quantity":10,"spot":100,"duration":5,"convexity":40},
		{"type":"cash","quantity":800}],
		"scenarios":[{"price":-0.1,"rate":0.01,"fx":{"eur":-0.25}},{"price":-0.1,"prices":{"sap":0.05}},{"price":-0.9}]}`)
	result.is("value", `"3000.00"`)
	result.is("scenarios.0.by_factor", `{"fx":"-240.00","price":"-240.00","rate":"-48.00","time":"0.00","vol":"0.00"}`)
	result.is("scenarios.0.value", `"2472.00"`)
	result.is("scenarios.0.return", "-0.176")
	result.is("scenarios.0.largest.0", `{"index":0,"profit":"-480.00","symbol":"SAP"}`)
	result.is("scenarios.1.profit", `"60.00"`)
	result.is("scenarios.2.profit", `"-1200.00"`)
}

func TestScenarioRevaluesOptionsInFull(t *testing.T) {
	result := mustPrice(t, "scenario_run", `{"rate":0.04,"positions":[{"type":"put","quantity":2,"spot":100,"strike":95,"years":1,"vol":0.2}],
		"scenarios":[{"price":-0.2,"vol":0.15,"rate":-0.01,"days":73},{"price":-1,"days":400}]}`)
	shocked := mustPrice(t, "option_price", `{"type":"put","spot":80,"strike":95,"years":0.8,"vol":0.35,"rate":0.03}`)
	result.near("scenarios.0.value", 200*shocked.number("price"), 1e-5)
	result.near("scenarios.1.value", 200*95, 1e-5)
	result.warns("expires within scenarios[1].days")
}
