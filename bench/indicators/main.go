// Command indicators times six indicators beside TA-Lib, on one core and the
// same inputs. Run it from the repository's root. PFIN_BENCH_PYTHON names a
// Python that has numpy and ta-lib; the default is python3.
package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/pfin/pfin/quant/indicators"
)

const (
	// A batch is long enough to pay for its own garbage collection.
	barsPerBatch = 3_000_000
	batches      = 9
)

type timing struct {
	Nanoseconds float64   `json:"nanoseconds"`
	Last        []float64 `json:"last"`
}

func main() {
	log.SetFlags(0)
	runtime.GOMAXPROCS(1)
	for _, size := range []int{5_000, 100_000} {
		if err := compare(randomWalk(size)); err != nil {
			log.Fatal(err)
		}
	}
}

func compare(bars indicators.Bars) error {
	names, size := []string{"sma", "ema", "rsi", "macd", "atr", "bb"}, len(bars.Close)
	fmt.Printf("%d bars, ns a bar\n%-6s %8s %8s %8s\n", size, "", "pfin", "TA-Lib", "speed")
	product := 1.0
	for _, name := range names {
		ours, err := timeOurs(name, bars, barsPerBatch/size)
		if err != nil {
			return err
		}
		theirs, err := timePeer(name, bars, barsPerBatch/size)
		if err != nil {
			return fmt.Errorf("the peer needs a PFIN_BENCH_PYTHON with numpy and ta-lib: %w", err)
		}
		if !slices.EqualFunc(ours.Last, theirs.Last, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			return fmt.Errorf("%s ends at %v, and TA-Lib's at %v", name, ours.Last, theirs.Last)
		}
		speed := theirs.Nanoseconds / ours.Nanoseconds
		product *= speed
		fmt.Printf("%-6s %8.2f %8.2f %7.2fx\n", name, ours.Nanoseconds/float64(size), theirs.Nanoseconds/float64(size), speed)
	}
	fmt.Printf("geometric mean: %.2fx TA-Lib's speed (the target is at least 1.00x)\n\n", math.Pow(product, 1/float64(len(names))))
	return nil
}

func timeOurs(name string, bars indicators.Bars, calls int) (best timing, err error) {
	indicator, _ := indicators.Find(name)
	best.Nanoseconds = math.Inf(1)
	var lines [][]float64
	for range batches {
		start := time.Now()
		for range calls {
			if lines, err = indicator.Calculate(bars, nil, nil); err != nil {
				return best, err
			}
		}
		best.Nanoseconds = min(best.Nanoseconds, float64(time.Since(start))/float64(calls))
	}
	for _, line := range lines {
		best.Last = append(best.Last, line[len(line)-1])
	}
	return best, nil
}

func timePeer(name string, bars indicators.Bars, calls int) (best timing, err error) {
	input, err := binary.Append(nil, binary.LittleEndian, slices.Concat(bars.High, bars.Low, bars.Close))
	if err != nil {
		return best, err
	}
	python := cmp.Or(os.Getenv("PFIN_BENCH_PYTHON"), "python3")
	peer := exec.Command(python, "bench/peers/indicators.py", name, strconv.Itoa(calls), strconv.Itoa(batches))
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	if err != nil {
		return best, err
	}
	return best, json.Unmarshal(output, &best)
}

func randomWalk(size int) (bars indicators.Bars) {
	random, price := rand.New(rand.NewPCG(1, 1)), 100.0
	for range size {
		price *= math.Exp(0.003 * random.NormFloat64())
		bars.Close = append(bars.Close, price)
		bars.High = append(bars.High, price*(1+0.003*random.Float64()))
		bars.Low = append(bars.Low, price*(1-0.003*random.Float64()))
	}
	return bars
}
