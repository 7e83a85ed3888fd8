//go:build unix

package testenv

import (
	"os"
	"os/exec"
	"syscall"
)

// dropRoot runs cmd as nobody when the tests run as root, which PostgreSQL refuses.
func dropRoot(cmd *exec.Cmd, dir string) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(dir, nobody, nobody)
}
