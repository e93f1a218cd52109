package neighbour

import (
	"cmp"
	"slices"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/overlay"
)

// fork records where one head left a trunk, and what it has changed since. It is never modified.
type fork struct {
	tip, tasks git.OID
	// bases are the merge bases; none if the two share no history. The head is then
	// compared with the trunk itself. baseTasks is the tasks folder that it is compared with.
	bases     []git.OID
	baseTasks git.OID
	// roots are the head's own commits that have a parent on the trunk, or none.
	roots []git.OID
	// rewinds are the head's own commits that have any, and behind the trunk's that the head lacks.
	rewinds, behind []git.OID
	// whole is false while behind is not known, because nothing has needed it.
	whole bool

	changes map[string]archive.Change
	// backward has the tasks whose change, taken as a whole, is a rewind.
	backward []string
	// reshaped has those whose title, parent or dependencies it has changed. The index finds tasks by these.
	reshaped []string
}

// trunk is some commits, and the forks of the heads that are compared with them.
type trunk struct {
	tips  []git.OID
	forks map[string]*fork // by the head's name
}

// move brings the forks of one trunk up to date. Walking from a head down to its base takes longer the older
// the head is, so it reuses an earlier fork where it can.
type move struct {
	*Tracker
	from, to trunk
	tasks    git.OID // of the trunk's first tip
	byTip    map[git.OID]*fork
	// step has the commits that the trunk has gained and dropped.
	step func() (trunkStep, error)
}

type trunkStep struct {
	gained, dropped map[git.OID]bool
	rewinds         func() ([]git.OID, error) // among those gained
}

func (t *Tracker) startMove(from trunk, tips []git.OID) (*move, error) {
	m := &move{Tracker: t, from: from, to: trunk{tips, map[string]*fork{}}, byTip: map[git.OID]*fork{}}
	m.step = sync.OnceValues(func() (trunkStep, error) {
		s, err := t.graph.diverge(tips, from.tips)
		rewinds := sync.OnceValues(func() ([]git.OID, error) { return t.rewinds.among(s.ours) })
		return trunkStep{setOf(s.ours), setOf(s.theirs), rewinds}, err
	})
	var err error
	m.tasks, err = t.archive.TasksOf(tips[0])
	return m, err
}

func setOf(nodes []*node) map[git.OID]bool {
	set := make(map[git.OID]bool, len(nodes))
	for _, n := range nodes {
		set[n.id] = true
	}
	return set
}

// unrelated reports whether the head is known to share no history with the trunk.
func (f *fork) unrelated() bool { return f.bases == nil && f.roots != nil }

// matters reports whether the head can have any bearing on a task, now or by a write.
func (f *fork) matters(head *head) bool {
	return head.own || len(f.changes) > 0 || head.role < branch && f.tasks != ""
}

// fork returns the fork of a head. It is whole if it matters.
func (m *move) fork(head *head) (f *fork, err error) {
	if f = m.byTip[head.commit]; f == nil {
		if f, err = m.reuse(m.from.forks[head.name], head.commit); err != nil {
			return nil, err
		}
	}
	if f == nil || !f.whole && f.matters(head) {
		if f, err = m.walk(head); err != nil {
			return nil, err
		}
	}
	m.byTip[head.commit], m.to.forks[head.name] = f, f
	return f, nil
}

// reuse derives a head's fork from the one it had, or returns nil if that cannot be done.
func (m *move) reuse(old *fork, tip git.OID) (*fork, error) {
	switch {
	case old == nil:
		return nil, nil
	case old.tasks == "" && !old.whole && old.tip == tip:
		return old, nil
	case old.bases != nil:
	case !old.unrelated(), old.tip != tip, old.whole && old.baseTasks != m.tasks:
		return nil, nil
	}
	f, err := m.followTrunk(old)
	if f == nil || f.tip == tip {
		return f, err
	}
	// New commits on top of the head's own are its own too.
	commits, ok := m.graph.run(f.tip, tip)
	if !ok || f.roots == nil {
		return nil, nil
	}
	next := *f
	more, err := m.rewinds.among(commits)
	next.tip, next.rewinds = tip, slices.Concat(f.rewinds, more)
	if err == nil {
		next.tasks, err = m.archive.TasksOf(tip)
	}
	return &next, cmp.Or(err, m.compare(&next, f))
}

