//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// isolate gives a child its own session, which also misses the user's Ctrl-C.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

func endGroup(cmd *exec.Cmd) { _ = cmd.Cancel() } // which fails if nothing is left
