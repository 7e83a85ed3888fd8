package indicators

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

var na = math.NaN()

func waves(n int) Bars {
	wave := func(f func(i float64) float64) []float64 {
		return column(n, func(i int) float64 { return f(float64(i)) })
	}
	price := func(i float64) float64 { return 100 + 10*math.Sin(i/17) + 3*math.Sin(i*1.3) + i/50 }
	return Bars{
		Close:  wave(price),
		High:   wave(func(i float64) float64 { return price(i) + 1 + math.Sin(i*0.7)*math.Sin(i*0.7) }),
		Low:    wave(func(i float64) float64 { return price(i) - 1 - math.Cos(i*0.4)*math.Cos(i*0.4) }),
		Volume: wave(func(i float64) float64 { return 1000 + 500*math.Sin(i*2.1) }),
		Other:  wave(func(i float64) float64 { return 100 + 5*math.Sin(i/5) }),
	}
}

func same(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(a, b float64) bool {
		return math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance*(1+math.Abs(b))
	})
}

func calculate(t *testing.T, name string, bars Bars, params ...float64) [][]float64 {
	t.Helper()
	indicator, found := Find(name)
	if !found {
		t.Fatalf("there is no %s", name)
	}
	lines, err := indicator.Calculate(bars, nil, params)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestSettledValuesMatchTALib(t *testing.T) {
	var table struct {
		Bars  []int
		Cases []struct {
			Name   string
			Params []float64
			Lines  [][]float64
		}
	}
	text, err := os.ReadFile("testdata/talib.json")
	if err != nil || json.Unmarshal(text, &table) != nil || len(table.Cases) == 0 {
		t.Fatal("no table: ", err)
	}
	for _, c := range table.Cases {
		for i, line := range calculate(t, c.Name, waves(800), c.Params...) {
			if got := column(len(table.Bars), func(k int) float64 { return line[table.Bars[k]] }); !same(got, c.Lines[i], 1e-9) {
				t.Errorf("%s line %d is %v, want %v", c.Name, i, got, c.Lines[i])
			}
		}
	}
}

func TestSmallWorkedExamples(t *testing.T) {
	bars := Bars{
		High: []float64{11, 13, 12, 17, 12}, Low: []float64{9, 10, 10, 13, 8}, Close: []float64{10, 12, 11, 16, 8},
		Volume: []float64{1, 3, 2, 4, 0}, Other: []float64{11, 12, 0, 0, 9},
	} // the true ranges are 2, 3, 2, 6 and 8
	for _, c := range []struct {
		name   string
		params []float64
		want   [][]float64
	}{
		{"cmo", []float64{2}, [][]float64{{na, na, 100.0 / 3, 400.0 / 6, -300.0 / 13}}},
		{"tsi", []float64{1, 2}, [][]float64{{na, na, 1.0 / 3, 21.0 / 23, -75.0 / 119}}},
		{"ao", []float64{1, 2}, [][]float64{{na, 0.75, -0.25, 2, -2.5}}},
		{"cog", []float64{2}, [][]float64{{na, -32.0 / 22, -35.0 / 23, -38.0 / 27, -40.0 / 24}}},
		{"vortex", []float64{1}, [][]float64{{na, 4.0 / 3, 1, 7.0 / 6, 1.0 / 8}, {na, 1.0 / 3, 1.5, 1.0 / 6, 9.0 / 8}}},
		{"supertrend", []float64{0.5, 1}, [][]float64{{11, 10, 10, 12, 14}, {1, -1, -1, -1, 1}}},
		{"ichimoku", []float64{1, 2, 3, 1}, [][]float64{{10, 11.5, 11, 15, 10}, {na, 11, 11.5, 13.5, 12.5}, {na, na, 11.25, 11.25, 14.25}, {na, na, na, 11, 13.5}}},
		{"kc", []float64{1, 2}, [][]float64{{na, 18, 15, 28, 24}, {10, 12, 11, 16, 8}, {na, 6, 7, 4, -8}}},
		{"percent_b", []float64{2, 2}, [][]float64{{na, 0.75, 0.25, 0.75, 0.25}}},
		{"chop", []float64{2}, [][]float64{{na, 100 * math.Log2(5.0/4), 100 * math.Log2(5.0/3), 100 * math.Log2(8.0/7), 100 * math.Log2(14.0/9)}}},
		{"vwap", nil, [][]float64{{10, 45.0 / 4, 67.0 / 6, 385.0 / 30, 385.0 / 30}}},
		{"obv", nil, [][]float64{{na, 3, 1, 5, 5}}},
		{"lowestbars", []float64{2}, [][]float64{{na, -1, -1, -1, 0}}},
		{"pvt", nil, [][]float64{{na, 0.6, 0.6 - 1.0/6, 0.6 - 1.0/6 + 20.0/11, 0.6 - 1.0/6 + 20.0/11}}},
		{"cmf", []float64{2}, [][]float64{{na, 0.25, 0.2, 1.0 / 3, 0.5}}},
		{"efi", []float64{1}, [][]float64{{na, 6, -2, 20, 0}}},
		{"zscore", []float64{2}, [][]float64{{na, 1, -1, 1, -1}}},
		{"median", []float64{4}, [][]float64{{na, na, na, 11.5, 11.5}}},
		{"percentrank", []float64{2}, [][]float64{{na, na, 50, 100, 0}}},
		{"cum", nil, [][]float64{{10, 22, 33, 49, 57}}},
		{"crossover", nil, [][]float64{{0, 0, 1, 0, 0}}},
		{"crossunder", nil, [][]float64{{0, 0, 0, 0, 1}}},
		{"cross", nil, [][]float64{{0, 0, 1, 0, 1}}},
		{"rising", []float64{1}, [][]float64{{0, 1, 0, 1, 0}}},
		{"falling", []float64{1}, [][]float64{{0, 0, 1, 0, 1}}},
		{"valuewhen", []float64{1}, [][]float64{{na, 10, 10, 10, 12}}},
		{"pivothigh", []float64{1, 1}, [][]float64{{na, na, 13, na, 17}}},
		{"pivotlow", []float64{0, 1}, [][]float64{{na, 9, na, 10, na}}},
	} {
		got := calculate(t, c.name, bars, c.params...)
		if !slices.EqualFunc(got, c.want, func(a, b []float64) bool { return same(a, b, 1e-12) }) {
			t.Errorf("%s is %v, want %v", c.name, got, c.want)
		}
	}
	if got := BarsSince([]float64{0, 1, na, 0, 2}); !same(got, []float64{na, 0, 1, 2, 0}, 0) {
		t.Errorf("BarsSince is %v", got)
	}
}

func TestWindowsPassOverGaps(t *testing.T) {
	if got := SMA([]float64{na, 1, 3, na, 5, 7}, 2); !same(got, []float64{na, na, 2, na, 4, 6}, 0) {
		t.Errorf("got %v", got)
	}
}

func TestAFlatWindowIsExactAfterLargeValues(t *testing.T) {
	x := append([]float64{1e15, -3e14, 7}, slices.Repeat([]float64{0.1}, 20)...)
	for last := 9; last < len(x); last++ {
		if mean, deviation := SMA(x, 7)[last], StdDev(x, 7)[last]; mean != 0.1 || deviation != 0 {
			t.Errorf("on bar %d the mean is %v and the deviation %v", last, mean, deviation)
		}
	}
}

func TestEveryNameFindsItsOwnIndicator(t *testing.T) {
	for _, family := range Families {
		for _, want := range family.Indicators {
			for _, name := range slices.DeleteFunc([]string{want.Name, want.Alias}, func(name string) bool { return name == "" }) {
				if got, _ := Find(name); got.Summary != want.Summary {
					t.Errorf("%s finds %s", name, got.Name)
				}
			}
		}
	}
}
