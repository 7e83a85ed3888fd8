package api

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/pfin/pfin/ops/schema"
)

// None is the input or output of an operation that has none.
type None struct{}

// Money is an exact amount. In JSON it is a string with at least two decimals.
type Money struct{ decimal.Decimal }

// ParseMoney reads a plain decimal such as "1250.50".
func ParseMoney(text string) (Money, error) {
	if err := checkDecimal(text); err != nil {
		return Money{}, err
	}
	return Money{decimal.RequireFromString(text)}, nil
}

func (m Money) String() string {
	if m.Exponent() >= -2 || m.Equal(m.Round(2)) {
		return m.StringFixed(2)
	}
	return m.Decimal.String()
}

// Format prints the amount as String does, and not as the embedded decimal would.
func (m Money) Format(w fmt.State, _ rune) { fmt.Fprintf(w, fmt.FormatString(w, 's'), m.String()) }

// MarshalJSON writes the amount as a string.
func (m Money) MarshalJSON() ([]byte, error) { return []byte(`"` + m.String() + `"`), nil }

// Schema describes the amount.
func (Money) Schema() schema.Schema { return schema.Schema{Type: "string", Parse: checkDecimal} }

// Cents rounds an amount to whole cents.
func Cents(amount decimal.Decimal) Money { return Money{amount.Round(2)} }

// Shares is an exact number of shares. In JSON it is a string.
type Shares struct{ decimal.Decimal }

// ParseShares reads a plain decimal such as "12.5".
func ParseShares(text string) (Shares, error) {
	amount, err := ParseMoney(text)
	return Shares(amount), err
}

// Schema describes the number.
func (Shares) Schema() schema.Schema { return Money{}.Schema() }

// checkDecimal refuses exponents: 1e999999999 would take minutes to print.
func checkDecimal(text string) error {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if whole == "" || len(whole) > 15 || len(fraction) > 9 || strings.Trim(whole+fraction, "0123456789") != "" {
		return errors.New(`a plain decimal such as "1250.50", with at most 15 digits before the point and 9 after`)
	}
	return nil
}

// Symbol is a ticker such as SPY or BRK.B. It is read in any letter case.
type Symbol string

// isSymbol accepts up to 20 letters, digits and .=/- that start with a letter or a digit. An index has ^ before them.
func isSymbol(text string) bool {
	text = strings.TrimPrefix(text, "^")
	for i, c := range []byte(text) {
		alphanumeric := 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || strings.IndexByte(".=/-", c) < 0) {
			return false
		}
	}
	return text != "" && len(text) <= 20
}

// UnmarshalText reads the symbol in upper case.
func (s *Symbol) UnmarshalText(text []byte) error {
	*s = Symbol(strings.ToUpper(string(text)))
	return nil
}

// Schema describes the symbol.
func (Symbol) Schema() schema.Schema {
	return schema.Schema{Type: "string", Parse: func(text string) error {
		if !isSymbol(text) {
			return errors.New("a ticker such as SPY or BRK.B")
		}
		return nil
	}}
}

// Name names an owner or an account.
type Name string

// Schema describes the name.
func (Name) Schema() schema.Schema { return schema.Schema{Type: "string", Parse: CheckName} }

// CheckName says what a name must be, if text is not one.
func CheckName(text string) error {
	if text == "" || len(text) > 32 || text[0] == '-' || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return errors.New("a name of at most 32 lower-case letters, digits and hyphens")
	}
	return nil
}

// Label is one line of text that people will read.
type Label string

// Schema describes the label.
func (Label) Schema() schema.Schema { return schema.Schema{Type: "string", Parse: CheckLabel} }

// CheckLabel says what a label must be, if text is not one.
func CheckLabel(text string) error {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	if strings.TrimSpace(text) == "" || len([]rune(text)) > 60 || strings.ContainsFunc(text, unprintable) {
		return errors.New("one line of at most 60 printable characters")
	}
	return nil
}

// ByID names one thing.
type ByID struct {
	ID string `json:"id" min:"1" max:"64"`
}

// Join writes scopes or symbols as one string.
func Join[S ~string](values []S, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, separator)
}
