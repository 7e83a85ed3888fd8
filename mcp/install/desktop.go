package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pfin/pfin/ops"
)

// desktopProgram goes by path, because Claude Code's program is also named claude.
var desktopProgram = regexp.MustCompile(
	`/(Claude|claude-desktop|claude-desktop/.*electron)$|(?i:\\(WindowsApps\\Claude_[^\\]+|AnthropicClaude)(\\app[^\\]*)?\\claude\.exe$)`)

func desktopRunning() (bool, error) {
	programs, err := runningPrograms()
	return slices.ContainsFunc(programs, desktopProgram.MatchString), err
}

// runningPrograms returns the paths of this user's processes.
func runningPrograms() (programs []string, err error) {
	var command []string
	switch runtime.GOOS {
	case "linux":
		links, err := filepath.Glob("/proc/[0-9]*/exe")
		for _, link := range links {
			if program, err := os.Readlink(link); err == nil {
				programs = append(programs, strings.TrimSuffix(program, " (deleted)")) // updated while running
			}
		}
		return programs, err
	case "windows":
		command = []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", "(Get-Process claude*).Path"}
	default:
		command = []string{"/bin/ps", "-xww", "-o", "comm="}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	return strings.Split(strings.ReplaceAll(string(output), "\r", ""), "\n"), err
}

// checkDesktopIsClosed guards the user's other servers, which Claude Desktop
// wipes when its file is edited while it runs.
func (m Machine) checkDesktopIsClosed() error {
	running, err := m.DesktopRunning()
	if err != nil {
		return ops.Errorf(ops.Unavailable, "cannot tell whether Claude Desktop is running: %v", err).
			WithHint("Quit it and make the change that --dry-run shows by hand")
	}
	if running {
		return ops.Errorf(ops.Conflict, "Claude Desktop is running, and loses its servers if its config file changes now").
			WithHint("Quit it fully, from its menu or tray icon, and run this again")
	}
	return nil
}
