package api

import "github.com/pfin/pfin/ops"

// pricingOperations value instruments and companies.
var pricingOperations = []ops.Declaration{
	OptionPrice, OptionGreeks, OptionImpliedVol,
	VolExpectedMove, VolProbInTheMoney, VolProbTouch, VolSurface, VolMetrics, VolEvent,
	OptionStrategyAnalyze, OptionStrategyList,
	ChainExposures, ChainFlow,
	CryptoPerpetualFunding, CryptoFuturesBasis,
	BondAnalytics,
	ScenarioRun,
	CompanyValuation,
}

const pricingGroundRules = " pfin fetches no data: ask me for any figure that you lack, and do not guess it. Pass on each result's assumptions and warnings."

var pricingPrompts = []Prompt{
	{
		Name: "evaluate_option", Description: "Judge one option from its quote.", Op: OptionImpliedVol,
		Argument: "option", ArgumentDoc: "The option and its quote",
		Text: "Find this option's volatility with option_implied_vol, then its risks with option_greeks. " +
			"Tell me what a day, a point of volatility and a 1% move would each do to it." + pricingGroundRules,
	},
	{
		Name: "review_volatility", Description: "See whether options are rich or cheap, and what move they price.", Op: VolMetrics,
		Argument: "underlying", ArgumentDoc: "The underlying, and any coming event",
		Text: "Compare implied with realised volatility using vol_metrics, and give the range to expiry with vol_expected_move. " +
			"If an announcement falls before expiry, isolate its move with vol_event." + pricingGroundRules,
	},
	{
		Name: "compare_option_strategies", Description: "Compare option strategies that suit a view.", Op: OptionStrategyAnalyze,
		Argument: "view", ArgumentDoc: "My view and horizon",
		Text: "Pick up to three strategies for my view from option_strategy_list, and run option_strategy_analyze on each. " +
			"Compare cost, break-evens and worst case in a table, and say plainly if a loss is unlimited." + pricingGroundRules,
	},
	{
		Name: "read_option_chain", Description: "Read positioning from an option chain.", Op: ChainExposures,
		Argument: "chain", ArgumentDoc: "The chain",
		Text: "Find the gamma flip and the walls with chain_exposures, and use chain_flow if there are trades. " +
			"Say which conclusions depend on the assumed dealer position." + pricingGroundRules,
	},
	{
		Name: "compare_crypto_carry", Description: "Compare a perpetual's funding with a future's basis.", Op: CryptoFuturesBasis,
		Argument: "market", ArgumentDoc: "The coin and its prices",
		Text: "Annualise funding with crypto_perpetual_funding and the basis with crypto_futures_basis. " +
			"Say which pays more, which is locked in, and what could go wrong." + pricingGroundRules,
	},
	{
		Name: "analyze_bond", Description: "Get a bond's yield and its rate risk.", Op: BondAnalytics,
		Argument: "bond", ArgumentDoc: "The bond and its quote",
		Text: "Find this bond's yield and duration with bond_analytics, then price it at yields one point higher and lower." + pricingGroundRules,
	},
	{
		Name: "stress_positions", Description: "See what a crash, a rate rise or a rally would do.", Op: ScenarioRun,
		Argument: "positions", ArgumentDoc: "The positions",
		Text: "Use scenario_run on my positions for a 20% fall with volatility up 20 points, rates up one point, and a 10% rally. " +
			"Name the factors and positions behind the worst result." + pricingGroundRules,
	},
	{
		Name: "value_company", Description: "Value a company's shares in two ways.", Op: CompanyValuation,
		Argument: "company", ArgumentDoc: "The company and its figures",
		Text: "Value the company with company_valuation, by cash flows and by multiples. " +
			"Give a range from the sensitivity grid, and say how much rests on the terminal value." + pricingGroundRules,
	},
}
