package view

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"baton/gitstore/internal/cache"
	"baton/gitstore/internal/live"
	"baton/gitstore/internal/overlay"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/share"
	"baton/gitstore/internal/store"
	"baton/schema"
)

// Index holds what can be derived from one snapshot, one copy of the remote and one record of lost holds. None
// of it depends on the caller or the time, so calls can share it. Each part is worked out when it is first
// needed.
type Index struct {
	Snap   *store.Snapshot
	Remote *share.Known // nil without a remote
	Seen   *live.Seen
	Lost   map[string]map[string]time.Time

	mu       sync.Mutex
	resolved map[string]Entry
	// contested returns the tasks for which this checkout's file may not be the whole answer, because another
	// head, the remote or a lost hold bears on them. Package overlay decides how those are shown.
	contested   func() map[string]Entry
	allResolved atomic.Bool
	// reshaped returns the ids of the contested tasks whose fields another head may have changed. The summary
	// of the local file may be out of date for them, so a search by summaries must read them in full.
	reshaped func() []string

	children  func() map[string][]string // by parent; finished and deleted ones too
	knots     func() map[string]int      // of the graph waitsFor
	Holds     func() []Entry
	Deletions func() map[string]*schema.Deletion
	Cycles    func() [][]string
}

// Next returns the index for a later snapshot. It reuses the tasks that ix has resolved, unless something that
// bears on them has changed. ix may be nil.
func (ix *Index) Next(snap *store.Snapshot, remote *share.Known, seen *live.Seen) *Index {
	if ix == nil || ix.Remote != remote {
		return newIndex(snap, remote, seen)
	} else if ix.Snap == snap && ix.Seen == seen {
		return ix
	}
	ix.mu.Lock()
	kept := maps.Clone(ix.resolved)
	ix.mu.Unlock()
	next := newIndex(snap, remote, seen)
	if len(kept) > 0 && slices.Equal(snap.Secrets(), ix.Snap.Secrets()) && snap.Heads.Since(ix.Snap.Heads, func(id string) { delete(kept, id) }) {
		next.resolved = kept
	}
	return next
}

func newIndex(snap *store.Snapshot, remote *share.Known, seen *live.Seen) *Index {
	ix := &Index{Snap: snap, Remote: remote, Seen: seen, Lost: seen.Lost(), resolved: map[string]Entry{}}
	ix.contested = sync.OnceValue(ix.resolveAll)
	ix.children = sync.OnceValue(ix.findChildren)
	ix.knots = sync.OnceValue(ix.findKnots)
	ix.reshaped = sync.OnceValue(func() []string { return snap.Heads.Reshaped(snap.Files) })
	ix.Holds = sync.OnceValue(func() []Entry {
		held := ix.among(snap.Notable(), func(s *cache.Summary) bool { return s.InProgress }, slices.Collect(maps.Keys(ix.contested())))
		return slices.DeleteFunc(held, func(e Entry) bool { return e.Deleted || e.Status != schema.InProgress })
	})
	ix.Deletions = sync.OnceValue(ix.findDeletions)
	ix.Cycles = sync.OnceValue(func() [][]string { return ix.CyclesBehind(ix.Entries()) })
	return ix
}

// input gathers what package overlay needs to know of one task. This checkout's uncommitted changes are
// included only if working is set.
func (ix *Index) input(id string, local *record.Record, working bool) overlay.Input {
	in := ix.Snap.Heads.Input(id, local, working)
	in.Lost, in.Remote = ix.Lost[id], ix.Remote.Entry(id)
	return in
}

