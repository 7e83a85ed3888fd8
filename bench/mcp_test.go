package bench

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
)

type starts struct{ milliseconds, megabytes []float64 }

// add times one start, from the spawn to the answer to tools/list.
func (s *starts) add(b *testing.B, cmd *exec.Cmd) {
	start := time.Now()
	server, err := drive.StartMCP(cmd)
	testenv.Must(b, err)
	_, err = server.Request("tools/list", struct{}{})
	s.milliseconds = append(s.milliseconds, millisecondsSince(start))
	testenv.Must(b, err)
	// The child's own figure: the one from wait4 counts its parent's memory too.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	testenv.Must(b, err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]), 64)
	testenv.Must(b, err)
	s.megabytes = append(s.megabytes, kilobytes/1024)
	_ = cmd.Process.Kill()
	_ = server.Close()
}

func BenchmarkStart(b *testing.B) {
	home := newInstallation(b)
	home.addProfile()
	home.Stop()
	var ours, full, theirs starts
	for range 21 { // in turns, so that both meet the same machine
		theirs.add(b, node(b, "@modelcontextprotocol/server-everything/dist/index.js", "stdio"))
		for range 5 {
			ours.add(b, home.command("pfin-mcp"))
			full.add(b, home.command("pfin-mcp", "--toolset", "full"))
		}
	}
	report("spawn to tools/list", median(ours.milliseconds), median(theirs.milliseconds), "ms", "server-everything", "at most", 1.0/25)
	report("peak memory", median(ours.megabytes), median(theirs.megabytes), "MiB", "server-everything", "at most", 1.0/5)
	report("spawn with --toolset full", median(full.milliseconds), median(ours.milliseconds), "ms", "the default grant", "at most", 2)
}

func BenchmarkRoundTrip(b *testing.B) {
	home := newInstallation(b)
	home.addProfile()
	home.serve()
	sides := []struct {
		cmd    *exec.Cmd
		tool   string
		server *drive.MCP
		times  []float64
	}{
		{cmd: home.command("pfin-mcp"), tool: api.GetAgentAccountSnapshot.Name},
		{cmd: node(b, "mcp-remote/dist/proxy.js", startPeer(b, "trivial MCP")+"/mcp", "--transport", "http-only", "--silent"), tool: "echo"},
	}
	for round := range 12 {
		for i := range sides {
			side := &sides[i]
			if side.server == nil {
				var err error
				side.server, err = drive.StartMCP(side.cmd)
				testenv.Must(b, err)
				defer side.server.Close()
			}
			for range 250 {
				start := time.Now()
				_, err := side.server.Call(side.tool, api.None{})
				if testenv.Must(b, err); round >= 2 { // after Node has warmed up
					side.times = append(side.times, millisecondsSince(start))
				}
			}
		}
	}
	report("snapshot through pfin-mcp", median(sides[0].times), median(sides[1].times), "ms", "mcp-remote", "at most", 0.5)
}
