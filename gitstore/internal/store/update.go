package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"baton/gitstore/internal/git"
)

// Written is what came of an Update.
type Written struct {
	// Snapshot is the files afterwards.
	Snapshot *Snapshot
	// Changed means that something was staged, also in a dry run.
	Changed bool
	// Commit is "" if none was made.
	Commit   string
	Warnings []string
}

// landed records what a commit on top of w's Snapshot has returned. It passes on an error that means that nothing landed.
func (w *Written) landed(head git.Head, err error) error {
	if errors.Is(err, git.ErrUnsynced) {
		w.Warnings = append(w.Warnings, err.Error())
	} else if err != nil {
		return err
	}
	if head != w.Snapshot.head {
		w.Commit = head.Commit.String()
	}
	return nil
}

type busyError struct{ error }

func (busyError) Is(target error) bool { return target == ErrBusy }

// Update runs change while holding the clone's lock, and commits what it staged.
// If change or the commit fails, nothing has changed. change may run more than
// once, and must return the errors of Tx's methods, wrapped or not.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) (Written, error) {
	return s.update(ctx, func() (*Snapshot, error) { return s.refresh(nil) }, change)
}

// update is Update on the Snapshots that look gives.
func (s *Store) update(ctx context.Context, look func() (*Snapshot, error), change func(*Tx) error) (Written, error) {
	if err := s.warmUp(); err != nil {
		return Written{}, err
	}
	var w Written
	err := s.repo.Locked(ctx, func(lock *git.Lock) (err error) {
		w, err = s.retry(func() (Written, error) { return s.attempt(ctx, lock, look, change) })
		return err
	})
	return w, markBusy(err)
}

// retry makes attempts until one does not lose a race.
func (s *Store) retry(attempt func() (Written, error)) (Written, error) {
	const tries, patience = 10, 5 * time.Second
	for try, began := 1, time.Now(); try <= tries || time.Since(began) < patience; try++ {
		w, err := attempt()
		if !errors.Is(err, git.ErrStale) {
			return w, err
		}
		if try > 1 {
			s.mu.Lock()
			s.files.Distrust()
			s.mu.Unlock()
		}
	}
	return Written{}, busyError{errors.New("the branch or the task's file kept changing during the write; try again")}
}

// warmUp does before the lock is taken the reading that would keep other writers waiting.
func (s *Store) warmUp() error {
	s.mu.Lock()
	slow := s.opts.Watch || s.files.Cold()
	s.mu.Unlock()
	if !slow {
		return nil
	}
	_, err := s.refresh(nil)
	return err
}

func markBusy(err error) error {
	if _, ok := errors.AsType[*git.BusyError](err); ok {
		return busyError{err}
	}
	return err
}

func (s *Store) attempt(ctx context.Context, lock *git.Lock, look func() (*Snapshot, error), change func(*Tx) error) (Written, error) {
	snap, err := look()
	if err != nil {
		return Written{}, err
	}
	tx := s.newTx(snap)
	if err := change(tx); err != nil {
		return Written{}, err
	}
	w, err := s.commit(ctx, lock, tx)
	for i := 0; err == nil && !tx.dryRun && i < len(tx.after); i++ {
		if err := tx.after[i](w); err != nil {
			w.Warnings = append(w.Warnings, "the change is made, but others could not be told of it: "+err.Error())
		}
	}
	return w, err
}

func (s *Store) commit(ctx context.Context, lock *git.Lock, tx *Tx) (Written, error) {
	snap := tx.Snapshot
	w := Written{Snapshot: snap, Warnings: tx.warnings}
	if len(tx.staged) == 0 && !tx.setUp {
		return w, nil
	}
	plan, err := tx.plan()
	if err == nil {
		var withheld bool
		if withheld, err = tx.withhold(plan); withheld {
			w.Warnings = append(w.Warnings, "a text that was redacted earlier has been left out")
		}
	}
	w.Changed = len(tx.staged) > 0
	if err != nil || tx.dryRun {
		return w, err
	}
	if w.Changed {
		if err := ctx.Err(); err != nil {
			return Written{}, err
		}
		if snap.noWorktree {
			return s.commitToBranch(ctx, lock, plan, w)
		}
		if err := w.landed(lock.Commit(ctx, plan)); err != nil {
			return Written{}, err
		}
	}

	// The change has landed, so from here on nothing may fail the call.
	if err := s.registerDriver(context.WithoutCancel(ctx)); err != nil {
		w.Warnings = append(w.Warnings, "the merge driver could not be registered in git's config: "+err.Error())
	}
	_ = s.unmarkLanded(context.WithoutCancel(ctx), snap.Heads) // the next write tries again
	staged := slices.Collect(maps.Keys(tx.staged))
	after, err := s.refresh(staged)
	if err != nil {
		w.Warnings = append(w.Warnings, "the change is committed, but git could not be read again: "+err.Error())
		after = new(*snap)
		s.mu.Lock()
		files, _ := s.files.Reread(snap.Heads.Own().Tasks, staged) // without them, the result shows the files from before
		s.mu.Unlock()
		after.Files = cmp.Or(files, snap.Files)
	}
	w.Snapshot = after
	return w, nil
}

// Move takes the current branch from one commit to another, and with it the files in which they differ.
// It answers busy if the branch is no longer at from.
func (s *Store) Move(ctx context.Context, from git.Head, onto git.OID, why string) error {
	err := s.repo.Locked(ctx, func(lock *git.Lock) error { return lock.Move(ctx, from, onto, why) })
	if errors.Is(err, git.ErrStale) {
		return busyError{errors.New("the branch has moved meanwhile, and nothing was changed; try again")}
	}
	return markBusy(err)
}
