package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"baton/gitstore/internal/inherit"

	"github.com/gofrs/flock"
)

// timing holds every wait and time limit.
type timing struct {
	quiet      time.Duration // for how long nothing must have been staged
	quietLimit time.Duration // how long a write waits for that
	patience   time.Duration // how long it waits for a git command or a lock of git's
	turn       time.Duration // how much of that at a time it keeps the clone's other writers waiting
	pause      time.Duration // the longest that git commands are kept from starting
	sign       time.Duration // how long a signer may take
	fetch      time.Duration // how long git may take to deliver an object
}

var defaultTiming = timing{
	quiet:      150 * time.Millisecond,
	quietLimit: 500 * time.Millisecond,
	patience:   2 * time.Second,
	turn:       100 * time.Millisecond,
	pause:      time.Second,
	sign:       30 * time.Second,
	fetch:      45 * time.Second,
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Lock is the right to write to the clone. It belongs to one goroutine at a time.
type Lock struct {
	repo *Repo
	file *flock.Flock
	// retrying is set once a write has lost a race.
	retrying bool
}

// Locked runs do under the clone's [Lock]. If a git command is in its way, it waits
// a short while for that to end, without the lock, and runs do again.
func (r *Repo) Locked(ctx context.Context, do func(*Lock) error) error {
	attempt := func() error {
		l, err := r.Lock(ctx)
		if err != nil {
			return err
		}
		defer l.Unlock()
		return do(l)
	}
	var deadline time.Time
	for {
		err := attempt()
		deadline = cmp.Or(deadline, time.Now().Add(r.timing.patience))
		if busy, ok := errors.AsType[*BusyError](err); !ok {
			return err
		} else if !busy.await(ctx, deadline) {
			return cmp.Or(ctx.Err(), err)
		}
	}
}

// Lock queues for the clone's one lock, which excludes other processes and goroutines,
// and then finishes or drops an interrupted write in any worktree of the clone.
func (r *Repo) Lock(ctx context.Context) (*Lock, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// A blocking flock can't be interrupted, so a waiter that gives up leaves it to a goroutine.
	l := &Lock{repo: r}
	done := make(chan error)
	go func() {
		err := l.acquire()
		select {
		case done <- err:
		case <-ctx.Done():
			l.Unlock()
		}
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err == nil && r.NeedsRecovery() {
		err = l.recover(ctx)
	}
	if err != nil {
		l.Unlock()
		return nil, err
	}
	return l, nil
}

// acquire passes a turnstile first. Without it, a process that has just
// unlocked would take the lock again before a waiter has woken up.
func (l *Lock) acquire() error {
	turnstile, err := l.repo.flock("queue")
	if err != nil {
		return err
	}
	defer discard(turnstile.Unlock)
	l.file, err = l.repo.flock("lock")
	return err
}

func (r *Repo) flock(name string) (*flock.Flock, error) {
	path := r.statePath(name)
	for {
		if !exists(path) && !exists(filepath.Join(r.CommonDir, "HEAD")) {
			return nil, fmt.Errorf("%w: %s is gone", ErrNoRepo, r.CommonDir)
		}
		f := inherit.Flock(path)
		err := f.Lock()
		if absent(err) { // its folder could not be made, or has just been deleted
			if err = inherit.MkdirAll(r.StateDir()); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, fmt.Errorf("taking the write lock: %w", err)
		}
		held, err := f.Stat()
		if err != nil {
			discard(f.Unlock)
			return nil, err
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return f, nil
		}
		discard(f.Unlock) // someone deleted the file while we waited on it
	}
}

// Unlock releases the lock. Calling it again does nothing.
func (l *Lock) Unlock() {
	if l.repo == nil {
		return
	}
	if l.file != nil {
		l.repo.pause.end()
		discard(l.file.Unlock)
	}
	<-l.repo.turn
	*l = Lock{}
}

// Sweep removes the files that earlier writes have set aside.
func (l *Lock) Sweep() error { return os.RemoveAll(l.repo.scratchDir()) }

// LockWorktreeOf waits until nobody else is adding, removing or visiting the worktree of a branch. Git takes a while
// to add or remove one, and meanwhile its files look as if someone had deleted them. Take it before the clone's lock.
func (r *Repo) LockWorktreeOf(ctx context.Context, branch string) (unlock func(), err error) {
	const files = 32 // which the branches share, so that none has to be cleared away
	f := inherit.Flock(filepath.Join(r.statePath("worktree-locks"), fmt.Sprint(crc32.ChecksumIEEE([]byte(branch))%files)))
	if _, err := f.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { discard(f.Unlock) }, nil
}
