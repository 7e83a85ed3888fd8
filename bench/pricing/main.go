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
	"slices"
	"time"

	"github.com/pfin/pfin/quant/options"
)

const (
	count  = 200_000
	rounds = 7
	target = 2.0
)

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
		rows = append(rows, q.Type.Sign(), q.Spot, q.Strike, q.Years, q.Rate, q.Yield, q.Price, q.Vol)
	}
	if err := errors.Join(binary.Write(file, binary.LittleEndian, rows), file.Close()); err != nil {
		return err
	}

	// They take turns and keep their best, so that a busy machine is fair to all.
	var batch, loop, peer pass
	for range rounds {
		batch.keepBest(solve(quotes, options.ImplyVols))
		loop.keepBest(solve(quotes, oneAtATime))
		theirs, err := solveInPython(file.Name())
		if err != nil {
			return err
		}
		peer.keepBest(theirs)
	}
	peer.print("scipy Newton, vectorised", peer)
	loop.print("ImpliedVol, in a loop", peer)
	batch.print("ImplyVols", peer)
	fmt.Printf("implied volatility: %.2f times scipy (target %.0f)\n", peer.Seconds/batch.Seconds, target)
	return nil
}

// makeQuotes keeps to ordinary options, on which plain Newton converges.
func makeQuotes() []options.Quote {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	quotes := make([]options.Quote, count)
	for i := range quotes {
		o := options.Option{
			Type: []options.Type{options.Call, options.Put}[random.IntN(2)], Spot: 100, Strike: between(80, 120),
			Years: between(0.25, 2), Rate: between(0, 0.06), Yield: between(0, 0.03), Vol: between(0.15, 0.6),
		}
		quotes[i] = options.Quote{Option: o, Price: o.Price()}
	}
	return quotes
}

func solve(quotes []options.Quote, imply func([]options.Quote)) pass {
	unsolved := slices.Clone(quotes)
	for i := range unsolved {
		unsolved[i].Vol = 0
	}
	began := time.Now()
	imply(unsolved)
	p := pass{Seconds: time.Since(began).Seconds()}
	for i, q := range quotes {
		p.Worst = max(p.Worst, math.Abs(unsolved[i].Vol-q.Vol))
	}
	return p
}

func oneAtATime(quotes []options.Quote) {
	for i, q := range quotes {
		quotes[i].Vol, _ = q.ImpliedVol(q.Price) // a failure shows in the worst error
	}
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

func (p *pass) keepBest(next pass) {
	if p.Seconds == 0 || next.Seconds < p.Seconds {
		*p = next
	}
}

func (p pass) print(name string, peer pass) {
	fmt.Printf("%-25s %5.2f million a second, ratio %.2f, worst error %.0e\n", name, count/p.Seconds/1e6, peer.Seconds/p.Seconds, p.Worst)
}
