package work

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/board"
)

// This file readies a run's worktree for its next agent, which may be one that cannot run git.

// Settle ends what a killed Baton or an agent has left git in the middle of, and returns to the place's branch.
// A merge is committed with its conflicts. A rebase is called off, and log, which may be nil,
// gets the changes that went with it.
func (p *Place) Settle(log io.Writer) error {
	underWay := func(name string) bool { return exists(filepath.Join(p.Board.GitDir(), name)) }
	if underWay("MERGE_HEAD") {
		return p.commitOpenMerge()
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

// Conflicts lists the files in which a merge since base has conflicted, and that nobody has changed since.
func (p *Place) Conflicts(base Base) (files []string, err error) {
	out, err := p.git.run("rev-list", "--merges", "--parents", "--fixed-strings", "--grep="+conflictsLeft, base.Commit+"..HEAD")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line) // the merge and its parents
		_, conflicts, mergeErr := p.git.mergedTree(ids[1], ids[2])
		since, diffErr := p.git.run("diff", "--name-only", "-z", "--no-renames", ids[0])
		if err := cmp.Or(mergeErr, diffErr); err != nil {
			return nil, err
		}
		changed := names(since)
		files = append(files, slices.DeleteFunc(conflicts, func(path string) bool { return slices.Contains(changed, path) })...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// CatchUp gives the branch all that base has. Where the two conflict, the files get git's markers.
func (p *Place) CatchUp(ctx context.Context, base Base) error {
	l := &landing{Place: p, Target: Target{Into: base.Name, Force: true}, base: base}
	if err := l.review(ctx); err != nil || l.Fork == base.Commit {
		return err
	} else if l.Fork != l.Tip && l.update(ctx) == nil {
		return nil
	}
	// The markers are labelled with the commit, by which a landing finds those that were left in.
	_, err := p.git.run("merge", "--quiet", "--no-squash", "--no-autostash", "--no-verify", "--ff", "--commit", "-m", mergeMessage(base.Name, p.Branch), base.Commit)
	if err != nil && exists(filepath.Join(p.Board.GitDir(), "MERGE_HEAD")) {
		return p.commitOpenMerge()
	}
	return err
}

func mergeMessage(from, into string) string {
	return fmt.Sprintf("Merge branch '%s' into %s", from, into)
}
