package gitstore

import (
	"context"
	"slices"
	"sync"

	"baton/gitstore/internal/cache"
)

// The calls here spare a short-lived program the unpacking of every task. Their
// Snapshots may be partial: they have the config and all that the neighbours say,
// but of this checkout's other files only those that the call names.

// ViewOne is View for a caller that looks at no task or memory of this checkout
// but those whose id begins with prefix. The Snapshot may lack all others.
func (s *Store) ViewOne(ctx context.Context, prefix string) (*Snapshot, error) {
	if prefix == "" || !s.narrows() {
		return s.View(ctx)
	}
	return s.steady(ctx, func() (*Snapshot, error) { return s.glance(prefix) })
}

// UpdateOne is Update for a change that looks at no task of this checkout but
// those whose id begins with prefix, and files none. Its Snapshots may lack all others.
func (s *Store) UpdateOne(ctx context.Context, prefix string, change func(*Tx) error) (Written, error) {
	if prefix == "" || !s.narrows() {
		return s.Update(ctx, change)
	}
	return s.update(ctx, func() (*Snapshot, error) { return s.glance(prefix) }, change)
}

// Insert is Update for a change that files new tasks, and looks at no other. The
// Snapshot afterwards may lack the others too, unless one has a title that matters
// or a file needs mending. The files are checked for that while the commit is made.
// matters is never called twice at once.
func (s *Store) Insert(ctx context.Context, matters func(title string) bool, change func(*Tx) error) (Written, error) {
	if !s.narrows() {
		return s.Update(ctx, change)
	}
	var survey sync.WaitGroup
	var found *cache.Findings
	attempts, committing := 0, make(chan struct{})
	w, err := s.update(ctx, func() (*Snapshot, error) {
		snap, err := s.glance("")
		// The survey starts under the lock, so that it sees every earlier write.
		if attempts++; attempts == 1 && err == nil && snap.partial {
			survey.Go(func() { found = s.survey(committing, matters) })
		}
		return snap, err
	}, change)
	close(committing)
	survey.Wait()
	if err != nil || !w.Snapshot.partial {
		return w, err
	}
	var after *Snapshot
	switch notNew := func(id string) bool { return w.Snapshot.Task(id) == nil }; {
	case found == nil || attempts > 1: // in the second case git has changed something since
		after, err = s.View(context.WithoutCancel(ctx))
	case found.Faulty || slices.ContainsFunc(found.Matches, notNew) || w.Snapshot.anyCopy(matters):
		after, err = s.afterSurvey(context.WithoutCancel(ctx), w.Snapshot, w.Commit)
	default:
		return w, nil
	}
	if err != nil {
		w.warnUnread(err)
	} else {
		w.Snapshot = after
	}
	return w, nil
}

// narrows reports whether a partial Snapshot will save time. It won't where the
// whole one is at hand, nor with a remote, since sharing looks at every task.
func (s *Store) narrows() bool {
	s.mu.Lock()
	atHand := s.watch || s.latest != nil
	s.mu.Unlock()
	if atHand || !s.cold() {
		return !atHand
	}
	// glance would find out too, but then parse every file under the lock.
	remote, err := s.Remote()
	return err == nil && remote.Name == ""
}

// glance makes a partial Snapshot, or a whole one where that will not do.
func (s *Store) glance(prefix string) (*Snapshot, error) {
	snap, err := s.peek(prefix)
	if err == nil && (snap == nil || snap.Remote.Name != "") {
		return s.whole()
	}
	return snap, err
}

func (s *Store) peek(prefix string) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.repo.Head()
	if err != nil {
		return nil, err
	}
	glimpse := s.files.Peek(prefix)
	if glimpse == nil {
		return nil, nil
	}
	set, err := s.neighbours.Refresh(head)
	if err != nil {
		return nil, err
	}
	t := new(tables).with(glimpse.Files)
	t.atTop = glimpse.AtTop
	snap, err := s.snapshot(head, t, set)
	if err == nil {
		snap.partial = true
	}
	return snap, err
}

func (s *Store) survey(busy <-chan struct{}, matters func(title string) bool) *cache.Findings {
	s.filesMu.Lock()
	defer s.filesMu.Unlock()
	return s.files.Survey(busy, matters)
}

// anyCopy reports whether a neighbour has added a task with a title that matters.
func (s *Snapshot) anyCopy(matters func(title string) bool) bool {
	for _, copies := range s.Copies() {
		if slices.ContainsFunc(copies, func(c *Copy) bool { return c.Base == nil && matters(c.Task.Title) }) {
			return true
		}
	}
	return false
}

// afterSurvey makes the whole Snapshot that follows commit, which filed the tasks
// in partial. What the survey found still holds unless another write has come since.
func (s *Store) afterSurvey(ctx context.Context, partial *Snapshot, commit string) (*Snapshot, error) {
	if tip, err := s.Tip(); err != nil || s.repo.NeedsRecovery() || tip != commit {
		return s.View(ctx)
	}
	var filed []string
	for r := range partial.Tasks() {
		filed = append(filed, r.files[0].Path)
	}
	return s.refresh(func() ([]cache.Change, error) { return s.files.Reread(filed), nil })
}
