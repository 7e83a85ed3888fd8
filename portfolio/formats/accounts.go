package formats

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/portfolio"
)

const maxAccounts = 200

// accountList holds a file's accounts, in order of appearance.
type accountList struct {
	all []Account
	// places finds an account by what a row says of it.
	places map[[2]string]int
}

var (
	// hiddenNumber matches "...123", "XXXX-1234", "U***1234" and "####1234".
	hiddenNumber = regexp.MustCompile(`(?:\.\.\.|…|[*#]|[Xx]{3})-?(\d+)$`)
	// wholeNumber matches five digits or more, in one word or in groups.
	wholeNumber  = regexp.MustCompile(`[\w.-]*\d(?:(?:[A-Za-z_.-]*|[ /])\d){4,}[\w.-]*`)
	notInAccount = regexp.MustCompile(`[^A-Za-z\d]+`)
	ownAccountID = regexp.MustCompile(`^[A-Za-z\d]{1,4}-\d{1,2}$`)
)

// newAccount takes a number, a name, or a name and a number from what a row writes.
func newAccount(written, name string) Account {
	const longestID, longestName = 32, 40
	written = norm.NFC.String(written)
	a := Account{Number: written, Partial: true}
	rest := ""
	if end := hiddenNumber.FindStringSubmatchIndex(written); end != nil {
		a.Number = written[end[2]:]
		a.ID = lastFour(a.Number)
		rest = written[:max(0, strings.LastIndexByte(written[:end[0]+1], ' '))]
	} else if number := wholeNumber.FindString(written); number != "" && !ownAccountID.MatchString(written) {
		a.Number, a.Partial = notInAccount.ReplaceAllString(number, ""), false
		a.ID, rest = lastFour(a.Number), strings.Replace(written, number, "", 1)
	} else {
		a.ID = strings.Trim(shorten(notInAccount.ReplaceAllString(withoutAccents(written), "-"), longestID), "-")
		if !strings.ContainsAny(written, "0123456789") || strings.Contains(written, " ") {
			rest = written
		}
	}
	if number := wholeNumber.FindString(a.ID); number != "" && !ownAccountID.MatchString(a.ID) {
		a.ID = lastFour(notInAccount.ReplaceAllString(number, "")) // its digits were scattered
	}
	name = wholeNumber.ReplaceAllString(strings.ReplaceAll(printable(cmp.Or(name, rest)), "_", " "), "")
	a.Name = shorten(strings.Trim(strings.ReplaceAll(name, "()", ""), " -:"), longestName)
	a.Tax = taxTreatmentOf(a.Name)
	return a
}

var accents = regexp.MustCompile(`\p{Mn}`)

func withoutAccents(text string) string { return accents.ReplaceAllString(norm.NFD.String(text), "") }

var treatmentsByName = []struct {
	pattern   *regexp.Regexp
	treatment portfolio.TaxTreatment
}{
	{regexp.MustCompile(`(?i)\b(roth|hsa|health savings|529|isa|tfsa)\b`), portfolio.Exempt},
	{regexp.MustCompile(`(?i)\b(ira|401 ?\(?k|403 ?\(?b|457|rollover|contributory|individual retirement|rrsp|sipp)\b`), portfolio.Deferred},
	{regexp.MustCompile(`(?i)^(individual|joint)( tenants?| wros| brokerage)?( ?-? ?tod)?$|^taxable\b`), portfolio.Taxable},
}

// taxTreatmentOf returns the treatment that an account's name states, if any.
func taxTreatmentOf(name string) string {
	for _, known := range treatmentsByName {
		if known.pattern.MatchString(name) {
			return string(known.treatment)
		}
	}
	return ""
}

// of returns the row's account, which is the zero one if neither the row nor a title names any.
func (l *accountList) of(r *row) Account {
	key := [2]string{r.text(fieldAccount), r.text(fieldAccountName)}
	if r.isYes(fieldSigned) {
		key = [2]string{r.exactText(fieldAccount), r.exactText(fieldAccountName)}
	}
	if key[0] == "" {
		key = [2]string{r.titled[fieldAccount], cmp.Or(key[1], r.titled[fieldAccountName])}
	}
	tax, lots := strings.ToLower(r.text(fieldAccountTax)), strings.ToLower(r.text(fieldAccountLots))
	if key[0] == "" && tax == "" && lots == "" {
		return Account{}
	}
	place, known := l.places[key]
	if !known && len(l.places) >= maxAccounts {
		r.fail(errors.New("the file names too many accounts"))
		return Account{}
	}
	if !known {
		place = l.add(newAccount(key[0], key[1]))
		l.places[key] = place
	}
	switch {
	case !slices.Contains([]portfolio.TaxTreatment{"", portfolio.Taxable, portfolio.Deferred, portfolio.Exempt}, portfolio.TaxTreatment(tax)):
		r.fail(fmt.Errorf("the account's tax is taxable, deferred or exempt, not %s", schema.Quote(tax)))
	case !slices.Contains([]portfolio.LotMethod{"", portfolio.FIFO, portfolio.LIFO, portfolio.HIFO, portfolio.Average}, portfolio.LotMethod(lots)):
		r.fail(fmt.Errorf("the account's lots are fifo, lifo, hifo or average, not %s", schema.Quote(lots)))
	default:
		l.all[place].Tax, l.all[place].Lots = cmp.Or(tax, l.all[place].Tax), cmp.Or(lots, l.all[place].Lots)
	}
	return l.all[place]
}

// add returns the place of an account, which is an earlier one's if that has the same number.
func (l *accountList) add(a Account) int {
	if same := slices.IndexFunc(l.all, func(b Account) bool { return b.Number == a.Number }); same >= 0 {
		return same
	}
	if a.ID == "" && a.Number != "" {
		a.ID = "account" // its name has no Latin letters
	}
	digits := a.ID
	for n := 2; slices.ContainsFunc(l.all, func(b Account) bool { return b.ID == a.ID }); n++ {
		a.ID = digits + "-" + strconv.Itoa(n)
	}
	l.all = append(l.all, a)
	return len(l.all) - 1
}

// hideIn cuts the account's whole number to its last digits. Some brokers build their ids from it.
func (a Account) hideIn(text string) string {
	if a.Partial || a.Number == "" {
		return text
	}
	return strings.ReplaceAll(text, a.Number, "..."+a.ID)
}
