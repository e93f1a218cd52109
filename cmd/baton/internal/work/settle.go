package work

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"baton/gitstore/board"
)

// This file readies a run's worktree for its next agent, which may be one that cannot run git.

// Settle ends what a killed Baton or an agent has left git in the middle of, and returns to the place's branch.
// A merge is committed, with its conflicts left in the files. A rebase is called off, and log, which may be nil,
// gets the changes that went with it.
func (p *Place) Settle(log io.Writer) error {
	underWay := func(name string) bool { return exists(filepath.Join(p.Board.GitDir(), name)) }
	if underWay("MERGE_HEAD") {
		_, err := p.commitOpenMerge()
		return err
	}
	if underWay("rebase-merge") || underWay("rebase-apply") {
		if patch, _ := p.git.run("diff", "--no-ext-diff", "--no-color", "HEAD"); log != nil && patch != "" { // the branch has all that was committed
			fmt.Fprintf(log, "baton: a rebase was left unfinished, and is called off. It had got this far:\n%s\n", patch)
		}
		if _, err := p.git.run("rebase", "--abort"); err != nil {
			return err
		}
	}
	if underWay("CHERRY_PICK_HEAD") || underWay("REVERT_HEAD") || underWay("sequencer") {
		if _, err := p.git.run("cherry-pick", "--quit"); err != nil { // which leaves the files
			return err
		}
	}
	if p.git.branch() == p.Branch {
		return nil
	}
	if !p.git.contains("HEAD", heads+p.Branch) {
		return refusal(board.Conflict, "its worktree is no longer on %s; switch back there", p.Branch)
	}
	_, err := p.git.run("checkout", "--quiet", "-B", p.Branch)
	return err
}

// commitOpenMerge commits a merge that has stopped. In the commit a file that conflicts is as the other side has
// it, and in the worktree it keeps its markers. So no commit has markers, and the board can be written to again.
func (p *Place) commitOpenMerge() (conflicts []string, err error) {
	out, err := p.git.run("diff", "--name-only", "-z", "--diff-filter=U")
	if err == nil && out != "" {
		_, err = git{dir: p.Root, stdin: strings.NewReader(out)}.run("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "MERGE_HEAD")
	}
	if err == nil { // the hooks have their say when the resolved files are committed
		_, err = p.git.run("commit", "--quiet", "--no-edit", "--no-verify", "--cleanup=strip")
	}
	return names(out), err
}

// CatchUp gives the branch all that base has. It returns the files in which the two conflict. Those are left
// uncommitted, with git's markers.
func (p *Place) CatchUp(ctx context.Context, base Base) (conflicts []string, err error) {
	l := &landing{Place: p, Target: Target{Into: base.Name, Force: true}, base: base}
	if err := l.review(ctx); err != nil || l.Fork == base.Commit {
		return nil, err
	} else if l.Fork != l.Tip && l.update(ctx) == nil {
		return nil, nil
	}
	// The markers are labelled with the commit, by which a landing finds those that were left in.
	_, err = p.git.run("merge", "--quiet", "--no-squash", "--no-autostash", "--no-verify", "--ff", "--commit", "-m", mergeMessage(base.Name, p.Branch), base.Commit)
	if err != nil && exists(filepath.Join(p.Board.GitDir(), "MERGE_HEAD")) {
		return p.commitOpenMerge()
	}
	return nil, err
}

func mergeMessage(from, into string) string {
	return fmt.Sprintf("Merge branch '%s' into %s", from, into)
}
