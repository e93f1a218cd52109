// Package shell runs a project's command as a CI system runs a step.
package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"strings"

	"baton/gitstore/child"
)

// Run runs a script in dir, without input, and returns nil if it has passed. It fails with the first command
// that does, also within a pipe. What it leaves running is ended with it. If ctx ends, the error is that of ctx.
func Run(ctx context.Context, dir, script string, stdout, stderr io.Writer) error {
	argv, err := Argv(script)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// The wrappers give the script pipes in place of these files. A process that escapes the end of its group
	// then holds only those open, and not the output that someone is reading.
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, struct{ io.Writer }{stdout}, struct{ io.Writer }{stderr}
	child.Isolate(cmd)
	err = cmd.Run()
	child.EndGroup(cmd)
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmp.Or(ctx.Err(), err)
}

// Argv is the command line that runs a script as [Run] does.
func Argv(script string) ([]string, error) {
	shells := []string{"bash", "sh"}
	if runtime.GOOS == "windows" { // where sh is Git's, and bash may be that of another system
		shells = shells[1:]
	}
	for _, name := range shells {
		if _, err := exec.LookPath(name); err == nil {
			return []string{name, "-e", "-o", "pipefail", "-c", "--", "shopt -s inherit_errexit 2>/dev/null || true; " + strict(script)}, nil
		}
	}
	if script = strings.TrimSpace(script); runtime.GOOS == "windows" && !strings.ContainsAny(strings.ReplaceAll(script, "&&", ""), "\n|&") {
		return []string{"cmd", "/c", script}, nil
	}
	return nil, errors.New("it needs bash or sh on the PATH")
}
