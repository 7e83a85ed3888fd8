// Command pricing times implied volatility beside scipy's vectorised Newton, on
// the same options and one core each. Run it from the repository's root.
// PFIN_BENCH_PYTHON names a Python that has numpy and scipy.
package main

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"time"

	"github.com/pfin/pfin/quant/options"
)

const (
	count  = 200_000
	rounds = 7
	target = 2.0
)

type quote struct {
	options.Option
	price float64
}

// pass is the time for solving every quote, and the worst error in a volatility.
type pass struct{ Seconds, Worst float64 }

func main() {
	if err := compare(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	quotes := makeQuotes()
	file, err := os.CreateTemp("", "pfin-quotes")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	var rows []float64
	for _, q := range quotes {
		rows = append(rows, q.Type.Sign(), q.Spot, q.Strike, q.Years, q.Rate, q.Yield, q.price, q.Vol)
	}
	if err := errors.Join(binary.Write(file, binary.LittleEndian, rows), file.Close()); err != nil {
		return err
	}

	// The two take turns and keep their best, so that a busy machine is fair to both.
	ours, theirs := pass{Seconds: math.Inf(1)}, pass{Seconds: math.Inf(1)}
	for range rounds {
		if err := errors.Join(ours.keepBest(solve(quotes)), theirs.keepBest(solveInPython(file.Name()))); err != nil {
			return err
		}
	}
	ours.print("pfin")
	theirs.print("scipy Newton")
	fmt.Printf("implied volatility: %.2f times scipy (target %.0f)\n", theirs.Seconds/ours.Seconds, target)
	return nil
}

// makeQuotes keeps to ordinary options, on which plain Newton converges.
func makeQuotes() []quote {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	quotes := make([]quote, count)
	for i := range quotes {
		o := options.Option{
			Type: []options.Type{options.Call, options.Put}[random.IntN(2)], Spot: 100, Strike: between(80, 120),
			Years: between(0.25, 2), Rate: between(0, 0.06), Yield: between(0, 0.03), Vol: between(0.15, 0.6),
		}
		quotes[i] = quote{o, o.Price()}
	}
	return quotes
}

func solve(quotes []quote) (p pass, err error) {
	began := time.Now()
	for _, q := range quotes {
		vol, err := q.ImpliedVol(q.price)
		if err != nil {
			return p, err
		}
		p.Worst = max(p.Worst, math.Abs(vol-q.Vol))
	}
	p.Seconds = time.Since(began).Seconds()
	return p, nil
}

func solveInPython(path string) (p pass, err error) {
	python := exec.Command(cmp.Or(os.Getenv("PFIN_BENCH_PYTHON"), "python3"), "bench/peers/implied_vol.py", path)
	python.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	python.Stderr = os.Stderr
	output, err := python.Output()
	if err != nil {
		return p, fmt.Errorf("set PFIN_BENCH_PYTHON to a Python with numpy and scipy: %w", err)
	}
	err = json.Unmarshal(output, &p)
	return p, err
}

func (p *pass) keepBest(next pass, err error) error {
	if err == nil && next.Seconds < p.Seconds {
		*p = next
	}
	return err
}

func (p pass) print(name string) {
	fmt.Printf("%-13s %5.2f million a second, worst error %.0e\n", name, count/p.Seconds/1e6, p.Worst)
}
