package tabular

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
)

// DecimalMark is what separates a number's whole part from its fraction.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// maxNumberBytes, with an exponent of two digits, keeps every number finite and cheap.
const maxNumberBytes = 64

// Float reads a cell as a number. A missing value is NaN.
func (r *Reader) Float(column int) (float64, error) {
	if value, ok := quickFloat(r.Text(column), r.options.Decimal); ok {
		return value, nil
	}
	number, err := r.number(column)
	if number == "" {
		return math.NaN(), err
	}
	return strconv.ParseFloat(number, 64)
}

// Decimal reads a cell as an exact number. A missing value is not Valid.
func (r *Reader) Decimal(column int) (decimal.NullDecimal, error) {
	number, err := r.number(column)
	if number == "" {
		return decimal.NullDecimal{}, err
	}
	value, err := decimal.NewFromString(number)
	return decimal.NewNullDecimal(value), err
}

// number returns a cell as Go spells numbers, or "" if it is missing.
func (r *Reader) number(column int) (string, error) {
	cell := r.Text(column)
	if isMissing(cell) {
		return "", nil
	}
	if r.options.Decimal == "" {
		point, comma := respell(cell, Point), respell(cell, Comma)
		if point == comma && point != "" {
			return point, nil
		}
		if point == comma {
			return "", r.Invalid(column, "is not a number").WithHint("Correct it, or leave the cell empty")
		}
		if !r.settleDecimal(cell) && !r.lookAhead(r.settleDecimal) {
			return "", r.Invalid(column, "could be %s or %s", point, comma).WithHint("Say which with --decimal point or --decimal comma")
		}
	}
	if number := respell(cell, r.options.Decimal); number != "" {
		return number, nil
	}
	return "", r.Invalid(column, "is not a number with a decimal %s", r.options.Decimal).WithHint("Correct it, or leave the cell empty")
}

func (r *Reader) settleDecimal(cell string) bool {
	point, comma := respell(cell, Point) != "", respell(cell, Comma) != ""
	if point && !comma {
		r.options.Decimal = Point
	} else if comma && !point {
		r.options.Decimal = Comma
	}
	return point != comma
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "--", "–", "—", "null", "none", "nan", "na", "n/a", "#n/a":
		return true
	default:
		return false
	}
}

func (m DecimalMark) signs() (fraction byte, thousands string) {
	if m == Comma {
		return ',', ".'’ \u00a0\u202f"
	}
	return '.', ",'’ \u00a0\u202f"
}

// quickFloat reads the bare digits that most cells are, without allocating.
func quickFloat(cell string, mark DecimalMark) (value float64, ok bool) {
	fraction, _ := mark.signs()
	var digits uint64
	markAt := -1
	for i := range len(cell) {
		if digit := cell[i] - '0'; digit <= 9 {
			digits = digits*10 + uint64(digit)
		} else if cell[i] == fraction && markAt < 0 && mark != "" && len(cell) > 1 {
			markAt = i
		} else {
			return 0, false
		}
	}
	switch {
	case cell == "" || len(cell) > maxNumberBytes:
		return 0, false
	case len(cell) > 15: // more digits than a float64 holds exactly
		value, err := strconv.ParseFloat(cell, 64)
		return value, err == nil
	case markAt < 0:
		return float64(digits), true
	default:
		return float64(digits) / math.Pow10(len(cell)-1-markAt), true
	}
}

// respell turns a cell such as "($1,234.5K)" into "-1234.5e3". It returns "" if
// the cell is no number with that mark.
func respell(cell string, mark DecimalMark) string {
	if len(cell) > maxNumberBytes {
		return ""
	}
	sign, body := cutSign(trimCurrency(cell))
	body, exponent := cutExponent(trimCurrency(body))
	fractionSign, thousands := mark.signs()
	whole, fraction, _ := strings.Cut(body, string(fractionSign))
	if !allDigits(whole) {
		if whole = ungroup(whole, thousands); whole == "" || strings.ContainsAny(cell, "eE") {
			return ""
		}
	}
	if !allDigits(fraction) || whole == "" && fraction == "" {
		return ""
	}
	if fraction == "" {
		return sign + whole + exponent
	}
	return sign + whole + "." + fraction + exponent
}

func trimCurrency(text string) string {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "USD"), "US$"), "USD")
	return strings.TrimFunc(text, func(r rune) bool {
		return (r < '0' || r > '9') && (unicode.IsSpace(r) || unicode.Is(unicode.Sc, r))
	})
}

func cutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return "-", text[1 : len(text)-1]
	}
	for _, minus := range [...]string{"-", "−"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			return "-", rest
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

func cutExponent(text string) (rest, exponent string) {
	at := strings.IndexAny(text, "eEkKMB")
	if at < 0 {
		return text, ""
	}
	rest, suffix := strings.TrimSpace(text[:at]), text[at:]
	switch suffix {
	case "k", "K":
		return rest, "e3"
	case "M":
		return rest, "e6"
	case "B":
		return rest, "e9"
	}
	if power, err := strconv.Atoi(suffix[1:]); err == nil && suffix[0]|0x20 == 'e' && -100 < power && power < 100 {
		return rest, "e" + strconv.Itoa(power)
	}
	return text, ""
}

// ungroup drops the separators from 1,234,567 or the Indian 12,34,567, and returns "" for anything else.
func ungroup(whole, separators string) string {
	at := strings.IndexAny(whole, separators)
	if at < 1 || at > 3 || whole[0] == '0' {
		return ""
	}
	groups := strings.Split(whole, string([]rune(whole[at:])[0]))
	for i, group := range groups {
		fits := i == 0 || len(group) == 3 || len(group) == 2 && i < len(groups)-1
		if !fits || !allDigits(group) {
			return ""
		}
	}
	return strings.Join(groups, "")
}

func allDigits(text string) bool { return leadingDigits(text) == len(text) }

func leadingDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}
