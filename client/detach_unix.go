//go:build unix

package client

import "syscall"

const exeSuffix = ""

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
