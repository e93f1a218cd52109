package supervise

import (
	"context"
	"os/exec"

	"baton/gitstore/child"
)

// prepare starts the program itself. Its children are ended with it when ctx ends, but outlive a killed Baton.
func (c Command) prepare(ctx context.Context) (cmd *exec.Cmd, ended func(), err error) {
	cmd = exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	child.Isolate(cmd)
	return cmd, func() {}, nil
}

// Main is never started on Windows.
func Main([]string) int { return 1 }
