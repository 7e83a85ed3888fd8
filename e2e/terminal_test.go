//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pfin/pfin/internal/testenv"
)

// terminal is a program on a pseudo-terminal, with a person at it.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	screen []byte
	seen   int
}

func (m *machine) onTerminal(cmd *exec.Cmd) *terminal {
	m.t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	testenv.Must(m.t, err)
	testenv.Must(m.t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	testenv.Must(m.t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 4000}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	testenv.Must(m.t, err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(m.t, err)
	defer tty.Close()
	term := &terminal{t: m.t, cmd: cmd, keys: os.NewFile(uintptr(fd), "terminal")}
	m.t.Cleanup(func() { _ = term.keys.Close() })
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = tty, tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	m.background(cmd)
	return term
}

func (term *terminal) read() error {
	_ = term.keys.SetReadDeadline(time.Now().Add(2 * time.Minute))
	buffer := make([]byte, 4096)
	n, err := term.keys.Read(buffer)
	term.screen = append(term.screen, buffer[:n]...)
	return err
}

// shows waits for a pattern, and returns its last group.
func (term *terminal) shows(pattern string) string {
	term.t.Helper()
	for {
		if at := regexp.MustCompile(pattern).FindSubmatchIndex(term.screen[term.seen:]); at != nil {
			match := string(term.screen[term.seen:][at[len(at)-2]:at[len(at)-1]])
			term.seen += at[1]
			return match
		}
		if err := term.read(); err != nil {
			term.t.Fatalf("the terminal lacks %q (%v):\n%s", pattern, err, term.screen)
		}
	}
}

func (term *terminal) answer(question, line string) {
	term.t.Helper()
	term.shows(question)
	_, err := term.keys.WriteString(line + "\r")
	testenv.Must(term.t, err)
}

func (term *terminal) end() result {
	for term.read() == nil { //nolint:revive // reading is the work
	}
	_ = term.cmd.Wait()
	return result{out: string(term.screen), code: term.cmd.ProcessState.ExitCode()}
}
