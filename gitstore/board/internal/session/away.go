package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/change"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/store"
)

// A rule first runs in the caller's checkout. If it finds that its change belongs on another branch, it runs
// again there, and checks that anew under the clone's lock.

// attempt runs rule on the branch where its change belongs.
func (s *Session) attempt(ctx context.Context, rule func(*change.Change) error) attempted {
	const mostRedirects = 8
	a, home := s.attemptHere(ctx, rule), ""
	for range mostRedirects {
		to, isRedirect := errors.AsType[*change.Redirect](a.err)
		switch {
		case isRedirect && to.Branch != "":
			a, home = s.attemptAway(ctx, to.Branch, a.callers, rule), to.Branch
		case isRedirect, errors.Is(a.err, store.ErrBranchMoved):
			a = s.attemptHere(ctx, rule)
		default:
			a.ask.Used = a.ask.Used && a.err == nil
			return a
		}
	}
	return attempted{err: answer.Errorf(answer.Busy, "", "nothing was changed, because this belongs on %s, whose worktree does not have the task as that branch has committed it; "+
		"commit or restore what `git status .tasks` shows there, and try again", home)}
}

func (s *Session) attemptHere(ctx context.Context, rule func(*change.Change) error) (a attempted) {
	a.Written, a.err = s.checkout.Update(ctx, func(tx *store.Tx) error {
		a.callers = tx.Branch
		return s.run(ctx, &a, tx, s.viewOf(tx.Snapshot), rule)
	})
	return a
}

// attemptAway writes to a branch through the worktree that has it, or else to its ref.
func (s *Session) attemptAway(ctx context.Context, branch, callers string, rule func(*change.Change) error) (a attempted) {
	a.callers = callers
	patience, cancel := context.WithTimeoutCause(ctx, 30*time.Second, answer.Errorf(answer.Busy, "", "nothing was changed, because the worktree of %s is being added or removed; try again", branch))
	defer cancel()
	unlock, err := s.Repo().LockWorktreeOf(patience, branch)
	if err != nil {
		a.err = cmp.Or(context.Cause(patience), err)
		return a
	}
	defer unlock()
	files, err := s.storeFor(branch)
	if err == nil {
		a.Written, err = files.UpdateBranch(ctx, branch, func(tx *store.Tx) error {
			return s.run(ctx, &a, tx, s.viewFrom(nil, tx.Snapshot), rule)
		})
	}
	a.err = err
	if isAboutTheCheckout(err) {
		a.err = answer.Within("nothing was changed, because this belongs on "+branch+", and there", err)
	}
	return a
}

// isAboutTheCheckout reports whether an error, which may be nil, tells of files or of git, and so must say where.
func isAboutTheCheckout(err error) bool {
	_, isRedirect := errors.AsType[*change.Redirect](err)
	if err == nil || isRedirect || errors.Is(err, store.ErrBranchMoved) {
		return false
	}
	_, isRefusal := errors.AsType[*git.Refusal](err)
	return isRefusal || slices.Contains([]answer.Code{answer.Busy, answer.Storage}, answer.AsError(err).Code)
}

// storeFor returns the store that can write to a branch. That of another worktree is opened for this call only,
// or a server would come to keep the board in memory once for each worker.
func (s *Session) storeFor(branch string) (*store.Store, error) {
	root, err := s.checkout.RootOf(branch)
	if err != nil || root == "" || s.checkout.IsAt(root) {
		return s.checkout.Store, err
	}
	opts := s.opts
	opts.Watch, opts.Alone = false, false
	files, err := store.Open(root, opts)
	if err == nil {
		s.visited = append(s.visited, files)
	}
	return files, err
}

// leave closes the stores of other worktrees.
func (s *Session) leave() {
	for _, files := range s.visited {
		_ = files.Close() // all that was acknowledged is already on disk
	}
	s.visited = nil
}

// viewAfter returns the board after a write, as the caller's own checkout shows it.
func (s *Session) viewAfter(ctx context.Context, a attempted) *view.View {
	if !a.Away() {
		return s.viewOf(a.Snapshot)
	}
	snap, err := s.checkout.View(context.WithoutCancel(ctx), func(*store.Snapshot) {})
	if err != nil { // the change has landed, so nothing may fail the call
		return s.viewFrom(nil, a.Snapshot)
	}
	return s.viewOf(snap)
}
