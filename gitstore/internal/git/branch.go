package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/internal/failpoint"
	"baton/gitstore/internal/inuse"
)

// CommitToBranch is [Lock.Commit] for a plan whose parent is a branch that no worktree has. It moves only that
// branch. It answers [ErrStale] if the branch has moved, or a worktree has come to have it.
func (l *Lock) CommitToBranch(ctx context.Context, p Plan) (Head, error) {
	w, err := l.repo.newWrite()
	if err != nil {
		return Head{}, err
	}
	defer w.scratch.close()
	w.parent, w.head, w.now, w.toBranch = p.Parent, p.Parent, cmp.Or(p.At, w.now), true

	drafts, err := w.buildTrees(p.Steps)
	if err != nil || len(drafts) == 0 {
		return w.head, err
	}
	if err := w.checkFilters(ctx); err != nil {
		return Head{}, err
	}
	if err := w.buildCommits(ctx, drafts); err != nil {
		return Head{}, err
	}
	err = w.stageBranch(ctx)
	if err == nil {
		err = l.repo.awaitTurn(ctx, w.lockBranch)
	}
	if err == nil {
		err = cmp.Or(failpoint.Hit("locked"), w.checkBranch(), ctx.Err())
	}
	if err == nil {
		err = w.moveRef(context.WithoutCancel(ctx))
	}
	if err == nil {
		_ = failpoint.Hit("ref")
		w.scratch.keep()
	}
	if err = w.end(err); err != nil && !errors.Is(err, ErrUnsynced) {
		return Head{}, err
	}
	return w.head, err
}

// stageBranch puts the objects on disk. Moving the ref is one step, so the journal names no commit and no file.
// It only lets the next call remove the branch's lock after a kill.
func (w *write) stageBranch(ctx context.Context) error {
	if err := cmp.Or(w.stageObjects(ctx), w.stageRefs(), w.stageOwner()); err != nil {
		return err
	}
	journal, err := (&write{repo: w.repo, scratch: w.scratch, parent: w.parent, head: w.parent}).stageJournal()
	if err != nil {
		return err
	}
	return w.publishWith(journal)
}

// lockBranch takes the branch's lock, unless a git command is running that may be about to check the branch
// out. Such a command has read the branch already, and would leave its worktree behind the new commit.
func (w *write) lockBranch() error {
	trees, err := w.repo.Worktrees()
	if err != nil {
		return err
	}
	for _, tree := range trees {
		for _, p := range processesIn(tree.Root) {
			verb := p.subcommand()
			if descends, _ := (settings{}).isHookOf(p); !descends && slices.Contains([]string{"checkout", "switch", "rebase", "worktree"}, verb) {
				return &BusyError{Cause: "`git " + verb + "` is running, and may check the branch out", over: p.ended}
			}
		}
	}
	if w.repo.format.gitRefs { // git takes the lock itself
		return nil
	}
	lock := w.repo.refPath(w.repo.GitDir, w.parent.Ref) + ".lock"
	if err := w.repo.takeGitLock(lock); err != nil {
		return err
	}
	w.locks = append(w.locks, lock)
	return nil
}

// checkBranch makes sure that the branch is where the caller saw it, and that no worktree depends on that.
func (w *write) checkBranch() error {
	trees, treesErr := w.repo.Worktrees()
	now, err := w.current()
	if err = cmp.Or(err, treesErr); err != nil {
		return err
	} else if now != w.parent {
		return ErrStale
	}
	for _, tree := range trees {
		rebased, _ := inuse.ReadFile(filepath.Join(tree.GitDir, "rebase-merge", "update-refs")) // mostly there is none
		switch has := tree.Head.Ref == w.parent.Ref; {
		case has && tree.Stale:
			return &BusyError{
				Cause: fmt.Sprintf("git has the branch checked out in %s, and that folder is gone", tree.Root),
				cure:  "run `git worktree prune` if it was deleted, or `git worktree repair` in its new place if it was moved, and try again",
			}
		case has:
			return ErrStale
		case slices.Contains(strings.Fields(string(rebased)), w.parent.Ref):
			return &BusyError{Cause: "a git rebase is in progress that will move the branch"}
		}
	}
	return nil
}

// current returns where the ref that the write moves stands now.
func (w *write) current() (Head, error) {
	if !w.toBranch {
		return w.repo.Head()
	}
	ref, err := w.repo.Ref(w.parent.Ref)
	return Head{w.parent.Ref, ref.Commit}, err
}
