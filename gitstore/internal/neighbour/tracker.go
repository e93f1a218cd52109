// Package neighbour gathers a clone's heads and their bases, as the input of package
// overlay. It reads only commits, and keeps what it learns in one cache for the clone.
package neighbour

import (
	"slices"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/codec"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/record"
	"baton/gitstore/internal/watch"
)

// maxNodes bounds the history kept in memory between calls.
const maxNodes = 50_000

// Tracker follows the heads for one worktree. It is not safe for concurrent use, but its Sets are.
type Tracker struct {
	archive *archive.Archive
	graph   graph
	tips    tips
	rewinds rewinds
	copies  copies

	loaded bool
	// main compares the other heads with the default branch, and pair that with its upstream.
	main, pair trunk
	fetched    fetchedForks

	latest *Set
}

// New returns the tracker of the worktree that a belongs to.
func New(a *archive.Archive, watching bool) *Tracker {
	t := &Tracker{archive: a, graph: graph{repo: a.Repo, nodes: map[git.OID]*node{}}, tips: tips{repo: a.Repo}}
	t.rewinds = rewinds{archive: a, found: map[git.OID][]rewind{}, fresh: map[string]bool{}, saved: func() string { return "" }}
	t.copies = copies{archive: a, redacted: map[string]bool{}, fresh: map[archive.File]*record.Record{}, saved: func() map[archive.File]codec.Part { return nil }}
	t.fetched.all = func() trunk { return trunk{} }
	if watching {
		t.tips.watcher = new(watch.Watcher)
	}
	return t
}

// Close stops watching. With save it saves what is known, if that will spare the next process some work.
func (t *Tracker) Close(save bool) {
	if save {
		t.saveIfWorthIt()
	}
	if t.tips.watcher != nil {
		t.tips.watcher.Close()
	}
}

// Refresh returns the heads as they are now, for a worktree at own. While none moves it is the same Set.
// With committed, own is taken to be the only one that has moved since the last call.
func (t *Tracker) Refresh(own git.Head, committed bool) (*Set, error) {
	tips, err := t.tips.current(committed, own.Ref)
	if err != nil {
		return nil, err
	}
	if old := t.latest; old != nil && old.at == own && slices.Equal(old.tips, tips) && old.Problems() == nil {
		return old, nil
	}
	s := &Set{archive: t.archive, copies: &t.copies, at: own, tips: tips, contested: map[string][]*head{}}
	if s.ownTasks, err = t.archive.TasksOf(own.Commit); err != nil {
		return nil, err
	}
	if err := t.gather(s); err != nil {
		return nil, err
	}
	t.latest = s
	t.copies.sweep(s.room())
	if len(t.graph.nodes) > maxNodes || t.graph.repo.Shallow() { // a fetch can give a shallow clone's commits parents
		t.graph.nodes = map[git.OID]*node{}
	}
	return s, nil
}

// gather fills s with the heads.
func (t *Tracker) gather(s *Set) error {
	heads := s.headsOf(t.tips.detachedName(t.archive.Repo.Root, t.archive.Repo.GitDir))
	// Where there is no default branch, the first head stands in for it, but only to give the others their bases.
	count := slices.IndexFunc(heads, func(h *head) bool { return h.role > upstream })
	if count < 0 {
		count = len(heads)
	}
	s.standIn = count == 0
	if len(heads) == 0 {
		return nil
	}
	count = max(count, 1)
	s.defaults, heads = heads[:count], heads[count:]
	var tips []git.OID
	for _, h := range s.defaults {
		tasks, err := t.archive.TasksOf(h.commit)
		if err != nil {
			return err
		}
		h.fork, tips = &fork{tip: h.commit, tasks: tasks, baseTasks: tasks}, append(tips, h.commit)
	}
	if tips = slices.Compact(tips); len(tips) == 2 {
		if err := t.comparePair(s); err != nil {
			s.failed(s.defaults[1].name, err)
		}
	}
	isFetched := func(h *head) bool { return h.role == fetched }
	if local := slices.DeleteFunc(slices.Clone(heads), isFetched); len(local) > 0 {
		if err := t.compareOthers(s, local, append(tips, t.findProposals(s, local, tips)...)); err != nil {
			return err
		}
	}
	if heads = slices.DeleteFunc(heads, func(h *head) bool { return !isFetched(h) }); len(heads) > 0 {
		if err := t.compareFetched(s, heads); err != nil {
			return err
		}
	}
	return s.findContested(t.rewinds.found)
}

func (t *Tracker) comparePair(s *Set) error {
	t.load()
	local, upstream := s.defaults[0], s.defaults[1]
	m, err := t.startMove(t.pair, []git.OID{upstream.commit})
	if err != nil {
		return err
	}
	f, err := m.fork(&head{tip: local.tip, own: true})
	if err != nil {
		return err
	}
	t.pair, local.fork = m.to, f
	upstream.bases, upstream.baseTasks, upstream.rewinds, upstream.behind = f.bases, f.baseTasks, f.behind, f.rewinds
	return nil
}

func (t *Tracker) compareOthers(s *Set, heads []*head, tips []git.OID) error {
	t.load()
	m, err := t.startMove(t.main, tips)
	if err != nil {
		return err
	}
	for _, h := range heads {
		if h.fork, err = m.fork(h); err != nil {
			s.failed(h.name, err)
		} else if h.matters(h) && (h.role != branch || !h.unrelated()) {
			s.others = append(s.others, h)
		}
	}
	t.main = m.to
	return nil
}
