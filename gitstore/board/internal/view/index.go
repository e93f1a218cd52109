package view

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"baton/gitstore/internal/index"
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
	// reshaped returns the ids of the contested tasks whose fields another head may have changed. The index
	// has only the local file's terms, so every search must consider these too.
	reshaped func() []string

	// reshapedParts has their ids by parent.
	reshapedParts func() map[string][]string
	Holds         func() []Entry
	Deletions     func() map[string]*schema.Deletion
	Cycles        func() [][]string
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
	ix.reshapedParts = sync.OnceValue(ix.findReshapedParts)
	ix.reshaped = sync.OnceValue(func() []string { return snap.Heads.Reshaped(snap.Files) })
	ix.Holds = sync.OnceValue(func() []Entry {
		held := ix.entriesOf(append(snap.Having(1, index.InProgress), ix.contestedIDs()...))
		return slices.DeleteFunc(held, func(e Entry) bool { return e.Deleted || e.Status != schema.InProgress })
	})
	ix.Deletions = sync.OnceValue(ix.findDeletions)
	ix.Cycles = sync.OnceValue(func() [][]string { return ix.CyclesBehind(ix.withContested(snap.Unfinished())) })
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

func (ix *Index) contestedIDs() []string {
	ids := slices.AppendSeq(ix.Snap.Heads.Contested(ix.Snap.Files), maps.Keys(ix.Lost))
	if ix.Remote != nil {
		ids = slices.AppendSeq(ids, maps.Keys(ix.Remote.Tasks))
	}
	return ids
}

func (ix *Index) resolveAll() map[string]Entry {
	ix.Snap.Sweep() // an uncommitted edit can make a task contested
	all := map[string]Entry{}
	for _, id := range ix.contestedIDs() {
		all[id] = ix.resolve(id, ix.Snap.Task(id))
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
	} else if ix.Snap.Heads.Contests(ix.Snap.Files, id) || ix.Lost[id] != nil || ix.Remote.Entry(id) != nil {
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
	if !ix.Snap.IsEdited(id) {
		return ix.Entry(id)
	}
	t := overlay.Of(ix.input(id, local, false))
	return Entry{ix.Snap.Secrets().FromTask(t.Shown), local, t, t.Deleted}, t.Shown != nil
}

// Entries yields every task, deleted ones too, in no order.
func (ix *Index) Entries() iter.Seq[Entry] { return ix.withContested(ix.Snap.Tasks()) }

// withContested yields the entries of some of this checkout's tasks, and of all that are contested.
func (ix *Index) withContested(tasks iter.Seq[*record.Record]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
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

// Candidates lists, by id, the tasks that may have at least some number of terms. The caller must test each one.
func (ix *Index) Candidates(atLeast int, terms ...index.Term) []Entry {
	return ix.entriesOf(append(ix.Snap.Having(atLeast, terms...), ix.reshaped()...))
}

// entriesOf lists the tasks that have one of ids, in order of id. It sorts its argument.
func (ix *Index) entriesOf(ids []string) (found []Entry) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if e, ok := ix.Entry(id); ok {
			found = append(found, e)
		}
	}
	return found
}

func (ix *Index) findReshapedParts() map[string][]string {
	parts := map[string][]string{}
	for _, e := range ix.Candidates(1) {
		parts[e.Parent] = append(parts[e.Parent], e.ID)
	}
	return parts
}

// ChildrenOf lists the tasks outside the trash whose parent is id.
func (ix *Index) ChildrenOf(id string) []Entry {
	parts := ix.entriesOf(append(ix.Snap.Having(1, index.PartOf(id)), ix.reshapedParts()[id]...))
	return slices.DeleteFunc(parts, func(e Entry) bool { return e.Deleted || e.Parent != id })
}

func (ix *Index) childIDs(id string) (ids []string) {
	for _, child := range ix.ChildrenOf(id) {
		ids = append(ids, child.ID)
	}
	return ids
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
