package tabular

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

var amounts = Table{IsHeader: func(h Header) bool { return h.Has("date", "netamount") }, Wanted: "Date and Net Amount"}

// read returns a file's rows as "time=amount", or its error.
func read(source io.Reader, options Options) string {
	r, err := Open(source, amounts, options)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for r.Next() {
		stamp, dateErr := r.Stamp(r.Header.Index("date"), r.Header.Index("time"))
		value, floatErr := r.Float(r.Header.Index("netamount"))
		exact, exactErr := r.Decimal(r.Header.Index("netamount"))
		for _, err := range []error{r.CheckWidth(), dateErr, floatErr, exactErr} {
			if err != nil {
				return err.Error()
			}
		}
		if exact.Valid && exact.Decimal.InexactFloat64() != value {
			return fmt.Sprint("Float and Decimal differ: ", value, exact)
		}
		moment := strings.TrimSuffix(time.Unix(stamp.Unix, 0).UTC().Format(time.DateTime), " 00:00:00")
		rows = append(rows, fmt.Sprintf("%s=%.12g", moment, value))
	}
	if r.Err() != nil {
		return r.Err().Error()
	}
	return strings.Join(rows, " ")
}

func TestSavedFilesReadLikeCleanOnes(t *testing.T) {
	const clean = "Date,Net Amount\n2024-02-01,1234\n2024-02-13,2.5\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, file := range []string{
		clean, utf16, "\ufeff" + clean,
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, ",", "|"), strings.ReplaceAll(clean, "\n", ",\n,,\n  \n"),
		"sep=;\nMy \"best; account\n\n NET_AMOUNT ; date \n1.234;01.02.2024\n2,5;13.02.2024",
		"Note\tDate\tNet Amount\n\t2/1/24\t$1,234\n\t2/13/24\t$2.50\n",
		"\"Date\", \"Net Amount\"\n\"Feb 1, 2024\", \"1.234K\"\n\"13 February 2024\", \"0.25e1\"\n",
	} {
		if got := read(iotest.OneByteReader(strings.NewReader(file)), Options{}); got != "2024-02-01=1234 2024-02-13=2.5" {
			t.Errorf("%q: %s", file, got)
		}
	}
}

func TestCells(t *testing.T) {
	for row, want := range map[string]string{
		"20240131;(1,234.50)":                    "2024-01-31=-1234.5",
		"2024/1/31;-$0.125":                      "2024-01-31=-0.125",
		"31-Jan-99;1\u00a0234,5 €":               "1999-01-31=1234.5",
		"Wed, Sept 4th, 2024;36.16K":             "2024-09-04=36160",
		"45322;12,34,567":                        "2024-01-31=1234567",
		"02/02/2024;1'234.5":                     "2024-02-02=1234.5",
		"1672639200;N/A":                         "2023-01-02 06:00:00=NaN",
		"1672639200000;1.234E+03":                "2023-01-02 06:00:00=1234",
		"2024-01-31T09:30:00.5-05:00;.5":         "2024-01-31 14:30:00=0.5",
		"1/31/2024 12:05 AM;1.0504499999999999":  "2024-01-31 00:05:00=1.05045",
		"31.01.2024 4:00:01 pm GMT+0100;1.234,0": "2024-01-31 15:00:01=1234",
	} {
		if got := read(strings.NewReader("Date;Net Amount\n"+row), Options{}); got != want {
			t.Errorf("%q: %s, want %s", row, got, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for rows, want := range map[string]string{
		"01/02/2024;1\n02/03/2024;1":     `line 3, column 1: "01/02/2024" could be 2024-02-01 or 2024-01-02. Say which with --date-order`,
		"2024-01-02;5\n2024-01-03;1.234": `line 4, column 2: "1.234" could be 1.234 or 1234. Say which with --decimal`,
		"13/01/2024;1\n01/14/2024;1":     `line 4, column 1: "01/14/2024" is not a date in the order dmy`,
		"2024-01-02;1.5\n2024-01-03;1,5": `"1,5" is not a number with a decimal point`,
		"2023-02-29;1":                   "is not a date",
		"24-01-02;1":                     "is not a date",
		"2024-01-02 25:00;1":             "is not a date",
		"2024-01-02;about 5":             "is not a number",
		"2024-01-02;Inf":                 "is not a number",
		"2024-01-02;1e999999999":         "is not a number",
		"2024-01-02;1,2,3":               "is not a number",
		"2024-01-02;1;2":                 "line 3 has 3 cells, and the header has 2",
		"2024-01-02":                     "line 3 has 1 cells",
		"2024-01-02;\"1\n2024-01-03;2":   "line 3 has a stray or unclosed quote",
	} {
		if got := read(strings.NewReader("Title\r\nDate;Net Amount\r\n"+rows), Options{}); !strings.Contains(got, want) {
			t.Errorf("%q: %s, want %s", rows, got, want)
		}
	}
	for file, want := range map[string]string{"\ufeff": "is empty", "a,b\n1,2": `no header with Date and Net Amount; the file starts with "a,b"`} {
		if got := read(strings.NewReader(file), Options{}); !strings.Contains(got, want) {
			t.Errorf("%q: %s, want %s", file, got, want)
		}
	}
}

func TestOptionsSettleAmbiguity(t *testing.T) {
	for options, want := range map[Options]string{
		{DayFirst, Comma}:   "2024-02-01 09:30:00=1234",
		{MonthFirst, Point}: "2024-01-02 09:30:00=1.234",
		{"ymd", Point}:      `the date order is dmy or mdy, not "ymd"`,
		{DayFirst, "dot"}:   `the decimal mark is comma or point, not "dot"`,
	} {
		if got := read(strings.NewReader("Date;Time;Net Amount\n01/02/2024;093000;1.234"), options); got != want {
			t.Errorf("%v: %s, want %s", options, got, want)
		}
	}
}

func TestShortCutAgreesWithTheFullReading(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	pieces := []string{"0", "7", "12", "345", "098", "99999999", ",", ".", ",", ".", "$", "K", "B", " ", "\u202f", "\u00a0", "'", "€", "−", "USD", "\xe2"}
	for range 1_000_000 {
		cell := ""
		for range random.IntN(8) {
			cell += pieces[random.IntN(len(pieces))]
		}
		for _, mark := range []DecimalMark{Point, Comma} {
			if quick, ok := quickFloat(cell, mark); ok {
				taken++
				if full, err := strconv.ParseFloat(respell(cell, mark), 64); err != nil || full != quick {
					t.Fatalf("%q with a decimal %s: %v and %v, %v", cell, mark, quick, full, err)
				}
			}
		}
	}
	if taken == 0 {
		t.Error("the short cut was never taken")
	}
}

type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestLimitsStopEndlessInput(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{"", "xxxxxxxx", "longer than 1 MiB"},
		{"", "title\n", "found no header"},
		{"Date,Net Amount\n\"", "open quote\n", "longer than 1 MiB"},
		{"Date,Net Amount\n", "01/02/2024,1\n", "--date-order"},
	} {
		if got := read(io.MultiReader(strings.NewReader(c.start), endless(c.repeated)), Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "huge.csv"))
	testenv.Must(t, err)
	defer file.Close()
	testenv.Must(t, file.Truncate(MaxBytes+1))
	if _, err := Open(file, amounts, Options{}); ops.CodeOf(err) != ops.InputTooLarge || !strings.Contains(err.Error(), "1 GiB") {
		t.Error(err)
	}
}
