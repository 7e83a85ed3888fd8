package portfolio

import (
	"reflect"

	"github.com/pfin/pfin/quant/portfolio"
)

// complete gives an entry whatever another export of it adds, and reports whether that was anything.
func complete(e *portfolio.Entry, other portfolio.Entry) (gained bool) {
	if other.Date > e.Date { // an export that lacks the day of a correction's posting gives the earliest possible
		e.Date, gained = other.Date, true
	}
	if !hasTicker(e) && hasTicker(&other) {
		e.Symbol, gained = other.Symbol, true
	}
	if e.Instrument != nil && other.Instrument != nil {
		instrument := *e.Instrument // other entries share it
		if fillIn(&instrument, other.Instrument) {
			e.Instrument, gained = &instrument, true
		}
	}
	if e.Listing != other.Listing && !e.Price.IsZero() { // a price and its currency go together
		other.Listing, other.Rate = e.Listing, e.Rate
	}
	if !e.Fee.IsZero() || !e.Tax.IsZero() { // exports divide the same charges differently
		other.Fee, other.Tax = e.Fee, e.Tax
	}
	if e.Effect == portfolio.Nets && other.Effect != "" && other.Effect != portfolio.Nets {
		e.Effect = ""
	}
	return fillIn(e, &other) || gained
}

// fillIn sets each empty field of a struct from another, and reports whether it set any.
func fillIn[T any](target, source *T) (filled bool) {
	to, from := reflect.ValueOf(target).Elem(), reflect.ValueOf(source).Elem()
	for i := range to.NumField() {
		if !isEmpty(from.Field(i)) && isEmpty(to.Field(i)) {
			to.Field(i).Set(from.Field(i))
			filled = true
		}
	}
	return filled
}

// isEmpty also knows a decimal zero, which need not be Go's zero value.
func isEmpty(field reflect.Value) bool {
	if field.IsZero() {
		return true
	}
	number, isNumber := reflect.TypeAssert[interface{ IsZero() bool }](field.Addr())
	return isNumber && number.IsZero()
}
