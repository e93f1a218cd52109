package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"baton/gitstore/child"
)

// Command is one run of the git program.
type Command struct {
	Args  []string
	Env   []string // KEY=value, added to the cleaned environment
	Stdin []byte

	withHooks bool
}

// Run runs git in Root and returns its output, also when it fails with an [*ExitError].
// Git runs no hooks, never prompts, and is killed with its children when ctx ends.
func (r *Repo) Run(ctx context.Context, c Command) ([]byte, error) { return r.Start(ctx, c)() }

// Start is Run in two steps. Once it has returned, git has been started, and the result must be asked for once.
func (r *Repo) Start(ctx context.Context, c Command) (result func() ([]byte, error)) {
	cmd := r.command(ctx, c)
	cmd.Env = append(cmd.Env, c.Env...)
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Start()
	return func() ([]byte, error) {
		if err == nil {
			err = cmd.Wait()
		}
		return resultOf(ctx, c, err, &stdout, &stderr)
	}
}

func resultOf(ctx context.Context, c Command, err error, stdout, stderr *bytes.Buffer) ([]byte, error) {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), nil
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("git %s: %w", verb(c.Args), ctx.Err())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return stdout.Bytes(), &ExitError{Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String()), verb: verb(c.Args)}
	}
	return nil, startError(err)
}

func (r *Repo) git(ctx context.Context, args ...string) ([]byte, error) {
	return r.Run(ctx, Command{Args: args})
}

func startError(err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w; install git and put it on the PATH", err)
	}
	return fmt.Errorf("starting git: %w", err)
}

// verb returns git's subcommand.
func verb(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace"}, args[i-1])) {
			return arg
		}
	}
	return ""
}

func (r *Repo) command(ctx context.Context, c Command) *exec.Cmd {
	r.pause.end() // or we would wait for a git that waits for us
	args := c.Args
	// The two commands with which the config is read run no hook, and one would report these settings as the user's.
	if !c.withHooks && verb(args) != "config" && !slices.Equal(args, askIfTrusted) {
		args = append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor="}, args...)
		config, _ := r.settings() // if that cannot be read, git fails too
		for _, hook := range config.hooks() {
			args = append([]string{"-c", "hook." + hook.name + ".enabled=false"}, args...)
		}
	}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), child.MisleadsGit),
		"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")
	if r.moved {
		cmd.Env = append(cmd.Env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Root)
	}
	child.Isolate(cmd)
	return cmd
}
