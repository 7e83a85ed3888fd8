package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/portfolio"
)

// action is a type of row, as a layout names it.
type action struct {
	kind portfolio.Kind
	// read adds the row's entries. It starts from one that has the day, the account and the currency.
	read func(r *row, a *action, e portfolio.Entry)
	// sign is that of the shares, or of the cash if none move. Zero leaves it as written.
	sign    int
	effect  portfolio.Effect
	cancels bool
}

// The actions that later steps look for.
var (
	ignore      = &action{read: func(*row, *action, portfolio.Entry) {}}
	summary     = &action{read: ignore.read}
	position    = &action{kind: portfolio.Balance, read: (*row).readBalance}
	cashBalance = &action{kind: portfolio.Balance, read: (*row).readCashBalance}
	orderFee    = &action{kind: portfolio.Fee, read: (*row).readCash, sign: -1}
	splitLeg    = &action{kind: portfolio.Split, read: (*row).readShares}
	legIn       = &action{kind: portfolio.Merger, read: (*row).readLeg, sign: 1}
	legOut      = &action{kind: portfolio.Merger, read: (*row).readLeg, sign: -1}
)

var actionsByName = map[string]*action{
	"buy":           {kind: portfolio.Buy, read: (*row).readTrade, sign: 1},
	"sell":          {kind: portfolio.Sell, read: (*row).readTrade, sign: -1},
	"trade":         {read: (*row).readTrade},
	"buy_to_open":   {kind: portfolio.Buy, read: (*row).readTrade, sign: 1, effect: portfolio.Opens},
	"buy_to_close":  {kind: portfolio.Buy, read: (*row).readTrade, sign: 1, effect: portfolio.Closes},
	"sell_to_open":  {kind: portfolio.Sell, read: (*row).readTrade, sign: -1, effect: portfolio.Opens},
	"sell_to_close": {kind: portfolio.Sell, read: (*row).readTrade, sign: -1, effect: portfolio.Closes},
	"cancel_buy":    {kind: portfolio.Buy, read: (*row).readTrade, sign: -1, cancels: true},
	"cancel_sell":   {kind: portfolio.Sell, read: (*row).readTrade, sign: 1, cancels: true},

	"reinvested_dividend": {kind: portfolio.Dividend, read: (*row).readPaidInShares, sign: 1},
	"reinvested_interest": {kind: portfolio.Interest, read: (*row).readPaidInShares, sign: 1},
	"contribution":        {kind: portfolio.Deposit, read: (*row).readPaidInShares, sign: 1},
	"fee_in_shares":       {kind: portfolio.Fee, read: (*row).readPaidInShares, sign: -1},

	"deposit":           {kind: portfolio.Deposit, read: (*row).readCash},
	"withdrawal":        {kind: portfolio.Withdrawal, read: (*row).readCash, sign: -1},
	"dividend":          {kind: portfolio.Dividend, read: (*row).readCash},
	"interest":          {kind: portfolio.Interest, read: (*row).readCash},
	"fee":               {kind: portfolio.Fee, read: (*row).readCash, sign: -1},
	"tax":               {kind: portfolio.Tax, read: (*row).readCash, sign: -1},
	"fee_refund":        {kind: portfolio.Fee, read: (*row).readCash, sign: 1},
	"tax_refund":        {kind: portfolio.Tax, read: (*row).readCash, sign: 1},
	"order_fee":         orderFee,
	"exchange":          {kind: portfolio.Exchange, read: (*row).readCash},
	"conversion":        {kind: portfolio.Exchange, read: (*row).readConversion},
	"rate":              {kind: portfolio.Exchange, read: (*row).readRate},
	"return_of_capital": {kind: portfolio.ReturnOfCapital, read: (*row).readCash},

	"move":         {read: (*row).readMove},
	"move_in":      {read: (*row).readMove, sign: 1},
	"move_out":     {read: (*row).readMove, sign: -1},
	"transfer":     {kind: portfolio.Transfer, read: (*row).readShares},
	"split":        {kind: portfolio.Split, read: (*row).readShares},
	"split_leg":    splitLeg,
	"leg_in":       legIn,
	"leg_out":      legOut,
	"merger":       {kind: portfolio.Merger, read: (*row).readShares},
	"merger_out":   {kind: portfolio.Merger, read: (*row).readShares, sign: -1},
	"merger_pair":  {kind: portfolio.Merger, read: (*row).readMergerPair, sign: 1},
	"spin_off":     {kind: portfolio.SpinOff, read: (*row).readShares},
	"award":        {kind: portfolio.Award, read: (*row).readShares},
	"redemption":   {kind: portfolio.Redemption, read: (*row).readSettlement, sign: -1},
	"cash_in_lieu": {kind: portfolio.CashInLieu, read: (*row).readSettlement, sign: -1},
	"expiry":       {kind: portfolio.Expiry, read: (*row).readSettlement},
	"exercise":     {kind: portfolio.Exercise, read: (*row).readSettlement},
	"assignment":   {kind: portfolio.Assignment, read: (*row).readSettlement},

	"balance":      position,
	"cash_balance": cashBalance,
	"ignore":       ignore,
	"summary":      summary,
}

func actionNamed(name string) (*action, error) {
	if a := actionsByName[name]; a != nil {
		return a, nil
	}
	return nil, fmt.Errorf("%s is none of the types: %s", schema.Quote(name), strings.Join(slices.Sorted(maps.Keys(actionsByName)), ", "))
}

// plainAction returns the action that a type in plain CSV names, or nil. "Spin-off" is spin_off.
func plainAction(words string) *action {
	switch name := strings.NewReplacer(" ", "_", "-", "_").Replace(words); name {
	case "ignore", "summary", "merger_pair", "move", "trade", "conversion", "rate", "split_leg", "leg_in", "leg_out", "order_fee":
		return nil // these need a layout's knowledge of the file
	default:
		return actionsByName[name]
	}
}
