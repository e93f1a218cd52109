package neighbour

import (
	"errors"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// fork is what one neighbour did since it parted from HEAD. It never changes.
type fork struct {
	tip   git.OID
	time  int64
	tasks git.OID // the tip's tasks folder
	// idle means that the branch is too old to count, and was not looked into.
	idle bool
	base git.OID // "" if it has no tasks or shares no history
	// rewound means that commits since base have, or on HEAD's side may have, taken states back.
	rewound bool
	changes []Change
}

// Change is a task's file that a neighbour added, changed or moved.
type Change struct {
	// Task is the neighbour's version, and Base the one from before the two
	// diverged; nil if the neighbour added the task.
	Task, Base *schema.Task
	// Trashed and WasTrashed say where those two lie.
	Trashed, WasTrashed bool
	// Had means that this checkout, or a third, has had that very state and taken it back.
	Had bool
	// Undid lists the later states that the neighbour has had and taken back.
	Undid []schema.State
	// Redid means that the neighbour's state was taken back in its own history, and
	// yet is there again, as after a merge or rebase that brought in a revert.
	Redid bool

	File           string // relative to the tasks folder
	Blob, baseBlob git.OID
}

// versions parses task files by blob, once each.
type versions struct {
	g      *graph
	parsed map[version]*schema.Task // nil for one that cannot be read
	diffs  map[*node][]git.Change   // from the parent, for commits that may rewind
}

type version struct {
	id   string
	blob git.OID
}

func (v *versions) remember(f *fork) {
	for _, c := range f.changes {
		v.parsed[version{c.Task.ID, c.Blob}] = c.Task
		if c.Base != nil {
			v.parsed[version{c.Task.ID, c.baseBlob}] = c.Base
		}
	}
}

func (v *versions) task(id string, blob git.OID) (*schema.Task, error) {
	if t, ok := v.parsed[version{id, blob}]; ok || blob == "" {
		return t, nil
	}
	v.g.reads++
	data, err := v.g.repo.ReadBlob(blob, schema.MaxFile)
	if err != nil && !errors.Is(err, git.ErrTooLarge) {
		return nil, err
	}
	var t *schema.Task
	if err == nil && schema.ValidID(id) {
		t, _ = schema.ParseTask(id, data) // its own checkout reports a file that cannot be read
	}
	v.parsed[version{id, blob}] = t
	return t, nil
}

// between lists the task files that differ between the tasks folders of two commits.
func (g *graph) between(from, to *node) ([]git.Change, error) {
	old, err := g.tasksTree(from)
	if err != nil {
		return nil, err
	}
	now, err := g.tasksTree(to)
	if err != nil {
		return nil, err
	}
	all, err := g.repo.Diff(old, now)
	tasks := all[:0]
	for _, c := range all {
		if layout.Of(c.Path).Kind == layout.Task {
			tasks = append(tasks, c)
		}
	}
	return tasks, err
}

// fill finds what the tip changed since f.base.
func (v *versions) fill(f *fork) error {
	diff, err := v.g.between(v.g.node(f.base), v.g.node(f.tip))
	if err != nil {
		return err
	}
	// A task that moved shows as two paths. Of two files with one id, the live one speaks.
	var order []string
	byID := map[string]*Change{}
	for _, d := range diff {
		place := layout.Of(d.Path)
		c := byID[place.ID]
		if c == nil {
			c = new(Change)
			byID[place.ID], order = c, append(order, place.ID)
		}
		if d.New != "" && (c.Blob == "" || c.Trashed) {
			c.File, c.Blob, c.Trashed = d.Path, d.New, place.Trashed
		}
		if d.Old != "" && (c.baseBlob == "" || c.WasTrashed) {
			c.baseBlob, c.WasTrashed = d.Old, place.Trashed
		}
	}
	for _, id := range order {
		c := byID[id]
		if c.Task, err = v.task(id, c.Blob); err != nil {
			return err
		}
		if c.Task == nil {
			continue
		}
		if c.Base, err = v.task(id, c.baseBlob); err != nil {
			return err
		}
		f.changes = append(f.changes, *c)
	}
	return nil
}

// Deleted reports whether the neighbour moved the task to the trash.
func (c *Change) Deleted() bool { return c.Trashed && !c.WasTrashed }

// Path is the neighbour's file, relative to the top of the worktree.
func (c *Change) Path() string { return layout.Dir + "/" + c.File }
