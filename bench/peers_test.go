package bench

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pfin/pfin/internal/testenv"
)

// peerVariable turns this binary into a peer, so that it is a process of its own as pfin is.
const peerVariable = "PFIN_BENCH_PEER"

// reply is as long as a snapshot.
const reply = `{"account":{"id":"account_0000000000000000","name":"default","mode":"paper"},` +
	`"strategy":{"name":"Hold cash","rebalance":"monthly","cash_buffer":0.02},` +
	`"paper":{"cash":"100000.00","equity":"100000.00","currency":"USD","as_of":"2027-01-01T00:00:00Z"}}`

var peers = map[string]func() http.Handler{
	"bare": func() http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, reply)
		})
	},
	"trivial MCP": func() http.Handler {
		trivial := server.NewMCPServer("trivial", "1")
		trivial.AddTool(mcpgo.NewTool("echo"), func(context.Context, mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
			return mcpgo.NewToolResultText(reply), nil
		})
		mux := http.NewServeMux()
		mux.Handle("/mcp", server.NewStreamableHTTPServer(trivial, server.WithStateLess(true), server.WithDisableStreaming(true)))
		return mux
	},
}

func servePeer(handler http.Handler) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		log.Print("http://", listener.Addr())
		err = http.Serve(listener, handler)
	}
	log.Fatal(err)
}

func startPeer(b *testing.B, name string) string {
	self, err := os.Executable()
	testenv.Must(b, err)
	cmd := exec.Command(self)
	cmd.Env = []string{peerVariable + "=" + name}
	return listen(b, cmd)
}
