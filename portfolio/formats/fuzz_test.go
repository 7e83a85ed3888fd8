package formats_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/portfolio/formats"
	"github.com/pfin/pfin/quant/portfolio"
)

func FuzzRead(f *testing.F) {
	f.Add([]byte(otherBroker))
	fuzzFrom(f, `\.csv$`)
}

func FuzzOFX(f *testing.F)               { fuzzFrom(f, `\.[oq]fx$`) }
func FuzzFlexXML(f *testing.F)           { fuzzFrom(f, `\.xml$`) }
func FuzzJSON(f *testing.F)              { fuzzFrom(f, `\.json$`) }
func FuzzActivityStatement(f *testing.F) { fuzzFrom(f, `ibkr-activity`) }

// fuzzFrom starts from the sample files whose names match, so that each parser gets its own share of the time.
func fuzzFrom(f *testing.F, names string) {
	pattern := regexp.MustCompile(names)
	for _, path := range exports(f) {
		if pattern.MatchString(path) {
			f.Add(contentOf(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := formats.Read(file, usual)
		if unknown, ok := errors.AsType[*formats.UnknownLayoutError](err); ok && unknown.Draft != "" {
			if _, err := formats.ParseLayout([]byte(unknown.Draft)); err == nil || strings.Contains(err.Error(), "toml:") {
				t.Fatalf("%v from the draft\n%s", err, unknown.Draft)
			}
		}
		if err != nil {
			if ops.CodeOf(err) == ops.Internal {
				t.Fatal(err)
			}
			return
		}
		for i, e := range s.Entries {
			if err := e.Check(); err != nil || e.Date > usual.Today || s.Lines[i] < 1 {
				t.Fatalf("line %d: %+v: %v", s.Lines[i], e, err)
			}
		}
		formats.Reread(s.Skipped, usual)
		// The accounting may refuse the entries, and must not crash on them.
		_, _ = portfolio.Explain(t.Context(), portfolio.Query{Entries: s.Entries, EndsOnly: true})
	})
}

func FuzzLayout(f *testing.F) {
	f.Add(contentOf(f, "testdata/layouts/etoro.toml"))
	f.Add([]byte("amounts='signed'\nrules=[{type='trade',Units='(?P<count>.)',set.outside='y'}]\n[columns]\ndate='#1'\naction='Typ'\namount='T*'"))
	f.Fuzz(func(t *testing.T, text []byte) {
		layout, err := formats.ParseLayout(text)
		if err == nil {
			_, err = formats.Read([]byte(otherBroker), formats.Options{Layout: layout})
		}
		if err != nil && ops.CodeOf(err) == ops.Internal {
			t.Fatal(err)
		}
	})
}
