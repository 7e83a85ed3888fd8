//go:build linux

package e2e

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/pfin/pfin/internal/testenv"
)

const offlineVariable = "PFIN_TEST_OFFLINE"

func clientsPath(names ...string) string {
	return filepath.Join(append([]string{testenv.Root(), "e2e", "clients"}, names...)...)
}

// node22 returns the Node that the clients need: PFIN_TEST_NODE, or the one on PATH.
func node22(t *testing.T) string {
	node := testenv.Program(t, "Node 22", cmp.Or(os.Getenv("PFIN_TEST_NODE"), "node"))
	major, _ := exec.Command(node, "-p", "parseInt(process.versions.node)").Output()
	if version, _ := strconv.Atoi(string(bytes.TrimSpace(major))); version < 22 {
		testenv.Skip(t, "Node 22")
	}
	return node
}

// offline runs a whole test again in a network namespace that has only
// loopback, so that other people's programs reach nothing but what it starts.
func offline(t *testing.T, test func()) {
	if os.Getenv(offlineVariable) != "" {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		testenv.Must(t, err)
		defer unix.Close(socket)
		loopback, err := unix.NewIfreq("lo")
		testenv.Must(t, err)
		loopback.SetUint16(unix.IFF_UP)
		testenv.Must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		test()
		return
	}
	node22(t)
	if _, err := os.Stat(clientsPath("node_modules")); err != nil {
		testenv.Skip(t, "the MCP clients (make test-clients)")
	}
	testenv.Binaries(t) // while modules can still be downloaded
	var said bytes.Buffer
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	child.Env, child.Stdout, child.Stderr = append(os.Environ(), offlineVariable+"=1"), &said, &said
	child.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		child.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWUSER, AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}, GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
		}
	}
	if err := child.Start(); err != nil {
		testenv.Skip(t, "a network namespace")
	}
	if err := child.Wait(); err != nil || !bytes.Contains(said.Bytes(), []byte("--- PASS: "+t.Name())) {
		t.Errorf("offline: %v", err)
	}
	t.Log(&said)
}

// client returns the command of a program from e2e/clients, in the machine's
// own home and with telemetry and updates off.
func (m *machine) client(program string, args ...string) *exec.Cmd {
	node := node22(m.t)
	if !filepath.IsAbs(program) {
		program = clientsPath("node_modules", ".bin", program)
	}
	cmd := m.with("PATH="+filepath.Dir(node)+":/usr/bin:/bin", "TMPDIR="+m.path("tmp"), "USER=test", "NO_COLOR=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "MCP_TIMEOUT=120000",
		"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_TELEMETRY_ENABLED=false").command(program, args...)
	cmd.Dir = m.path("tmp")
	testenv.Must(m.t, os.MkdirAll(cmd.Dir, 0o700))
	return cmd
}
