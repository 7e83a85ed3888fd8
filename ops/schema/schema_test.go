package schema_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops/schema"
	"github.com/pfin/pfin/quant/calendar"
)

type leg struct {
	Side   string  `json:"side" enum:"buy,sell"`
	Weight float64 `json:"weight,omitempty" min:"0" max:"1" doc:"A fraction: 0.20 is 20%."`
}

type input struct {
	Count int           `json:"count,omitempty"`
	Sure  bool          `json:"sure,omitempty"`
	Note  string        `json:"note,omitempty"`
	Day   calendar.Date `json:"day,omitzero"`
	Legs  []leg         `json:"legs,omitempty" max:"2"`
}

var inputSchema = schema.For(reflect.TypeFor[input]())

func TestProblemsNameTheFieldAndTheFix(t *testing.T) {
	for text, want := range map[string]schema.Problem{
		`{"Count": 1}`:                              {Field: "Count", Message: "the known ones are count, day, legs, note, sure"},
		`{"count": 1.5}`:                            {Field: "count", Message: "a whole number"},
		`{"count": "0x10"}`:                         {Field: "count", Message: "a number"},
		`{"count": "NaN"}`:                          {Field: "count", Message: "a number"},
		`{"count": 1e999}`:                          {Field: "count", Message: "a number"},
		`{"sure": "True"}`:                          {Field: "sure", Message: "true or false"},
		`{"sure": [1]}`:                             {Field: "sure", Message: "true or false"},
		`{"note": 5}`:                               {Field: "note", Message: "a string"},
		`{"note": "\u0000"}`:                        {Field: "note", Message: "NUL"},
		`{"day": "2026-02-30"}`:                     {Field: "day", Message: "a date such as"},
		`{"legs": [{}]}`:                            {Field: "legs[0].side", Message: "required"},
		`{"legs": [null]}`:                          {Field: "legs[0]", Message: "an object"},
		`{"legs": [1,2,3]}`:                         {Field: "legs", Message: "at most 2"},
		`{"legs": [{"side": "buy", "weight": 20}]}`: {Field: "legs[0].weight", Message: "0.20 is 20%"},
		`{"sure": 1, "count": []}`:                  {Field: "count", Message: "a number, not a list"},
		`{"count": true, "note": "a`:                {Message: "not valid JSON"},
		`{} {}`:                                     {Message: "one JSON object"},
		`{"note": "` + strings.Repeat("a", schema.MaxLength+1) + `"}`: {Field: "note", Message: "at most", TooLarge: true},
		strings.Repeat("[", schema.MaxDepth+1):                        {Message: "nested", TooLarge: true},
	} {
		got, ok := errors.AsType[*schema.Problem](inputSchema.Decode([]byte(text), &input{}, nil))
		if !ok || got.Field != want.Field || got.TooLarge != want.TooLarge || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%.50s: got %+v", text, got)
		}
	}
}

func TestValuesSurviveAsThemselvesOrAsStrings(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		want := input{
			Count: rapid.IntRange(-1<<52, 1<<52).Draw(t, "count"), Sure: rapid.Bool().Draw(t, "sure"),
			Note: rapid.StringMatching(`[\[{"\\é ]{0,80}`).Draw(t, "note"), Legs: []leg{{"buy", rapid.Float64Range(0, 1).Draw(t, "weight")}},
		}
		quoted := func(value any) string {
			text, _ := json.Marshal(value)
			return string(text)
		}
		for _, sent := range []any{want, map[string]any{
			"count": quoted(want.Count), "sure": quoted(want.Sure), "note": want.Note, "day": nil,
			"legs": []any{map[string]any{"side": "buy", "weight": quoted(want.Legs[0].Weight)}},
		}} {
			var got input
			if err := inputSchema.Decode([]byte(quoted(sent)), &got, nil); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v", got, err)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"count": "3", "day": "2026-01-02", "legs": [{"side": "buy", "weight": 0.5}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := inputSchema.Decode(text, &input{}, nil); err != nil && !errors.As(err, new(*schema.Problem)) {
			t.Errorf("not a problem that the caller can fix: %v", err)
		}
	})
}

func TestASeriesReadsTheSameHoweverItIsWritten(t *testing.T) {
	type series struct {
		Closes []float64 `json:"closes" min:"2" max:"3"`
	}
	seriesSchema := schema.For(reflect.TypeFor[series]())
	for _, list := range []string{`[1.5,-2e1]`, "[ 1.5 ,\n-20 ]", `["1.5", -20]`} {
		var got series
		err := seriesSchema.Decode([]byte(`{"closes": `+list+`}`), &got, nil)
		if err != nil || !reflect.DeepEqual(got.Closes, []float64{1.5, -20}) {
			t.Errorf("%s: got %v, %v", list, got.Closes, err)
		}
	}
	for list, want := range map[string]string{
		`[]`:         "closes has 0 items, and needs at least 2",
		`[1]`:        "closes has 1 items, and needs at least 2",
		`[1,2,3,4]`:  "closes has 4 items, and may have at most 3",
		`[1, "2,3"]`: "closes[1] must be a number",
		`[[1,2],3]`:  "closes[0] must be a number",
		`[1, null]`:  "closes[1] must be a number",
		`[1, 1e999]`: "closes[1] must be a number",
		`"[1,2]"`:    "closes must be a list",
		`[1, NaN]`:   "not valid JSON",
	} {
		err := seriesSchema.Decode([]byte(`{"closes": `+list+`}`), &series{}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", list, err)
		}
	}
}
