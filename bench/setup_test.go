// Package bench measures the real binaries beside their peers, in one run.
// Run it with "make bench".
package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/profiles"
	"github.com/pfin/pfin/service/servicetest"
)

func TestMain(m *testing.M) {
	if peer := peers[os.Getenv(peerVariable)]; peer != nil {
		servePeer(peer())
	}
	testenv.Main(m)
}

// installation is a home that a rig fills, and that the real service then serves.
type installation struct {
	*servicetest.Rig
	owner *servicetest.Owner
	b     *testing.B
	// server is the URL that its profiles use, if not the socket.
	server string
}

func newInstallation(b *testing.B, options ...servicetest.Option) *installation {
	longTokens := func(r *servicetest.Rig) { r.Options.AccessTTL = 24 * time.Hour }
	rig := servicetest.Start(b, append([]servicetest.Option{servicetest.FromToday, longTokens}, options...)...)
	return &installation{Rig: rig, owner: rig.Enrol(""), b: b}
}

// addProfile signs a profile in with the default grant, and any more scopes.
func (i *installation) addProfile(scopes ...ops.Scope) *profiles.Session {
	folder := profiles.Folder{Home: i.Options.Home}
	p, err := folder.Create(i.b.Context(), profiles.Profile{Name: "agent", Server: i.server, CredentialStore: profiles.StoreFile})
	testenv.Must(i.b, err)
	session, err := folder.Open(p)
	testenv.Must(i.b, err)
	_, err = session.SignInByBrowser(i.b.Context(), profiles.Request{Scopes: scopes}, func(link string) {
		page, err := drive.Visit(&http.Client{Transport: i.Browser.Transport}, link)
		testenv.Must(i.b, err)
		_, err = page.Submit(i.owner.Form(scopes...))
		testenv.Must(i.b, err)
	})
	testenv.Must(i.b, err)
	return session
}

func (i *installation) command(program string, args ...string) *exec.Cmd {
	folder := os.Getenv("PFIN_BENCH_BIN")
	if folder == "" {
		folder = testenv.Binaries(i.b)
	}
	cmd := exec.Command(filepath.Join(folder, program), args...)
	cmd.Env = []string{"PFIN_HOME=" + string(i.Options.Home), "PFIN_QUOTA_PER_MINUTE=1000000000"}
	return cmd
}

// serve hands the home to the real service, and returns its URL.
func (i *installation) serve() string {
	i.Stop()
	return listen(i.b, i.command("pfin", "serve", "--database", i.Options.Database))
}

// listen runs a server until the benchmark ends, and returns the URL that it prints.
func listen(b *testing.B, server *exec.Cmd) string {
	stderr, err := server.StderrPipe()
	testenv.Must(b, err)
	testenv.Must(b, server.Start())
	b.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	line, err := bufio.NewReader(stderr).ReadString('\n')
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	if address == "" {
		b.Fatalf("the server said %q, %v", line, err)
	}
	return address
}

// node runs a peer from npm, with a scratch home and nothing else.
func node(b *testing.B, script string, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Program(b, "Node", "node"), append([]string{filepath.Join(testenv.Root(), "node_modules", script)}, args...)...)
	cmd.Env = []string{"HOME=" + b.TempDir()}
	return cmd
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// report prints a ratio beside its target. A miss is reported, and fails nothing.
func report(what string, ours, theirs float64, unit, peer, relation string, target float64) {
	ratio, verdict := ours/theirs, "met"
	if (relation == "at most" && ratio > target) || (relation == "at least" && ratio < target) {
		verdict = "MISSED"
	}
	fmt.Printf("%-34s %9.5g %-7s %-20s %9.5g  ratio %.3f, target %s %.3f: %s\n", what, ours, unit, peer, theirs, ratio, relation, target, verdict)
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
