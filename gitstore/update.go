package gitstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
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

func (w *Written) warnUnread(err error) {
	w.Warnings = append(w.Warnings, "the change is committed, but the board could not be read again: "+err.Error())
}

type busyError struct{ error }

func (busyError) Is(target error) bool { return target == ErrBusy }

// Update runs change while holding the clone's lock, and commits what it staged.
// If change or the commit fails, nothing has changed. change may run more than
// once, and must return the errors of Tx's methods, wrapped or not.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) (Written, error) {
	if s.watch || s.cold() { // before the lock, so as not to keep other writers waiting
		if _, err := s.whole(); err != nil {
			return Written{}, err
		}
	}
	return s.update(ctx, s.whole, change)
}

func (s *Store) cold() bool {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	return s.files.Cold()
}

// update is Update on the Snapshot that look makes for each attempt.
func (s *Store) update(ctx context.Context, look func() (*Snapshot, error), change func(*Tx) error) (Written, error) {
	lock, err := s.repo.Lock(ctx)
	if err != nil {
		return Written{}, markBusy(err)
	}
	defer lock.Unlock()

	const tries, patience = 10, 5 * time.Second
	for try, began := 1, time.Now(); try <= tries || time.Since(began) < patience; try++ {
		w, err := s.attempt(ctx, lock, look, change)
		if !errors.Is(err, git.ErrStale) {
			return w, markBusy(err)
		}
		if try > 1 && s.watch {
			s.filesMu.Lock()
			s.files.Distrust()
			s.filesMu.Unlock()
		}
	}
	return Written{}, busyError{errors.New("the branch or the task's file kept changing during the write; try again")}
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
	w := Written{Snapshot: snap}
	if len(tx.staged) == 0 && !tx.setUp {
		return w, nil
	}
	plan, err := tx.plan()
	if w.Changed = len(tx.staged) > 0; err != nil || tx.dryRun {
		return w, err
	}
	if w.Changed {
		if err := ctx.Err(); err != nil {
			return Written{}, err
		}
		head, err := lock.Commit(ctx, plan)
		if err != nil {
			return Written{}, err
		}
		if head != snap.head {
			w.Commit = head.Commit.String()
		}
	}

	// The change has landed, so from here on nothing may fail the call.
	if err := s.registerDriver(context.WithoutCancel(ctx)); err != nil {
		w.Warnings = append(w.Warnings, "the merge driver could not be registered in git's config: "+err.Error())
	}
	if snap.partial {
		w.Snapshot = tx.outcome()
		return w, nil
	}
	after, err := s.refresh(func() ([]cache.Change, error) { return s.files.Reread(slices.Collect(maps.Keys(tx.staged))), nil })
	if err != nil {
		w.warnUnread(err)
		after = tx.outcome()
	}
	w.Snapshot = after
	return w, nil
}

// outcome is the transaction's Snapshot with the staged files in place.
func (tx *Tx) outcome() *Snapshot {
	var changes []cache.Change
	for p, data := range tx.staged {
		change := cache.Change{Old: tx.read[p].File}
		if data != nil && layout.Of(p).Kind != layout.Other {
			change.New = cache.Parse(p, "", data)
		}
		changes = append(changes, change)
	}
	snap, err := newSnapshot(tx.repo, tx.head, tx.with(changes), tx.neighbours)
	if err != nil { // only a config of a newer format, which no transaction writes
		return tx.Snapshot
	}
	snap.Remote, snap.partial = tx.Remote, tx.partial
	return snap
}

func (s *Store) registerDriver(ctx context.Context) error {
	const key = "merge.baton.driver"
	if driver, err := s.repo.Config(key); err != nil || driver != "" {
		return err
	}
	return s.repo.SetConfig(ctx, key, mergeDriver)
}

// plan turns what is staged into commits: hand edits first, then adoptions, then the change.
func (tx *Tx) plan() (git.Plan, error) {
	plan := git.Plan{Parent: tx.head, Expect: map[string]git.OID{}, Progress: tx.report}
	committed, err := committedAt(tx.repo, tx.head.Commit)
	if err == nil {
		err = tx.addBoilerplate(committed)
	}
	if err != nil {
		return plan, err
	}
	adopted := map[string]bool{}
	for _, f := range tx.adopted {
		adopted[f.Path] = true
	}
	var files, handEdits []git.File
	var handEdited []string
	for _, p := range slices.Sorted(maps.Keys(tx.staged)) {
		data := tx.staged[p]
		old, onDisk := tx.read[p]
		if data == nil && !onDisk && !adopted[repoPath(p)] {
			continue // filed and moved on within this transaction
		}
		files = append(files, git.File{Path: repoPath(p), Data: data, Remove: data == nil})
		if plan.Expect[repoPath(p)] = ""; !onDisk {
			continue
		}
		plan.Expect[repoPath(p)] = old.Blob
		if blob, err := committed.blob(p); err != nil {
			return plan, err
		} else if blob != old.Blob {
			handEdits, handEdited = append(handEdits, git.File{Path: repoPath(p), Data: old.data}), append(handEdited, old.ID)
		}
	}
	prepare := func(verb, subject string, ids []string, files []git.File) {
		what := fmt.Sprintf("%d files", len(ids))
		if len(ids) == 1 {
			what = ids[0]
		}
		if len(files) > 0 {
			m := Message{Verb: verb, Subject: subject + what, Tasks: ids, Agent: tx.message.Agent}
			plan.Steps = append(plan.Steps, git.Step{Message: m.String(), Files: files})
		}
	}
	prepare("record", "a hand edit of ", handEdited, handEdits)
	prepare("adopt", "", tx.adoptees, tx.adopted)
	plan.Steps = append(plan.Steps, git.Step{Message: tx.message.String(), Files: files})
	return plan, nil
}

// committedFiles looks up paths in one commit's tasks folder, reading each sub-folder once.
type committedFiles struct {
	repo    *git.Repo
	tree    git.OID
	folders map[string]map[string]git.OID
}

func committedAt(repo *git.Repo, commit git.OID) (*committedFiles, error) {
	c := &committedFiles{repo: repo, folders: map[string]map[string]git.OID{}}
	if commit == "" {
		return c, nil
	}
	read, err := repo.ReadCommit(commit)
	if err == nil {
		c.tree = read.Tree
	}
	return c, err
}

// blob is "" for a path that is not there.
func (c *committedFiles) blob(p string) (git.OID, error) {
	dir, name := path.Split(repoPath(p))
	if c.folders[dir] == nil && c.tree != "" {
		folder, err := c.repo.Lookup(c.tree, strings.TrimSuffix(dir, "/"))
		var entries []git.TreeEntry
		if err == nil && folder.IsDir() {
			entries, err = c.repo.ReadTree(folder.ID)
		}
		if err != nil {
			return "", err
		}
		c.folders[dir] = make(map[string]git.OID, len(entries))
		for _, e := range entries {
			c.folders[dir][e.Name] = e.ID
		}
	}
	return c.folders[dir][name], nil
}
