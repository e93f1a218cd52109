// Package supervise runs a program so that nothing of it is left afterwards: no child that has detached itself,
// and nothing at all if Baton is killed meanwhile. A second Baton process stands between the two for that.
package supervise

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
)

// Word is the first argument of the process in between, which must pass the rest to [Main].
const Word = "supervise-for-baton"

// Command is a program to run without a terminal.
type Command struct {
	// Baton is the path of this program.
	Baton string
	Argv  []string
	Dir   string
	Env   []string
	Stdin io.Reader
	// Output gets both standard output and standard error.
	Output io.Writer
	// Lock is an open file that the program inherits, so that a lock on it lasts while the program does.
	Lock *os.File
}

// Run returns once the program and all that it has started have ended. If ctx ends first, they are asked to
// stop and then killed, and the error is that of ctx.
func (c Command) Run(ctx context.Context) error {
	cmd, ended, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	defer ended()
	// The wrapper gives the program a pipe in place of a file, which it then cannot keep open.
	output := &struct{ io.Writer }{c.Output}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdin, output, output
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmp.Or(ctx.Err(), err)
}
