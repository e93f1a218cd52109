//go:build unix && !linux

package supervise

import "syscall"

// adoptOrphans only gives the program a group of its own. A process that leaves that is not found.
func adoptOrphans() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func orphans(int) []int { return nil }
