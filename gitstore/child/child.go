// Package child starts the programs that Baton must be able to stop.
package child

import (
	"os/exec"
	"time"
)

// Isolate keeps a child from prompting on the user's terminal, and has it killed, where the system
// allows with its own children, when its context ends. Those may keep its pipes open for a second more.
func Isolate(cmd *exec.Cmd) {
	cmd.WaitDelay = time.Second
	isolate(cmd)
}

// EndGroup kills, where the system allows, what an isolated child has left running.
func EndGroup(cmd *exec.Cmd) {
	if cmd.Process != nil {
		endGroup(cmd)
	}
}
