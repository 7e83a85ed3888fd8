package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

const (
	// rowsVariable is a pattern that selects rows, and fileVariable a file for the table.
	rowsVariable, fileVariable = "PFIN_BENCH_ROWS", "PFIN_BENCH_TIMINGS"

	largeScale = 10
	samples    = 5
)

// size is how much a row is given in the small world. The zero size means that only the stored data differs.
type size struct {
	count int
	unit  string
}

// input makes ready for one call, untimed, and returns its JSON. n is the row's size in that world.
type input func(w *world, n int) string

// row times one operation.
type row struct {
	op    ops.Declaration
	size  size
	input input
	// shows is in the result of a call that did its work, where the lack of an error does not prove that.
	shows string
}

// rows are in the order in which they run: a change comes after all that it would disturb.
var rows = slices.Concat(appRows, calculationRows, readRows, changeRows, researchRows, noticeRows, ownerRows, sourceRows, passkeyRows, lastRows)

func fixed(text string) input { return func(*world, int) string { return text } }

// timing is the median milliseconds in the small world and in the large one.
type timing [2]float64

// measure takes its samples from the worlds in turn, so that both meet the same machine.
// It reports a failure at once, and returns the zero timing for it.
func measure(worlds [2]*world, name string, once func(*world) float64) timing {
	var times [2][]float64
	for range samples {
		for i, w := range worlds {
			took, failure := w.try(once)
			if failure != "" {
				fmt.Printf("FAILED: %s at scale %d: %s\n", name, w.scale, failure)
				w.b.Fail()
				return timing{}
			}
			times[i] = append(times[i], took)
		}
	}
	return timing{median(times[0]), median(times[1])}
}

func BenchmarkTimings(b *testing.B) {
	selected, err := regexp.Compile(os.Getenv(rowsVariable))
	testenv.Must(b, err)
	worlds := [2]*world{newWorld(b, 1), newWorld(b, largeScale)}
	table := newTable(worlds)
	for _, page := range consolePages {
		if selected.MatchString(page.name()) {
			table.addPage(page, measure(worlds, page.name(), page.load))
		}
	}
	for _, r := range rows {
		if !selected.MatchString(r.op.Spec().Name) {
			continue
		}
		timings := map[string]timing{}
		for _, way := range ways {
			if way.name != "MCP" || offeredOverMCP(r.op.Spec()) {
				name := r.op.Spec().Name + " through " + way.name
				timings[way.name] = measure(worlds, name, func(w *world) float64 { return w.time(r, way) })
			}
		}
		table.addOperation(r, timings)
	}
	text := table.markdown(passwordHash(b))
	fmt.Print(text)
	if file := os.Getenv(fileVariable); file != "" && !b.Failed() {
		testenv.Must(b, os.WriteFile(file, []byte(text), 0o644))
	}
}

func TestEveryOperationIsTimedOnEachInterfaceOrSaysWhyNot(t *testing.T) {
	count := map[string]int{}
	for _, r := range rows {
		count[r.op.Spec().Name]++
	}
	for _, entry := range api.Catalog() {
		if count[entry.Name] != 1 {
			t.Errorf("%s has %d rows, and needs one", entry.Name, count[entry.Name])
		}
		if op, _ := api.Find(entry.Name); !offeredOverMCP(op) && whyNotOverMCP[entry.Pack] == "" {
			t.Errorf("%s is not timed over MCP, and no reason is given", entry.Name)
		}
	}
}

func TestEveryConsolePageIsTimed(t *testing.T) {
	script, err := os.ReadFile("../service/console/static/routes.js")
	testenv.Must(t, err)
	found := regexp.MustCompile(`\{ name: "([^"]+)",`).FindAllStringSubmatch(string(script), -1)
	if len(found) == 0 {
		t.Fatal("routes.js has no routes")
	}
	for _, route := range found {
		if !slices.ContainsFunc(consolePages, func(page consolePage) bool { return page.route == route[1] }) {
			t.Errorf("the page %s has no row", route[1])
		}
	}
}
