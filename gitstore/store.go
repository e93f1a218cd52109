package gitstore

import (
	"context"
	"errors"
	"strings"
	"sync"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/neighbour"
)

// ErrBusy is wrapped by the error of a write that git, or a person using it, is in the way of.
var ErrBusy = errors.New("the repository is busy")

// ErrNoRepository is wrapped by the error of Open for a folder that is in no git repository.
var ErrNoRepository = git.ErrNoRepo

// Options configures a Store. The zero value suits a short-lived program.
type Options struct {
	// Watch follows changes to the files instead of checking each at every call.
	Watch bool
	// MapCache maps the read cache into memory, which is faster than copying it. That
	// memory is never released, so it is for a program that opens one store and ends.
	MapCache bool
	// Progress, if set, is told how far the reading of many files has come.
	Progress func(done, total int)
}

// Store is the task files of one worktree.
type Store struct {
	repo  *git.Repo
	watch bool

	filesMu sync.Mutex // taken after mu
	files   *cache.Cache

	mu         sync.Mutex // guards the rest; never held while waiting for the clone's lock
	neighbours *neighbour.Tracker
	tables     *tables
	configs    [2]committedConfig // of the default branch and its upstream
	latest     *Snapshot
}

// Open returns the store of the worktree that contains dir. It creates nothing.
func Open(dir string, opts Options) (*Store, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Store{
		repo: repo, watch: opts.Watch, tables: new(tables),
		files:      cache.New(repo, cache.Options{Watch: opts.Watch, Map: opts.MapCache, Progress: opts.Progress}),
		neighbours: neighbour.New(repo, opts.Watch, movesForward),
	}, nil
}

// Close saves the caches and releases the store's files and child processes.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	s.files.Close()
	s.neighbours.Close()
	return s.repo.Close()
}

// Root is the top folder of the worktree.
func (s *Store) Root() string { return s.repo.Root }

// StateDir is the folder, shared by the clone's worktrees, for what is never committed.
func (s *Store) StateDir() string { return s.repo.StateDir() }

// Worktree is one worktree of the clone.
type Worktree struct {
	Root   string
	Branch string // "" on a detached HEAD
}

// Worktrees lists the clone's worktrees whose folders exist, this one included.
func (s *Store) Worktrees() ([]Worktree, error) {
	all, err := s.repo.Worktrees()
	var trees []Worktree
	for _, w := range all {
		if !w.Stale {
			trees = append(trees, Worktree{w.Root, branchOf(w.Head)})
		}
	}
	return trees, err
}

func branchOf(head git.Head) string { return strings.TrimPrefix(head.Ref, "refs/heads/") }

// View returns the files as they are now. While nothing changes it is the same Snapshot.
func (s *Store) View(ctx context.Context) (*Snapshot, error) { return s.steady(ctx, s.whole) }

// steady returns what look finds between two writes.
func (s *Store) steady(ctx context.Context, look func() (*Snapshot, error)) (*Snapshot, error) {
	// A write renames its files in one by one. What was read counts only if no
	// write was under way at the end, and none finished in between.
	for range 3 {
		snap, err := look()
		if err != nil {
			return nil, err
		}
		if !s.repo.NeedsRecovery() {
			if head, err := s.repo.Head(); err != nil || head == snap.head {
				return snap, err
			}
		} else if !s.watch {
			break
		}
	}
	// Taking the lock waits for that write, or finishes it if its process died.
	// Where the lock cannot be had, as in a read-only clone, reads still go on.
	if lock, err := s.repo.Lock(ctx); err == nil {
		defer lock.Unlock()
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return look()
}

func (s *Store) whole() (*Snapshot, error) { return s.refresh(s.files.Refresh) }

// refresh makes the Snapshot of HEAD and of the files as scan finds them.
func (s *Store) refresh(scan func() ([]cache.Change, error)) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.repo.Head()
	if err != nil {
		return nil, err
	}
	s.filesMu.Lock()
	changes, err := scan()
	s.filesMu.Unlock()
	if err != nil {
		return nil, err
	}
	s.tables = s.tables.with(changes)
	set, err := s.neighbours.Refresh(head)
	if err != nil {
		return nil, err
	}
	old := s.latest
	if old != nil && old.tables == s.tables && old.neighbours == set && old.head == head {
		return old, nil
	}
	snap, err := s.snapshot(head, s.tables, set)
	if err != nil {
		return nil, err
	}
	if old != nil {
		snap.Generation = old.Generation + 1
	}
	s.latest = snap
	return snap, nil
}

func (s *Store) snapshot(head git.Head, t *tables, set *neighbour.Set) (*Snapshot, error) {
	snap, err := newSnapshot(s.repo, head, t, set)
	if err == nil {
		snap.Remote, err = s.remoteOf(head, set, t)
	}
	return snap, err
}
