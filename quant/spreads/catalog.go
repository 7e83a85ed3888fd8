package spreads

import "github.com/pfin/pfin/quant/options"

// Outlook is the view of the underlying that a strategy suits.
type Outlook string

// The outlooks.
const (
	Bullish  Outlook = "bullish"
	Bearish  Outlook = "bearish"
	Neutral  Outlook = "neutral"
	Volatile Outlook = "volatile"
)

// Strategy is a well-known position. Its legs are an example for an underlying
// at 100, with no prices or volatilities.
type Strategy struct {
	Name    string
	Outlook Outlook
	Summary string
	Legs    []Leg
}

// Strategies lists the well-known positions.
func Strategies() []Strategy {
	const near, far = 0.1, 0.25
	option := func(kind options.Type, years float64) func(quantity, strike float64) Leg {
		return func(quantity, strike float64) Leg {
			return Leg{Type: kind, Quantity: quantity, Strike: strike, Years: years}
		}
	}
	call, put, farCall, farPut := option(options.Call, near), option(options.Put, near), option(options.Call, far), option(options.Put, far)
	stock := Leg{Type: Stock, Quantity: 1}
	return []Strategy{
		{"long_call", Bullish, "Unlimited gain on a rise, risking the premium.", []Leg{call(1, 100)}},
		{"short_put", Bullish, "Earns the premium, and takes the fall below the strike.", []Leg{put(-1, 95)}},
		{"covered_call", Bullish, "Sells a holding's upside for income.", []Leg{stock, call(-1, 105)}},
		{"protective_put", Bullish, "Puts a floor under a holding.", []Leg{stock, put(1, 95)}},
		{"collar", Bullish, "Pays for a holding's floor with its upside.", []Leg{stock, put(1, 95), call(-1, 105)}},
		{"bull_call_spread", Bullish, "A debit for a capped gain on a rise.", []Leg{call(1, 100), call(-1, 105)}},
		{"bull_put_spread", Bullish, "A credit kept unless the price falls, with a capped loss.", []Leg{put(1, 90), put(-1, 95)}},
		{"risk_reversal", Bullish, "Pays for a call by taking the fall below a put.", []Leg{put(-1, 95), call(1, 105)}},
		{"synthetic_long", Bullish, "Gains and loses as the stock does.", []Leg{call(1, 100), put(-1, 100)}},
		{"call_diagonal", Bullish, "A covered call with a later call in place of stock.", []Leg{farCall(1, 90), call(-1, 105)}},
		{"long_put", Bearish, "Gains on a fall, risking the premium.", []Leg{put(1, 100)}},
		{"short_call", Bearish, "Earns the premium, with unlimited loss on a rise.", []Leg{call(-1, 105)}},
		{"bear_put_spread", Bearish, "A debit for a capped gain on a fall.", []Leg{put(-1, 95), put(1, 100)}},
		{"bear_call_spread", Bearish, "A credit kept unless the price rises, with a capped loss.", []Leg{call(-1, 105), call(1, 110)}},
		{"synthetic_short", Bearish, "Gains and loses as short stock does.", []Leg{call(-1, 100), put(1, 100)}},
		{"put_diagonal", Bearish, "Sells a near put against a later, higher one.", []Leg{farPut(1, 110), put(-1, 95)}},
		{"short_straddle", Neutral, "Earns most if the price stays put, with unlimited loss.", []Leg{put(-1, 100), call(-1, 100)}},
		{"short_strangle", Neutral, "Earns inside a range, with unlimited loss.", []Leg{put(-1, 95), call(-1, 105)}},
		{"iron_condor", Neutral, "Earns inside a range, with a capped loss.", []Leg{put(1, 90), put(-1, 95), call(-1, 105), call(1, 110)}},
		{"iron_butterfly", Neutral, "A short straddle with a capped loss.", []Leg{put(1, 95), put(-1, 100), call(-1, 100), call(1, 105)}},
		{"call_butterfly", Neutral, "A small debit that pays most at the middle strike.", []Leg{call(1, 95), call(-2, 100), call(1, 105)}},
		{"put_butterfly", Neutral, "The same payoff as a call butterfly, from puts.", []Leg{put(1, 95), put(-2, 100), put(1, 105)}},
		{"call_condor", Neutral, "A debit that pays most between the middle strikes.", []Leg{call(1, 90), call(-1, 95), call(-1, 105), call(1, 110)}},
		{"calendar_spread", Neutral, "Earns the near option's faster decay.", []Leg{call(-1, 100), farCall(1, 100)}},
		{"call_ratio_spread", Neutral, "Pays most at the short strike, with unlimited loss above.", []Leg{call(1, 100), call(-2, 105)}},
		{"jade_lizard", Neutral, "No loss on a rise if the credit exceeds the call spread's width.", []Leg{put(-1, 95), call(-1, 103), call(1, 105)}},
		{"long_straddle", Volatile, "Gains on a large move either way.", []Leg{put(1, 100), call(1, 100)}},
		{"long_strangle", Volatile, "Cheaper than a straddle, and needs a larger move.", []Leg{put(1, 95), call(1, 105)}},
		{"reverse_iron_condor", Volatile, "A capped gain on a move either way.", []Leg{put(-1, 90), put(1, 95), call(1, 105), call(-1, 110)}},
		{"call_backspread", Volatile, "Unlimited gain on a sharp rise; loses on a mild one.", []Leg{call(-1, 100), call(2, 105)}},
		{"put_backspread", Volatile, "Gains on a sharp fall; loses on a mild one.", []Leg{put(2, 95), put(-1, 100)}},
	}
}
