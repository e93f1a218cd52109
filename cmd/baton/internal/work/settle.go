package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/board"
)

// This file readies a run's worktree for its next agent, which may be one that cannot run git.

func (p *Place) isUnderWay(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(p.Board.GitDir(), name)) })
}

func (p *Place) isMerging() bool  { return p.isUnderWay("MERGE_HEAD") }
func (p *Place) isRebasing() bool { return p.isUnderWay("rebase-merge", "rebase-apply") }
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
		return refusal(board.Conflict, "its worktree, %s, is no longer on %s; switch back there", p.Root, p.Branch)
	case !wasCutOff && (p.isMerging() || p.isRebasing() || p.isPicking()):
		return refusal(board.Conflict, "a merge, a rebase or a cherry-pick is under way in %s; finish or abort that", p.Root)
	}
	return nil
}

// Settle ends what a killed Baton or an agent has left git in the middle of, and returns to the place's branch.
// A merge is committed with its conflicts, and a rebase is called off. It returns what to tell the user, or "".
func (p *Place) Settle() (said string, err error) {
	if p.isMerging() {
		err = p.commitOpenMerge()
	} else if p.isRebasing() {
		said, err = p.callOffRebase()
	}
	if err == nil && p.isPicking() {
		_, err = p.git.run("cherry-pick", "--quit") // which leaves the files
	}
	if err != nil || p.git.branch() == p.Branch {
		return said, err
	}
	if !p.git.contains("HEAD", heads+p.Branch) {
		return said, refusal(board.Conflict, "its worktree is no longer on %s; switch back there", p.Branch)
	}
	_, err = p.git.run("checkout", "--quiet", "-B", p.Branch)
	return said, err
}

func (p *Place) callOffRebase() (said string, err error) {
	changed, err := p.changes("--untracked-files=no")
	if err != nil {
		return "", err
	}
	if said, err = p.setAside(changed, "had been changed in an unfinished rebase, which is called off"); err != nil {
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
	out, err := p.git.run("diff", "--name-only", "-z", "--diff-filter=U")
	if err != nil {
		return err
	}
	// The hooks have their say when the resolved files are committed.
	commit := []string{"commit", "--quiet", "--no-edit", "--no-verify", "--cleanup=strip"}
	if out != "" {
		withPaths := func(args ...string) error {
			_, err := git{dir: p.Root, stdin: strings.NewReader(out)}.run(args...)
			return err
		}
		// The reset settles a submodule that is not checked out, of which the files have no version.
		err = cmp.Or(
			withPaths("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "MERGE_HEAD"),
			withPaths("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
		)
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
	// The markers are labelled with the commit, by which a landing finds those that were left in.
	_, err = p.git.run("merge", "--quiet", "--no-squash", "--no-autostash", "--no-verify", "--ff", "--commit", "-m", mergeMessage(base.Name, p.Branch), base.Commit)
	if err != nil && p.isMerging() {
		err = p.commitOpenMerge()
	}
	return warnings, err
}

func mergeMessage(from, into string) string {
	return fmt.Sprintf("Merge branch '%s' into %s", from, into)
}