// followTrunk keeps a fork whose base still holds: the trunk has gained none of the
// head's own commits, and dropped none that the head has.
func (m *move) followTrunk(f *fork) (*fork, error) {
	if slices.Equal(m.from.tips, m.to.tips) {
		return f, nil
	}
	step, err := m.step()
	gained := func(id git.OID) bool { return step.gained[id] }
	dropped := func(id git.OID) bool { return step.dropped[id] }
	if err != nil || slices.ContainsFunc(f.roots, gained) || slices.ContainsFunc(f.bases, dropped) {
		return nil, nil // git may have pruned the trunk's old commits, which a new walk does not need
	}
	if !f.whole {
		return f, nil
	}
	more, err := step.rewinds()
	if err != nil {
		return nil, err
	}
	if more == nil && !slices.ContainsFunc(f.behind, dropped) {
		return f, nil
	}
	next := *f
	next.behind = append(slices.DeleteFunc(slices.Clone(f.behind), dropped), more...)
	return &next, nil
}

// walk makes a head's fork from nothing.
func (m *move) walk(head *head) (f *fork, err error) {
	f = &fork{tip: head.commit}
	if f.tasks, err = m.archive.TasksOf(f.tip); err != nil || f.tasks == "" && !head.own {
		return f, err
	}
	s, err := m.graph.diverge([]git.OID{f.tip}, m.to.tips)
	if err != nil {
		return nil, err
	}
	if len(s.bases) == 0 && m.graph.repo.Shallow() { // the base may only be missing, and a fetch may bring it
		if head.role == fetched {
			return f, nil
		}
		f.baseTasks, f.whole = m.tasks, true
		return f, m.compare(f, m.from.forks[head.name])
	}
	own := setOf(s.ours)
	for _, n := range s.ours {
		if n.parents == nil || slices.ContainsFunc(n.parents, func(p *node) bool { return !own[p.id] }) {
			f.roots = append(f.roots, n.id)
		}
	}
	if len(s.bases) == 0 { // another project's history counts only while it is checked out
		if f.baseTasks, f.whole = m.tasks, f.matters(head); !f.whole {
			return f, nil
		}
		return f, m.compare(f, m.from.forks[head.name])
	}
	f.bases = idsOf(s.bases)
	if f.baseTasks, err = m.archive.TasksOf(f.bases[0]); err != nil {
		return nil, err
	}
	if err := m.compare(f, m.from.forks[head.name]); err != nil || !f.matters(head) {
		return f, err
	}
	var ownErr error
	f.rewinds, ownErr = m.rewinds.among(s.ours)
	f.behind, err = m.rewinds.among(s.theirs)
	f.whole = true
	return f, cmp.Or(ownErr, err)
}

// compare finds f's changes. old, which may be nil, spares reading those that it had too.
func (m *move) compare(f, old *fork) (err error) {
	if f.changes, err = changesBetween(m.archive, f.baseTasks, f.tasks, true); err != nil {
		return err
	}
	f.backward, f.reshaped = nil, nil
	for id, c := range f.changes {
		if c.Old == nil {
			continue
		}
		var backward, reshaped bool
		if old != nil && slices.Equal(old.changes[id].Old, c.Old) && slices.Equal(old.changes[id].New, c.New) {
			_, backward = slices.BinarySearch(old.backward, id)
			_, reshaped = slices.BinarySearch(old.reshaped, id)
		} else {
			was, wasErr := m.copies.read(c.Old, nil)
			now, nowErr := m.copies.read(c.New, nil)
			if wasErr != nil || nowErr != nil {
				return cmp.Or(wasErr, nowErr)
			}
			_, backward = rewindOf(was, now)
			reshaped = isReshaped(was, now)
		}
		if backward {
			f.backward = append(f.backward, id)
		}
		if reshaped {
			f.reshaped = append(f.reshaped, id)
		}
	}
	slices.Sort(f.backward)
	slices.Sort(f.reshaped)
	return nil
}

func isReshaped(was, now overlay.Copy) bool {
	return was.Task != nil && now.Task != nil && (was.Title != now.Title || was.Parent != now.Parent || !slices.Equal(was.DependsOn, now.DependsOn))
}