func (ix *Index) resolve(id string, local *record.Record) Entry {
	if local == nil && ix.Snap.Unreadable(id) != nil {
		return FileEntry(nil)
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	e, ok := ix.resolved[id]
	if !ok || e.Local != local || !maps.Equal(e.Heads.Lost, ix.Lost[id]) {
		t := overlay.Of(ix.input(id, local, true))
		e = Entry{ix.Snap.Secrets().FromTask(t.Shown), local, t, t.Deleted}
		ix.resolved[id] = e
	}
	return e
}

func (ix *Index) resolveAll() map[string]Entry {
	all := map[string]Entry{}
	sources := []iter.Seq[string]{slices.Values(ix.Snap.Heads.Contested(ix.Snap.Files)), maps.Keys(ix.Lost)}
	if ix.Remote != nil {
		sources = append(sources, maps.Keys(ix.Remote.Tasks))
	}
	for _, ids := range sources {
		for id := range ids {
			all[id] = ix.resolve(id, ix.Snap.Task(id))
		}
	}
	ix.allResolved.Store(true)
	return all
}

// Entry returns a task, which may be deleted. If there is none, the entry has no Task.
func (ix *Index) Entry(id string) (Entry, bool) {
	local := ix.Snap.Task(id)
	if ix.allResolved.Load() {
		if e, ok := ix.contested()[id]; ok {
			return e, e.Task != nil
		}
	} else if ix.Snap.Heads.Contests(id, local) || ix.Lost[id] != nil || ix.Remote.Entry(id) != nil {
		e := ix.resolve(id, local)
		return e, e.Task != nil
	}
	return ix.fileEntry(local), local != nil
}

// fileEntry is [FileEntry] without what has been redacted.
func (ix *Index) fileEntry(r *record.Record) Entry {
	e := FileEntry(r)
	e.Task = ix.Snap.Secrets().FromTask(e.Task)
	return e
}

// Committed is like Entry, but leaves out this checkout's uncommitted changes. That is how the other checkouts
// find the task.
func (ix *Index) Committed(id string) (Entry, bool) {
	local := ix.Snap.Task(id)
	if !ix.Snap.Heads.Edited(id, local) {
		return ix.Entry(id)
	}
	t := overlay.Of(ix.input(id, local, false))
	return Entry{ix.Snap.Secrets().FromTask(t.Shown), local, t, t.Deleted}, t.Shown != nil
}

// Entries yields every task, deleted ones too, in no order.
func (ix *Index) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		tasks := ix.Snap.Tasks()
		contested := ix.contested()
		for r := range tasks {
			if _, ok := contested[r.ID]; !ok && !yield(ix.fileEntry(r)) {
				return
			}
		}
		for _, e := range contested {
			if e.Task != nil && !yield(e) {
				return
			}
		}
	}
}

// Candidates narrows a search without reading every task in full. It lists the tasks whose summary passes the
// test, and all whose summary may be out of date. The caller must test each one again.
func (ix *Index) Candidates(test func(*cache.Summary) bool) []Entry {
	return ix.among(ix.Snap.Summaries(), test, ix.reshaped())
}

// among lists, by id, the tasks of those summaries that pass a test, and those with the ids in also.
func (ix *Index) among(summaries iter.Seq[*cache.Summary], test func(*cache.Summary) bool, also []string) (found []Entry) {
	ids := slices.Clone(also)
	for s := range summaries {
		if test(s) {
			ids = append(ids, s.ID)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if e, ok := ix.Entry(id); ok {
			found = append(found, e)
		}
	}
	return found
}

// findChildren maps each parent to the ids of its parts. A task whose parent another head has changed is
// listed under both, so callers check its Parent.
func (ix *Index) findChildren() map[string][]string {
	children := map[string][]string{}
	for s := range ix.Snap.Notable() {
		children[s.Parent] = append(children[s.Parent], s.ID)
	}
	for _, id := range ix.reshaped() {
		if e, ok := ix.Entry(id); ok && (e.Local == nil || e.Local.Task.Parent != e.Parent) {
			children[e.Parent] = append(children[e.Parent], id)
		}
	}
	delete(children, "")
	for parent, ids := range children {
		slices.Sort(ids)
		children[parent] = slices.Compact(ids)
	}
	return children
}

// ChildrenOf lists the tasks outside the trash whose parent is id.
func (ix *Index) ChildrenOf(id string) (children []Entry) {
	for _, child := range ix.children()[id] {
		if e, ok := ix.Entry(child); ok && !e.Deleted && e.Parent == id {
			children = append(children, e)
		}
	}
	return children
}

// living returns the task with this id for a search for cycles, or nil if it is missing or deleted. Whatever
// waits for a duplicate waits for its original, so a duplicate is returned as a task that depends on that.
func (ix *Index) living(id string) *schema.Task {
	switch e, ok := ix.Entry(id); {
	case !ok || e.Deleted:
		return nil
	case e.DuplicateOf != "":
		return &schema.Task{ID: id, DependsOn: []string{e.DuplicateOf}}
	default:
		return e.Task
	}
}

// parts yields the tasks that have a parent.
func (ix *Index) parts() iter.Seq[string] {
	return slices.Values(slices.Concat(slices.Collect(maps.Values(ix.children()))...))
}

// findDeletions maps each id to the latest deletion that names it.
func (ix *Index) findDeletions() map[string]*schema.Deletion {
	latest := map[string]*schema.Deletion{}
	for r := range ix.Snap.Deletions() {
		d := ix.Snap.Secrets().FromDeletion(r.Deletion)
		for _, id := range d.IDs {
			if old := latest[id]; old == nil || d.At.After(old.At) || d.At.Equal(old.At) && d.ID > old.ID {
				latest[id] = d
			}
		}
	}
	return latest
}
