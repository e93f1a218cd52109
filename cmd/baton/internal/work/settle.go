package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board"
)

// This file readies a run's worktree for its next agent, which may be one that cannot run git.

func (p *Place) isUnderWay(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(p.Board.GitDir(), name)) })
}

func (p *Place) isMerging() bool  { return p.isUnderWay("MERGE_HEAD") }
func (p *Place) isRebasing() bool { return p.isUnderWay("rebase-merge", "rebase-apply/rebasing") }
func (p *Place) isApplying() bool { return p.isUnderWay("rebase-apply/applying") }
func (p *Place) isPicking() bool  { return p.isUnderWay("CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer") }

// checkFree refuses a run a worktree in which a person seems to be at work. A run leaves its worktrees on their
// branches and with no merge or rebase under way, unless it is cut off.
func (p *Place) checkFree(wasCutOff bool) error {
	switch {
	case !p.ours:
		return refusal(board.Conflict, "its branch, %s, is checked out in %s, and a run works only in worktrees that Baton has made; switch to another branch there", p.Branch, p.Root)
	case p.isFresh:
		return nil
	case p.hasStrayed:
		return p.errStrayed()
	case !wasCutOff && (p.isMerging() || p.isRebasing() || p.isApplying() || p.isPicking()):
		return refusal(board.Conflict, "git is in the middle of a merge, a rebase or the like in %s; finish or abort that", p.Root)
	}
	return nil
}

func (p *Place) errStrayed() error {
	head, _ := p.git.run("rev-parse", "--short", "HEAD") // it is only named
	return refusal(board.Conflict, "its worktree, %s, is no longer on %s; switch back there, and then merge %s if that has work on this task",
		p.Root, p.Branch, cmp.Or(p.git.branch(), head))
}

// DropDeadLocks is for a worktree whose agent a run has just ended. A git that is stopped at the instant at which it
// makes a lock file leaves that behind, empty, and every later write would be refused. Only the locks of this
// worktree and of its branch are looked at, and one that is filled or replaced within two seconds has a live owner.
func (p *Place) DropDeadLocks() {
	const patience = 2 * time.Second
	own, common := p.Board.GitDir(), filepath.Dir(p.Board.StateDir())
	for _, locked := range []string{filepath.Join(own, "index"), filepath.Join(own, "HEAD"), filepath.Join(own, "ORIG_HEAD"), filepath.Join(common, heads+p.Branch)} {
		first, err := os.Lstat(locked + ".lock")
		if err != nil || first.Size() > 0 {
			continue
		}
		time.Sleep(patience)
		if now, err := os.Lstat(locked + ".lock"); err == nil && now.Size() == 0 && now.ModTime().Equal(first.ModTime()) {
			_ = os.Remove(locked + ".lock") // the next write says so if it is still there
		}
	}
}

// Settle ends what a killed Baton or an agent has left git in the middle of, and returns to the place's branch.
// A merge is committed with its conflicts, and a rebase is called off. It returns what to tell the user, or "".
func (p *Place) Settle() (said string, err error) {
	switch {
	case p.isMerging():
		err = p.commitOpenMerge()
	case p.isRebasing():
		said, err = p.callOffRebase()
	case p.isApplying():
		_, err = p.git.run("am", "--quit") // which leaves the files
	}
	if err == nil && p.isPicking() {
		_, err = p.git.run("cherry-pick", "--quit") // which leaves the files
	}
	if err != nil || p.git.branch() == p.Branch {
		return said, err
	}
	if !p.git.contains("HEAD", heads+p.Branch) {
		return said, p.errStrayed()
	}
	_, err = p.git.run("checkout", "--quiet", "-B", p.Branch)
	return said, err
}

// callOffRebase first sets aside all that the rebase has and the branch lacks: changed files, and commits as a patch.
func (p *Place) callOffRebase() (said string, err error) {
	changed, statusErr := p.changes("--untracked-files=no")
	patch, err := p.git.run("log", "-p", "--binary", "--reverse", "--format=email", "--no-color", "--no-ext-diff", "--no-merges",
		"--cherry-pick", "--right-only", heads+p.Branch+"...HEAD", "--not", "--exclude="+p.Branch, "--branches", "--remotes")
	if err := cmp.Or(statusErr, err); err != nil {
		return "", err
	}
	if patch != "" {
		const name = "commits-of-the-rebase.patch"
		if err := os.WriteFile(filepath.Join(p.Root, name), []byte(patch+"\n"), 0o666); err != nil {
			return "", err
		}
		changed[name] = change{}
	}
	if said, err = p.setAside(changed, "came from an unfinished rebase, which is called off"); err != nil {
		return "", err
	}
	_, err = p.git.run("rebase", "--abort")
	return said, err
}

// conflictsLeft is in the message of each commit that commitOpenMerge makes.
const conflictsLeft = "Its conflicts are left to a later commit."

// commitOpenMerge commits a merge that has stopped, since the board cannot be written to until then. The commit has
// git's markers. With either side's version instead, the other's would be dropped unseen if the files were restored.
func (p *Place) commitOpenMerge() error {
	conflicts, err := p.git.changedFiles("--diff-filter=U")
	if err != nil {
		return err
	}
	// The hooks have their say when the resolved files are committed.
	commit := []string{"commit", "--quiet", "--no-edit", "--no-verify", "--cleanup=strip"}
	if len(conflicts) > 0 {
		// The reset settles a submodule that is not checked out, of which the files have no version.
		err = cmp.Or(p.git.resetTo("MERGE_HEAD", conflicts), p.git.stage(conflicts))
		message, _ := os.ReadFile(filepath.Join(p.Board.GitDir(), "MERGE_MSG")) // the subject can be missed
		subject, _, _ := strings.Cut(string(message), "\n")
		commit = append(commit, "-m", subject, "-m", conflictsLeft)
	}
	if err == nil {
		_, err = p.git.run(commit...)
	}
	return err
}

// CatchUp gives the branch all that base has, and returns warnings. Where the two conflict, the files get git's markers.
func (p *Place) CatchUp(ctx context.Context, base Base) (warnings []string, err error) {
	l := &landing{Place: p, Target: Target{Into: base.Name, Force: true}, base: base}
	if err := l.review(ctx); err != nil || l.Fork == base.Commit {
		return nil, err
	}
	if err := l.makeRoom(); err != nil {
		return nil, err
	}
	if warnings = l.warnings; l.Fork != l.Tip && l.update(ctx) == nil {
		return warnings, nil
	}
	onto, err := l.baseToMerge(ctx)
	if err != nil {
		return warnings, err
	}
	_, err = p.git.run("merge", "--quiet", "--no-squash", "--no-autostash", "--no-verify", "--ff", "--commit", "-m", mergeMessage(base.Name, p.Branch), onto)
	if err != nil && p.isMerging() {
		err = p.commitOpenMerge()
	}
	if err != nil {
		return warnings, err
	}
	return warnings, l.inherit()
}

func mergeMessage(from, into string) string {
	return fmt.Sprintf("Merge branch '%s' into %s", from, into)
}
