package formats_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/pfin/pfin/internal/testenv"
)

func TestAnActivityStatementIsReadHoweverItWasSaved(t *testing.T) {
	original := string(contentOf(t, "testdata/exports/ibkr-activity.csv"))
	reader := csv.NewReader(strings.NewReader(original))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	testenv.Must(t, err)
	quoted := func(separator string) (file string) {
		for _, cells := range rows {
			file += `"` + strings.Join(cells, `"`+separator+`"`) + "\"\n"
		}
		return file
	}
	want := describeAll(mustRead(t, original, usual))
	for name, file := range map[string]string{
		"quotes":        quoted(","),
		"semicolons":    quoted(";"),
		"tabs":          quoted("\t"),
		"old line ends": strings.ReplaceAll(original, "\n", "\r"),
		"capitals":      strings.Replace(original, "Statement,Header,Field Name,Field Value", "STATEMENT,HEADER,FIELD NAME, FIELD VALUE", 1),
		"a month":       strings.Replace(original, "2025-04-03,USD Credit", "3 Apr 2025,USD Credit", 1),
		"a bare quote":  original + "Notes,Data,The \"small\" print\n",
	} {
		if got := describeAll(mustRead(t, file, usual)); got != want {
			t.Errorf("%s gave\n%s", name, got)
		}
	}
}

func TestAnAmountWithAThousandsPointIsNotTakenForAFraction(t *testing.T) {
	s := mustRead(t, "date,type,symbol,quantity,price,amount\n2025-03-03,buy,A,20,98.5,1.970\n2025-03-03,buy,A,2,0.985,1.970\n", usual)
	if len(s.Entries) != 1 || len(s.Skipped) != 1 || s.Skipped[0].Line != 2 {
		t.Error(describeAll(s))
	}
}

func TestAnAccountsNameKeepsItsAccentedLetters(t *testing.T) {
	s := mustRead(t, "date,type,amount,account\n2025-03-03,deposit,1,\u00c9pargne\n2025-03-04,deposit,1,E\u0301pargne\n", usual)
	if len(s.Accounts) != 1 || s.Accounts[0].ID != "Epargne" {
		t.Error(s.Accounts)
	}
}
