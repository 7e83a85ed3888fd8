package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/tabular"
	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/portfolio"
)

// instrumentKey is all that a row says of its instrument, as written.
type instrumentKey struct {
	symbol, isin, cusip, name, kind, multiplier, maturity string
	underlying, expiry, strike, right                     string
	// byName lets the name stand in for a symbol.
	byName bool
}

// identity is an instrument as entries have it.
type identity struct {
	symbol     string
	instrument *portfolio.Instrument
	isCash     bool
	problem    error
}

var (
	isinPattern  = regexp.MustCompile(`^[A-Z]{2}[A-Z\d]{9}\d$`)
	cusipPattern = regexp.MustCompile(`^[A-Z\d]\d[A-Z\d]{6}[A-Z\d]$`)
	// cashPattern matches what brokers list as a holding though it is the account's cash, as Fidelity's core funds are.
	cashPattern = regexp.MustCompile(`^(CASH .*|PENDING ACTIVITY|.*\*\*|SPAXX|FDRXX|FZFXX|FCASH)$`)
)

var instrumentKinds = []portfolio.InstrumentKind{portfolio.KindShare, portfolio.KindFund, portfolio.KindBond, portfolio.KindOption, portfolio.KindCash}

// identify gives an entry its symbol and instrument, and reports whether that is the account's cash.
// On a row of cash a name is a remark, so it stands in for a symbol only if byName.
func (r *row) identify(e *portfolio.Entry, byName bool) (isCash bool) {
	key := instrumentKey{
		r.text(fieldSymbol), r.text(fieldISIN), r.text(fieldCUSIP), r.text(fieldName), r.text(fieldKind), r.text(fieldMultiplier),
		r.text(fieldMaturity), r.text(fieldUnderlying), r.text(fieldExpiry), r.text(fieldStrike), r.text(fieldRight), byName,
	}
	if key.symbol == "" && key.isin == "" && key.cusip == "" && key.right == "" && (!byName || key.name == "") {
		return key.kind == string(portfolio.KindCash)
	}
	known, seen := r.instruments[key]
	if !seen {
		earlier := r.failure
		r.failure = nil
		known = r.newIdentity(key)
		known.problem, r.failure = r.failure, earlier
		r.instruments[key] = known
	}
	r.fail(known.problem)
	e.Symbol, e.Instrument = known.symbol, known.instrument
	return known.isCash
}

func (r *row) newIdentity(key instrumentKey) identity {
	const longestName = 80
	symbol := strings.ToUpper(key.symbol)
	about := portfolio.Instrument{
		ISIN: onlyIf(isinPattern, key.isin, symbol), CUSIP: onlyIf(cusipPattern, key.cusip),
		Name: shorten(Mask(strings.Join(strings.Fields(printable(key.name)), " ")), longestName), Maturity: r.stamp(fieldMaturity).Date,
	}
	if kind := portfolio.InstrumentKind(strings.ToLower(key.kind)); slices.Contains(instrumentKinds, kind) {
		about.Kind = kind
	}
	if multiplier := r.number(fieldMultiplier).Decimal; multiplier.IsPositive() {
		about.Multiplier = multiplier
	}
	if about.Kind == portfolio.KindCash || cashPattern.MatchString(symbol) {
		return identity{symbol: strings.TrimRight(symbol, "*"), isCash: true}
	}
	if terms, isOption := r.option(key); isOption {
		about.Kind, about.Option = portfolio.KindOption, terms
		about.ISIN = "" // it may be that of the shares
		return identity{symbol: terms.Symbol(), instrument: &about}
	}
	known := identity{symbol: cmp.Or(ticker(symbol), about.ISIN, about.CUSIP)}
	if known.symbol == "" && symbol != "" {
		r.fail(fmt.Errorf("%s is not the symbol of a share, a fund or an option", schema.Quote(symbol)))
	}
	known.symbol = cmp.Or(known.symbol, strings.ToUpper(about.Name))
	if about != (portfolio.Instrument{}) {
		known.instrument = &about
	}
	return known
}

// onlyIf returns the first of the texts that matches, in capitals.
func onlyIf(pattern *regexp.Regexp, texts ...string) string {
	for _, text := range texts {
		text = strings.ToUpper(text)
		if pattern.MatchString(text) {
			return text
		}
	}
	return ""
}

// ticker spells a class of shares as BRK.B. It returns "" for what is no symbol.
func ticker(written string) string {
	symbol := strings.TrimSuffix(strings.ReplaceAll(strings.ToUpper(written), "/", "."), ".")
	if class := len(symbol) - 2; class > 0 && symbol[class] == ' ' {
		symbol = symbol[:class] + "." + symbol[class+1:]
	}
	if api.Symbol("").Schema().Parse(symbol) != nil {
		return ""
	}
	return symbol
}

// option reads a contract's terms from its OCC symbol, or from the fields.
func (r *row) option(key instrumentKey) (portfolio.Option, bool) {
	if terms, isOCC := portfolio.ParseOption(strings.ToUpper(key.symbol)); isOCC && ticker(terms.Underlying) != "" {
		terms.Underlying = ticker(terms.Underlying)
		return terms, true
	}
	if key.right == "" {
		return portfolio.Option{}, false
	}
	expiry := strings.ReplaceAll(key.expiry, "'", "")
	if len(expiry) == len("YYMMDD") && strings.Trim(expiry, "0123456789") == "" {
		expiry = "20" + expiry
	}
	right := strings.ToUpper(key.right)
	terms := portfolio.Option{Underlying: ticker(key.underlying), Put: right == "P" || right == "PUT"}
	// Within a symbol or a description, terms are written in the American way whatever the rest of the file does.
	if r.cell(fieldExpiry).column < 0 {
		terms.Expiry = tabular.ParseDate(expiry, tabular.MonthFirst)
		terms.Strike, _ = tabular.ParseDecimal(key.strike, tabular.Point)
	} else {
		terms.Expiry, terms.Strike = r.stamp(fieldExpiry).Date, r.number(fieldStrike).Decimal
	}
	if terms.IsZero() || terms.Expiry.IsZero() || !terms.Strike.IsPositive() || !terms.Put && right != "C" && right != "CALL" {
		r.fail(fmt.Errorf("the terms of the option %s cannot be read", schema.Quote(cmp.Or(key.symbol, key.name))))
	}
	return terms, true
}
