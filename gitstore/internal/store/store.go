package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/index"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/neighbour"
	"baton/gitstore/internal/redaction"
	"baton/schema"
)

// ErrBusy is wrapped by the error of a write that git, or a person using it, is in the way of.
var ErrBusy = errors.New("the repository is busy")

// ErrNoRepository is wrapped by the error of Open for a folder that is in no git repository.
var ErrNoRepository = git.ErrNoRepo

// Options configures a Store. The zero value suits a short-lived program.
type Options struct {
	// Watch makes repeated calls cheaper by following changes to the files
	// instead of checking each one every time. Servers set it.
	Watch bool
	// Now is the clock; nil means time.Now.
	Now func() time.Time
	// NewID proposes the id of each new file; nil means a random one. With Now, it makes a run repeatable.
	NewID func() string
	// Program is the path of the baton command, which git is to run in merges. Without it, git looks on its PATH.
	Program string
	// Alone says that only this program is running git in the worktree. A write then need not wait, after files
	// have been staged, for a commit that may follow.
	Alone bool
	// Progress, if set, is told how far a slow first reading of the files has come.
	Progress func(done, total int)
}

// Store is the task files of one worktree.
type Store struct {
	Checkout
	opts Options

	mu         sync.Mutex // guards the rest; never held while waiting for the clone's lock
	files      *index.Index
	neighbours *neighbour.Tracker
	latest     *Snapshot
	// wiped is the clone's wipe stamp as it was at Open. If it changes, what the caches hold must not be saved.
	wiped string
}

// Open returns the store of the worktree that contains dir. It creates nothing.
func Open(dir string, opts Options) (*Store, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.NewID == nil {
		opts.NewID = schema.NewID
	}
	if opts.Alone {
		repo.SkipQuiet()
	}
	a := archive.New(repo)
	return &Store{
		wiped:    wipeStamp(repo),
		Checkout: Checkout{repo, a, redaction.Open(a)}, opts: opts,
		files:      index.New(repo, index.Options{Watch: opts.Watch, Progress: opts.Progress}),
		neighbours: neighbour.New(a, opts.Watch),
	}, nil
}

// Close saves the caches and releases the store's files and child processes.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	save := s.wiped == wipeStamp(s.repo)
	s.files.Close(save)
	s.neighbours.Close(save)
	return s.repo.Close()
}

// Repo is the worktree that s writes to.
func (s *Store) Repo() *git.Repo { return s.repo }

// View returns a Snapshot, and calls read on it. All files that read asks for are from one moment between two
// writes. read may be called more than once. With a watcher, the Snapshot stays the same while nothing
// changes.
func (s *Store) View(ctx context.Context, read func(*Snapshot)) (*Snapshot, error) {
	// A write renames its files in one by one. What was read counts only if no
	// write was under way at the end, and none finished in between.
	for range 3 {
		snap, err := s.look(read)
		if !s.repo.NeedsRecovery() {
			if err != nil {
				return nil, err
			}
			if head, err := s.repo.Head(); err != nil || head == snap.head {
				return snap, err
			}
		} else if !s.opts.Watch {
			break
		}
	}
	return s.ViewLocked(ctx, read)
}

// ViewLocked is View, but runs read once, while no write is under way.
func (s *Store) ViewLocked(ctx context.Context, read func(*Snapshot)) (*Snapshot, error) {
	// Taking the lock waits for a write, or finishes it if its process died.
	// Where the lock cannot be had, as in a read-only clone, reads still go on.
	if lock, err := s.repo.Lock(ctx); err == nil {
		defer lock.Unlock()
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s.look(read)
}

func (s *Store) look(read func(*Snapshot)) (*Snapshot, error) {
	snap, err := s.refresh(nil)
	if err == nil {
		read(snap)
	}
	return snap, err
}

// refresh makes the Snapshot of the present. After a commit, written has its files, and nothing else is read again.
func (s *Store) refresh(written []string) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.repo.Head()
	if err != nil {
		return nil, err
	}
	set, err := s.neighbours.Refresh(head, written != nil)
	if err != nil {
		return nil, err
	}
	s.files.Secrets = func() schema.Secrets { return s.secrets(set) }
	var files *index.Files
	if written != nil {
		files, err = s.files.Reread(set.Own().Tasks, written)
	} else {
		files, err = s.files.Refresh(set.Own().Tasks)
	}
	if err != nil {
		return nil, err
	}
	if old := s.latest; old != nil && old.onDisk == files && old.Heads == set && old.head == head {
		return old, nil
	}
	if written == nil && files.AllMissing() {
		return nil, fmt.Errorf("the files that git tracks in %s are missing from this checkout, so there is no board to show; %s", layout.Dir, s.cureForMissing(layout.Dir))
	}
	snap, err := s.teamSnapshot(head, files, set)
	if err == nil {
		s.latest = snap
	}
	return snap, err
}

// teamSnapshot is newSnapshot with the default branch's settings.
func (s *Store) teamSnapshot(head git.Head, files *index.Files, set *neighbour.Set) (*Snapshot, error) {
	snap, err := newSnapshot(s.Checkout, head, files, set)
	if err != nil {
		return nil, err
	}
	snap.landed, err = s.landedConfigs(set, snap.ConfigFile)
	snap.Remote = remoteOf(set, snap.landed)
	return snap, err
}
