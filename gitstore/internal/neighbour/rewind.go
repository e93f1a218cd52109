package neighbour

import (
	"slices"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// A branch that is squashed and then reverted leaves no trace in a diff: one
// side has a state, and the other looks as if it had never had it. The commits
// in between show that it did. Baton's own need no look, since they replace a
// state with a later one, which wins anyway.

// replacedBy lists the task files that commits may have taken back, and reports whether any commit may have.
func (v *versions) replacedBy(commits []*node) (replaced []git.Change, may bool, err error) {
	for _, n := range commits {
		rewinds, err := v.g.mayRewind(n)
		if err != nil {
			return nil, false, err
		}
		if !rewinds {
			continue
		}
		diff, ok := v.diffs[n]
		if !ok {
			if diff, err = v.g.between(n.parents[0], n); err != nil {
				return nil, false, err
			}
			diff = slices.DeleteFunc(diff, func(d git.Change) bool { return d.Old == "" })
			v.diffs[n] = diff
		}
		replaced, may = append(replaced, diff...), true
	}
	return replaced, may, nil
}

func (f *fork) positions() map[string]int {
	at := make(map[string]int, len(f.changes))
	for i, c := range f.changes {
		at[c.Task.ID] = i
	}
	return at
}

// markHad finds the neighbour's states that one of our commits replaced.
func (v *versions) markHad(f *fork, ours []*node) error {
	if f.rewound = f.rewound || len(f.changes) == 0 && len(ours) > 0; len(f.changes) == 0 {
		return nil
	}
	replaced, may, err := v.replacedBy(ours)
	f.rewound = f.rewound || may
	at := f.positions()
	for _, d := range replaced {
		place := layout.Of(d.Path)
		i, ok := at[place.ID]
		if !ok || f.changes[i].Had || f.changes[i].Trashed != place.Trashed {
			continue
		}
		old, err := v.task(place.ID, d.Old)
		if err != nil {
			return err
		}
		f.changes[i].Had = old != nil && old.State.Equal(f.changes[i].Task.State)
	}
	return err
}

// markUndid finds the states that the neighbour's commits took back, also in
// files that have ended up as they began, and those that it has again.
func (v *versions) markUndid(f *fork, theirs []*node) error {
	replaced, _, err := v.replacedBy(theirs)
	at := f.positions()
	for _, d := range replaced {
		place := layout.Of(d.Path)
		i, known := at[place.ID]
		var c Change
		if known {
			c = f.changes[i]
		} else {
			e, err := v.g.repo.Lookup(f.tasks, d.Path)
			if err != nil {
				return err
			}
			c = Change{File: d.Path, Blob: e.ID, baseBlob: e.ID, Trashed: place.Trashed, WasTrashed: place.Trashed}
			if c.Task, err = v.task(place.ID, e.ID); err != nil {
				return err
			}
			c.Base = c.Task
		}
		old, err := v.task(place.ID, d.Old)
		if err != nil {
			return err
		}
		switch {
		case old == nil || c.Task == nil:
			continue
		case old.Since.After(c.Task.Since):
			c.Undid = append(c.Undid, old.State)
		case !old.State.Equal(c.Task.State):
			continue
		default:
			next, err := v.task(place.ID, d.New)
			if err != nil {
				return err
			}
			if next == nil || !old.Since.After(next.Since) {
				continue
			}
			c.Redid = true
		}
		if f.rewound = true; known {
			f.changes[i] = c
		} else {
			at[place.ID], f.changes = len(f.changes), append(f.changes, c)
		}
	}
	return err
}

// TookBack reports whether the neighbour has had state, and has gone back to an earlier one.
func (c *Change) TookBack(state schema.State) bool { return slices.ContainsFunc(c.Undid, state.Equal) }

// markTakenBack marks the copies of one task whose state another has taken back.
// Only the default branch speaks for the default branch.
func markTakenBack(copies []*Copy) {
	for _, undoer := range copies {
		for i := 0; len(undoer.Undid) > 0 && i < len(copies); i++ {
			if c := copies[i]; !c.Trashed && !c.Redid && (undoer.Default || !c.Default) && undoer.TookBack(c.Task.State) {
				c.Had = true
			}
		}
	}
}

// markRestored marks the deletions that the default branch and its upstream
// once shared, and that one of them has since taken back.
func (g *graph) markRestored(set *Set, local, host *fork) error {
	var deletions []*Copy
	for _, copies := range set.Copies {
		for _, c := range copies {
			if c.Default && c.Deleted() && !c.Had {
				deletions = append(deletions, c)
			}
		}
	}
	if len(deletions) == 0 {
		return nil
	}
	base, _, err := g.diverge(g.node(local.tip), g.node(host.tip))
	if err != nil || base == nil {
		return err
	}
	restored := map[string]bool{}
	for _, f := range []*fork{local, host} {
		diff, err := g.between(base, g.node(f.tip))
		if err != nil {
			return err
		}
		untrashed := map[string]bool{}
		for _, d := range diff {
			if place := layout.Of(d.Path); place.Trashed && d.New == "" {
				untrashed[place.ID] = true
			}
		}
		for _, d := range diff {
			if place := layout.Of(d.Path); !place.Trashed && d.New != "" && untrashed[place.ID] {
				restored[place.ID] = true
			}
		}
	}
	for _, c := range deletions {
		c.Had = restored[c.Task.ID]
	}
	return nil
}

// deletionsLanded reports whether f made deletions, and one of the default trees has
// the log of each, as after a squash. That tree then says what became of the tasks.
func (g *graph) deletionsLanded(f *fork, defaults ...Tree) bool {
	if !slices.ContainsFunc(f.changes, func(c Change) bool { return c.Deleted() }) {
		return false
	}
	base, err := g.tasksTree(g.node(f.base))
	if err != nil {
		return false
	}
	diff, err := g.repo.Diff(base, f.tasks)
	logs := slices.DeleteFunc(diff, func(d git.Change) bool { return d.New == "" || layout.Of(d.Path).Kind != layout.Deletion })
	return err == nil && len(logs) > 0 && slices.ContainsFunc(defaults, func(t Tree) bool {
		return t.Tasks != "" && !slices.ContainsFunc(logs, func(d git.Change) bool {
			e, err := g.repo.Lookup(t.Tasks, d.Path)
			return err != nil || e.ID == ""
		})
	})
}
