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

// Resolver holds what can be derived from one snapshot, one copy of the remote and one record of lost holds. None
// of it depends on the caller or the time, so calls can share it. Each part is worked out when it is first
// needed.
type Resolver struct {
	Snap   *store.Snapshot
	Remote *share.Known // nil without a remote
	Seen   *live.Seen
	Lost   map[string]map[string]time.Time

	branches func() *live.Branches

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

// Next returns the resolver for a later snapshot. It reuses the tasks that rs has resolved, unless something that
// bears on them has changed. rs may be nil.
func (rs *Resolver) Next(snap *store.Snapshot, remote *share.Known, seen *live.Seen, branches func() *live.Branches) *Resolver {
	if rs == nil || rs.Remote != remote {
		return newResolver(snap, remote, seen, branches)
	} else if rs.Snap == snap && rs.Seen == seen {
		return rs
	}
	rs.mu.Lock()
	kept := maps.Clone(rs.resolved)
	rs.mu.Unlock()
	next := newResolver(snap, remote, seen, branches)
	if len(kept) > 0 && slices.Equal(snap.Secrets(), rs.Snap.Secrets()) && snap.Heads.Since(rs.Snap.Heads, func(id string) { delete(kept, id) }) {
		next.resolved = kept
	}
	return next
}

func newResolver(snap *store.Snapshot, remote *share.Known, seen *live.Seen, branches func() *live.Branches) *Resolver {
	rs := &Resolver{Snap: snap, Remote: remote, Seen: seen, Lost: seen.Lost(), branches: branches, resolved: map[string]Entry{}}
	rs.contested = sync.OnceValue(rs.resolveAll)
	rs.reshapedParts = sync.OnceValue(rs.findReshapedParts)
	rs.reshaped = sync.OnceValue(func() []string { return snap.Heads.Reshaped(snap.Files) })
	rs.Holds = sync.OnceValue(func() []Entry {
		held := rs.entriesOf(append(snap.Having(1, index.InProgress), rs.contestedIDs()...))
		return slices.DeleteFunc(held, func(e Entry) bool { return e.Deleted || e.Status != schema.InProgress })
	})
	rs.Deletions = sync.OnceValue(rs.findDeletions)
	rs.Cycles = sync.OnceValue(func() [][]string { return rs.CyclesBehind(rs.mayBePending()) })
	return rs
}

// input gathers what package overlay needs to know of one task. This checkout's uncommitted changes are
// included only if working is set.
func (rs *Resolver) input(id string, local *record.Record, working bool) overlay.Input {
	in := rs.Snap.Heads.Input(id, local, working)
	in.Lost, in.Remote = rs.Lost[id], rs.Remote.Entry(id)
	return in
}

// show applies package overlay to one task.
func (rs *Resolver) show(id string, local *record.Record, working bool) *overlay.Task {
	return overlay.Of(rs.input(id, local, working), func(head string) overlay.Work { return rs.workOn(head, id) })
}

func (rs *Resolver) resolve(id string, local *record.Record) Entry {
	if local == nil && rs.Snap.Unreadable(id) != nil {
		return FileEntry(nil)
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	e, ok := rs.resolved[id]
	if !ok || e.Local != local || !maps.Equal(e.Heads.Lost, rs.Lost[id]) {
		t := rs.show(id, local, true)
		e = Entry{rs.Snap.Secrets().FromTask(t.Shown), local, t, t.Deleted}
		rs.resolved[id] = e
	}
	return e
}

func (rs *Resolver) contestedIDs() []string {
	ids := slices.AppendSeq(rs.Snap.Heads.Contested(rs.Snap.Files), maps.Keys(rs.Lost))
	if rs.Remote != nil {
		ids = slices.AppendSeq(ids, maps.Keys(rs.Remote.Tasks))
	}
	return ids
}

func (rs *Resolver) resolveAll() map[string]Entry {
	rs.Snap.Sweep() // an uncommitted edit can make a task contested
	all := map[string]Entry{}
	for _, id := range rs.contestedIDs() {
		all[id] = rs.resolve(id, rs.Snap.Task(id))
	}
	rs.allResolved.Store(true)
	return all
}

// Entry returns a task, which may be deleted. If there is none, the entry has no Task.
func (rs *Resolver) Entry(id string) (Entry, bool) {
	local := rs.Snap.Task(id)
	if rs.allResolved.Load() {
		if e, ok := rs.contested()[id]; ok {
			return e, e.Task != nil
		}
	} else if rs.Snap.Heads.Contests(rs.Snap.Files, id) || rs.Lost[id] != nil || rs.Remote.Entry(id) != nil {
		e := rs.resolve(id, local)
		return e, e.Task != nil
	}
	return rs.fileEntry(local), local != nil
}

// fileEntry is [FileEntry] without what has been redacted.
func (rs *Resolver) fileEntry(r *record.Record) Entry {
	e := FileEntry(r)
	e.Task = rs.Snap.Secrets().FromTask(e.Task)
	return e
}

// Committed is like Entry, but leaves out this checkout's uncommitted changes. That is how the other checkouts
// find the task.
func (rs *Resolver) Committed(id string) (Entry, bool) {
	local := rs.Snap.Task(id)
	if !rs.Snap.IsEdited(id) {
		return rs.Entry(id)
	}
	t := rs.show(id, local, false)
	return Entry{rs.Snap.Secrets().FromTask(t.Shown), local, t, t.Deleted}, t.Shown != nil
}

// Entries yields every task, deleted ones too, in no order.
func (rs *Resolver) Entries() iter.Seq[Entry] { return rs.withContested(rs.Snap.Tasks()) }

// mayBePending is Entries without most of the tasks that have ended for good, which on an old board are nearly all.
func (rs *Resolver) mayBePending() iter.Seq[Entry] { return rs.withContested(rs.Snap.Unfinished()) }

// withContested yields the entries of some of this checkout's tasks, and of all that are contested.
func (rs *Resolver) withContested(tasks iter.Seq[*record.Record]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		contested := rs.contested()
		for r := range tasks {
			if _, ok := contested[r.ID]; !ok && !yield(rs.fileEntry(r)) {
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
func (rs *Resolver) Candidates(atLeast int, terms ...index.Term) []Entry {
	return rs.entriesOf(append(rs.Snap.Having(atLeast, terms...), rs.reshaped()...))
}

// entriesOf lists the tasks that have one of ids, in order of id. It sorts its argument.
func (rs *Resolver) entriesOf(ids []string) (found []Entry) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if e, ok := rs.Entry(id); ok {
			found = append(found, e)
		}
	}
	return found
}

func (rs *Resolver) findReshapedParts() map[string][]string {
	parts := map[string][]string{}
	for _, e := range rs.Candidates(1) {
		parts[e.Parent] = append(parts[e.Parent], e.ID)
	}
	return parts
}

// ChildrenOf lists the tasks outside the trash whose parent is id.
func (rs *Resolver) ChildrenOf(id string) []Entry {
	parts := rs.entriesOf(append(rs.Snap.Having(1, index.PartOf(id)), rs.reshapedParts()[id]...))
	return slices.DeleteFunc(parts, func(e Entry) bool { return e.Deleted || e.Parent != id })
}

func (rs *Resolver) childIDs(id string) (ids []string) {
	for _, child := range rs.ChildrenOf(id) {
		ids = append(ids, child.ID)
	}
	return ids
}

// living returns the task with this id for a search for cycles, or nil if it is missing or deleted. Whatever
// waits for a duplicate waits for its original, so a duplicate is returned as a task that depends on that.
func (rs *Resolver) living(id string) *schema.Task {
	switch e, ok := rs.Entry(id); {
	case !ok || e.Deleted:
		return nil
	case e.DuplicateOf != "":
		return &schema.Task{ID: id, DependsOn: []string{e.DuplicateOf}}
	default:
		return e.Task
	}
}

// findDeletions maps each id to the latest deletion that names it.
func (rs *Resolver) findDeletions() map[string]*schema.Deletion {
	latest := map[string]*schema.Deletion{}
	for r := range rs.Snap.Deletions() {
		d := rs.Snap.Secrets().FromDeletion(r.Deletion)
		for _, id := range d.IDs {
			if old := latest[id]; old == nil || d.At.After(old.At) || d.At.Equal(old.At) && d.ID > old.ID {
				latest[id] = d
			}
		}
	}
	return latest
}
