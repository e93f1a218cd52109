package work

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"baton/gitstore/child"
)

const heads = "refs/heads/"

// git runs the git program in one worktree, with the project's hooks.
type git struct {
	dir string
	// stdin is mostly the file of a lock, which then lasts while git does. Git's daemons close it.
	stdin io.Reader
	env   []string
}

// gitError is a run of git that has failed.
type gitError struct {
	verb, output string
	code         int
}

func (e *gitError) Error() string { return fmt.Sprintf("git %s failed: %s", e.verb, e.output) }

// exitedWith reports whether err is that of a git which ended with a code.
func exitedWith(err error, code int) bool {
	failed, ok := errors.AsType[*gitError](err)
	return ok && failed.code == code
}

// environ is this process's environment, without what would point a child at another worktree than dir.
func environ(dir string, more ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return child.MisleadsGit(variable) || slices.Contains([]string{"BATON_DIR", "BATON_TASK", "CLAUDE_PROJECT_DIR"}, name)
	})
	return slices.Concat(env, []string{"PWD=" + dir}, more)
}

// as has git give a reason in the reflog.
func (g git) as(reason string) git {
	g.env = append(slices.Clip(g.env), "GIT_REFLOG_ACTION="+reason)
	return g
}

// run lets git finish whatever becomes of the command that started it, since a merge or a rebase that is cut
// short leaves a mess. Only a hook that hangs is stopped.
func (g git) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Minute)
	defer cancel()
	return g.within(ctx, args...)
}

// within returns git's output without the last line end, also if it has failed.
func (g git) within(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.stdin, &stdout, &stderr
	cmd.Env = append(environ(g.dir, g.env...), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_OPTIONAL_LOCKS=0", "GIT_EDITOR=true", "GIT_LITERAL_PATHSPECS=1")
	child.Isolate(cmd)
	err := cmd.Run()
	out := strings.TrimSuffix(stdout.String(), "\n")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, &gitError{args[0], cmp.Or(strings.TrimSpace(stderr.String()), out, exit.String()), exit.ExitCode()}
	} else if errors.Is(err, exec.ErrWaitDelay) { // a hook has left something running
		return out, nil
	}
	return out, err
}

// names splits what git prints with -z.
func names(out string) []string { return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }) }

// contains reports whether a commit is, or descends from, another.
func (g git) contains(commit, ancestor string) bool {
	if commit == ancestor {
		return true
	}
	_, err := g.run("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// mergedTree merges two commits without touching a file. It returns the tree, or else the paths that conflict.
func (g git) mergedTree(ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := g.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch found := names(out); {
	case exitedWith(err, 1) && len(found) > 1:
		return "", found[1:], nil
	case err != nil:
		return "", nil, err
	default:
		return found[0], nil, nil
	}
}

// commitMerge makes a commit of a merged tree, which no branch has yet. It is signed if the user signs.
func (g git) commitMerge(tree, message, first, second string) (string, error) {
	args := []string{"commit-tree", "-p", first, "-p", second, "-m", message}
	if signs, _ := g.run("config", "--type=bool", "commit.gpgSign"); signs == "true" { // which fails if it is not set
		args = append(args, "-S")
	}
	return g.run(append(args, tree)...)
}

// fastForward takes the worktree's branch to a commit. It fails before it would overwrite any file of the user's.
func (g git) fastForward(commit string) error {
	_, err := g.run("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
	return err
}

// branch names the branch that the worktree is on, and is "" if HEAD is detached.
func (g git) branch() string {
	ref, _ := g.run("symbolic-ref", "--quiet", "HEAD") // which fails then
	return strings.TrimPrefix(ref, heads)
}

// addedLines lists the lines that a diff or a log adds to a file.
func (g git) addedLines(path, verb string, revisions ...string) (lines []string, err error) {
	const mark = "\x01" // which, unlike a plus, begins no line of a header
	out, err := g.run(slices.Concat([]string{verb, "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--output-indicator-new=" + mark}, revisions, []string{"--", path})...)
	for line := range strings.Lines(out) {
		if text, isAdded := strings.CutPrefix(line, mark); isAdded {
			lines = append(lines, strings.TrimRight(text, "\r\n"))
		}
	}
	return lines, err
}

// changedFiles lists the paths of a `git diff`.
func (g git) changedFiles(args ...string) ([]string, error) {
	out, err := g.run(append([]string{"diff", "--name-only", "-z"}, args...)...)
	return names(out), err
}

// runOn gives git some paths on its standard input, each ended by a zero byte. It does nothing if there are none.
func (g git) runOn(paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	g.stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	_, err := g.run(args...)
	return err
}

// stage makes the index have some paths as the worktree has them.
func (g git) stage(paths []string) error {
	return g.runOn(paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// resetTo makes the index have some paths as a commit has them.
func (g git) resetTo(commit string, paths []string) error {
	return g.runOn(paths, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", commit)
}
