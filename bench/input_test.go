package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
)

// largeInput is the size from which reading an input takes longer than any call's fixed costs.
const largeInput = 20_000

// lineServer is a process that answers each line with one.
type lineServer struct {
	b   *testing.B
	in  io.Writer
	out *bufio.Reader
}

func startLineServer(b *testing.B, cmd *exec.Cmd) lineServer {
	in, err := cmd.StdinPipe()
	testenv.Must(b, err)
	out, err := cmd.StdoutPipe()
	testenv.Must(b, err)
	testenv.Must(b, cmd.Start())
	b.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	return lineServer{b, in, bufio.NewReaderSize(out, 1<<16)}
}

// time returns the milliseconds to an answer, which must hold some text.
func (s lineServer) time(line []byte, holds string) float64 {
	start := time.Now()
	_, err := s.in.Write(line)
	testenv.Must(s.b, err)
	answer, err := s.out.ReadBytes('\n')
	took := millisecondsSince(start)
	if err != nil || !bytes.Contains(answer, []byte(holds)) {
		s.b.Fatalf("the answer is %.300s, %v", answer, err)
	}
	return took
}

// startCalculator starts pfin-mcp with a grant, so that it stores its large results.
func startCalculator(b *testing.B) (*world, lineServer) {
	w := &world{installation: newInstallation(b), b: b, random: rand.New(rand.NewPCG(8, 8))}
	w.addProfile(api.ScopeCompute)
	w.serve()
	server := startLineServer(b, w.command("pfin-mcp", "--toolset", "full"))
	server.time([]byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"0"}}}`+"\n"), "result")
	return w, server
}

func toolCall(tool, input string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", tool, input)
}

// BenchmarkLargeInputs sets a whole call through pfin-mcp beside json.Unmarshal of its input alone.
func BenchmarkLargeInputs(b *testing.B) {
	w, server := startCalculator(b)
	for _, r := range calculationRows {
		op := r.op.Spec()
		inputType, _ := r.op.Types()
		if op.Effect != ops.Compute || len(r.input(w, largeScale*r.size.count)) < largeInput {
			continue
		}
		var ours, theirs []float64
		for range 15 {
			input := r.input(w, largeScale*r.size.count)
			ours = append(ours, server.time(toolCall(op.Name, input), "structuredContent"))
			text, start := []byte(input), time.Now()
			testenv.Must(b, json.Unmarshal(text, reflect.New(inputType).Interface()))
			theirs = append(theirs, millisecondsSince(start))
		}
		report(op.Name, median(ours), median(theirs), "ms", "json.Unmarshal", "at most", 2)
	}
}

func BenchmarkIndicatorBesidePython(b *testing.B) {
	w, server := startCalculator(b)
	python := startLineServer(b, exec.Command(cmp.Or(os.Getenv("PFIN_BENCH_PYTHON"), "python3"), "peers/indicator_json.py"))
	for _, rows := range []int{100, 10_000} {
		var ours, theirs []float64
		for range 31 {
			input := fmt.Sprintf(`{"name": "macd", "limit": %d, "close": %s}`, rows, w.closes(10_000))
			ours = append(ours, server.time(toolCall(api.IndicatorCalculate.Name, input), "structuredContent"))
			theirs = append(theirs, python.time([]byte(input+"\n"), "rows"))
		}
		report(fmt.Sprintf("macd of 10,000 closes, %d rows", rows), median(ours), median(theirs), "ms", "Python and TA-Lib", "at most", 0.5)
	}
}
