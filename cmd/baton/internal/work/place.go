package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/cmd/baton/internal/shell"
	"baton/cmd/baton/internal/supervise"
	"baton/gitstore/board"
)

// Place is a branch in its worktree, which no other Baton uses until Close.
type Place struct {
	Root string
	// Workplace is saved only in a worktree that Baton has made.
	board.Workplace
	Board *board.Board
	// Call is the one under which the board is changed here.
	Call board.Call
	// New means that the branch has just been made.
	New bool

	clone *Clone
	git   git
	lock  lock
	// ours means that Baton has made the worktree, and isFresh that it has done so just now.
	ours, isFresh bool
	// hasStrayed means that someone had switched the worktree to another branch or commit.
	hasStrayed bool
}

// Enter returns the place of a branch. If no worktree has the branch, it gets a new one. If start is set, the
// branch is made there, and an empty one of that name gives way.
func (c *Clone) Enter(ctx context.Context, branch, start string, patience time.Duration) (_ *Place, err error) {
	p := &Place{clone: c, Call: c.Call}
	if p.lock, err = c.lock(ctx, heads+branch, patience); errors.Is(err, ErrInUse) {
		return nil, marked{refusal(board.Busy, "%s is in use by a run, a landing, or a program that one of them has started; wait for that, or stop it with Ctrl-C", branch), err}
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	trees, err := c.Board.Worktrees()
	if err != nil {
		return nil, err
	}
	tree := worktreeOf(trees, branch)
	if i := slices.IndexFunc(trees, func(w board.Worktree) bool { return w.Workplace != nil && w.Workplace.Branch == branch }); tree.Root == "" && i >= 0 {
		tree, p.hasStrayed = trees[i], true
	}
	if tree.Root == "" {
		p.New, p.isFresh = start != "", true
		if tree.Root, err = c.addWorktree(ctx, p.lock, branch, start); err != nil {
			return nil, err
		}
		tree.Workplace = new(board.Workplace)
	} else if tree.Workplace == nil && strings.HasPrefix(branch, taskPrefix) && isBelow(c.folder(), tree.Root) {
		tree.Workplace = new(board.Workplace) // a kill came before that was saved
	}
	if p.ours = tree.Workplace != nil; p.ours {
		p.Workplace = *tree.Workplace
		p.Progress = board.Step{}
	}
	p.Root, p.Branch, p.git = tree.Root, branch, git{dir: tree.Root, stdin: p.lock.File}
	opts := c.opts
	opts.Alone = p.ours
	if p.Board, err = board.Open(p.Root, opts); err != nil {
		return nil, err
	}
	return p, nil
}

// pathFor is where a branch's new worktree goes.
func (c *Clone) pathFor(branch string) string {
	first := filepath.Join(c.folder(), strings.ReplaceAll(strings.TrimPrefix(branch, taskPrefix), "/", "-"))
	path := first
	for n := 2; exists(path); n++ {
		path = fmt.Sprint(first, "-", n)
	}
	return path
}

// changeWorktrees runs a git that adds or removes a worktree. Two of those at once can fail on each other's half-made files.
func (c *Clone) changeWorktrees(ctx context.Context, held lock, args ...string) error {
	turn, err := c.lock(ctx, "worktrees", forever)
	if err != nil {
		return err
	}
	defer turn.release()
	_, err = git{dir: c.git.dir, stdin: held.File}.run(append([]string{"worktree"}, args...)...)
	_ = os.Remove(c.folder()) // if it is empty
	return err
}

func (c *Clone) addWorktree(ctx context.Context, held lock, branch, start string) (string, error) {
	unlock, err := c.Board.LockWorktreeOf(ctx, branch)
	if err != nil {
		return "", err
	}
	defer unlock()
	path := c.pathFor(branch)
	// The force is for a worktree whose folder has been deleted by hand, and which git still counts.
	args := []string{"add", "--quiet", "--force", "--", path, branch}
	if start != "" {
		args = []string{"add", "--quiet", "--force", "--no-track", "-B", branch, "--", path, start}
	}
	if err := c.changeWorktrees(ctx, held, args...); err != nil {
		return "", fmt.Errorf("no worktree could be made in %s (`git config baton.worktrees DIR` names another folder): %w", c.folder(), err)
	}
	return filepath.EvalSymlinks(path)
}

// Close frees the place for others.
func (p *Place) Close() {
	p.closeBoard()
	p.lock.release()
}

func (p *Place) closeBoard() {
	if p.Board != nil {
		_ = p.Board.Close() // all that was acknowledged is already on disk
		p.Board = nil
	}
}

// Save records the Workplace.
func (p *Place) Save() error {
	if !p.ours {
		return nil
	}
	return p.Board.SetWorkplace(p.Workplace)
}

// Environ is the environment of a program that works on the place's task.
func (p *Place) Environ() []string {
	env := environ(p.Root, "BATON_MAIN="+p.clone.git.dir, "BATON_TASK="+p.Task)
	if _, err := exec.LookPath("baton"); err != nil {
		env = append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(p.clone.Program))
	}
	if p.Agent != "" {
		env = append(env, "BATON_AGENT="+p.Agent)
	}
	return env
}

// Command prepares a program to run in the worktree.
func (p *Place) Command(argv []string, output io.Writer) supervise.Command {
	return supervise.Command{Baton: p.clone.Program, Argv: argv, Dir: p.Root, Env: p.Environ(), Output: output, Lock: p.lock.File}
}

// runScript runs one of the project's commands, which what names in a sentence. Its failure is a [*Failure].
func (p *Place) runScript(ctx context.Context, what, script string, limit time.Duration, output io.Writer) error {
	argv, err := shell.Argv(script)
	if err != nil {
		return &Failure{Reason: what + " could not be run: " + err.Error()}
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var end Tail
	cmd := p.Command(argv, io.MultiWriter(&end, output))
	// The project's commands act for nobody, also if they run Baton.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "BATON_AGENT=") })
	switch err := cmd.Run(limited); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return &Failure{what + " was stopped after " + limit.String(), end.String()}
	case err != nil:
		return &Failure{what + " failed (" + err.Error() + ")", end.String()}
	}
	return nil
}

// setupLimit is how long the setup command may take.
const setupLimit = 30 * time.Minute

// Prepare runs the setup command in a worktree that Baton has made, unless it has passed there before.
func (p *Place) Prepare(ctx context.Context, site board.Site, output io.Writer) error {
	if !p.SetUp.IsZero() || !p.ours {
		return nil
	}
	if site.Setup == "" {
		p.SetUp = time.Now()
		return p.Save()
	}
	// After a kill it is not known what the last setup had added, so all that is there counts as that.
	var before changes
	if !p.isFresh && !p.SettingUp {
		var err error
		if before, err = p.changes(withIgnored); err != nil {
			return err
		}
	}
	p.SettingUp = true
	if err := p.Save(); err != nil {
		return err
	}
	err := p.runScript(ctx, "the setup command", site.Setup, setupLimit, output)
	after, statusErr := p.changes(withIgnored)
	p.Provided = after.since(before, p.Provided)
	statusErr = cmp.Or(statusErr, p.recordTelltales(after))
	if p.SettingUp = statusErr != nil; cmp.Or(err, statusErr) == nil {
		p.SetUp = time.Now() // which is compared with the times of files
	}
	return cmp.Or(statusErr, p.Save(), err)
}
