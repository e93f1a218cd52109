package view

import (
	"fmt"
	"slices"
	"sync"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/index"
	"baton/schema"
	"baton/schema/phrase"
)

// Item is e as the caller is shown it. One that may not read gets what it needs for its next write, and no text.
func (v *View) Item(e Entry) answer.Item {
	if !v.MayRead() {
		bare := &schema.Task{ID: e.ID, State: schema.State{Status: e.Status}, Version: e.Version}
		return answer.Item{Task: bare, Links: func() []answer.Link { return nil }, Obstacles: func() []answer.Obstacle { return nil },
			Readiness: func() (bool, []string) { return false, nil }, Progress: func() answer.Progress { return answer.Progress{} },
			Review: func() *answer.Review { return nil }, Revised: func() []schema.FieldChange { return nil }}
	}
	it := answer.Item{Task: v.Masked(e.Task), File: e.path(), Lapsed: !e.Deleted && v.Lapsed(e), Overdue: v.Overdue(e), Deferred: v.Deferred(e), Elsewhere: e.Elsewhere()}
	if !e.Due.IsZero() {
		it.Deadline = v.deadline(e.Due)
	}
	if e.Deleted {
		it.Deleted = new(schema.Deleted)
		if it.Elsewhere == nil {
			it.Deleted = v.Deletions()[e.ID].Deleted()
		}
	}
	it.Links = func() []answer.Link { return v.links(e) }
	it.Obstacles = func() []answer.Obstacle { return v.namedObstacles(e) }
	it.Progress = func() answer.Progress { return v.Progress(e) }
	it.Review = sync.OnceValue(func() *answer.Review { return v.review(e) })
	it.Revised = func() []schema.FieldChange { return v.revised(e) }
	if e.Status == schema.Done && !e.Deleted {
		it.Finish = v.finishOf(e)
		it.Landed = func() bool { return v.Landed(e) }
	}
	it.Readiness = func() (bool, []string) {
		if !e.Unfinished() {
			return false, nil
		}
		return v.Ready(e), v.maskedIDs(slices.Collect(v.Obstacles(e)))
	}
	return it
}

func (v *View) namedObstacles(e Entry) (named []answer.Obstacle) {
	if !e.Unfinished() {
		return nil
	}
	for _, id := range v.maskedIDs(slices.Collect(v.Obstacles(e))) {
		if other, ok := v.Entry(id); !ok {
			named = append(named, answer.Obstacle{ID: id})
		} else if other.Parent != e.ID {
			named = append(named, answer.Obstacle{ID: id, Title: v.Masked(other.Task).Title})
		}
	}
	return named
}

func (v *View) Items(entries []Entry) []answer.Item {
	items := make([]answer.Item, len(entries))
	for i, e := range entries {
		items[i] = v.Item(e)
	}
	return items
}

// Memory is Item for a memory.
func (v *View) Memory(m *schema.Memory) *schema.Memory {
	if !v.MayRead() {
		return &schema.Memory{ID: m.ID, Kind: m.Kind}
	}
	return v.Snap.Secrets().FromMemory(m)
}

// ItemsByID skips the ids that the caller cannot see.
func (v *View) ItemsByID(ids ...string) []answer.Item {
	var items []answer.Item
	for _, id := range ids {
		if e, ok := v.Entry(id); ok && !v.Hides(e.Project) {
			items = append(items, v.Item(e))
		}
	}
	return items
}

// Masked leaves out of t what has been redacted, and its links to tasks that are hidden from the caller.
func (v *View) Masked(t *schema.Task) *schema.Task {
	t = v.Snap.Secrets().FromTask(t)
	if !v.Confined() {
		return t
	}
	masked := *t
	masked.DependsOn = v.maskedIDs(t.DependsOn)
	for _, link := range []*string{&masked.Parent, &masked.DiscoveredFrom, &masked.DuplicateOf} {
		if v.Hidden(*link) {
			*link = ""
		}
	}
	return &masked
}

func (v *View) maskedIDs(ids []string) []string {
	if !v.Confined() {
		return ids
	}
	return slices.DeleteFunc(slices.Clone(ids), v.Hidden)
}

func (v *View) Hidden(id string) bool {
	e, ok := v.Entry(id)
	return ok && v.Hides(e.Project)
}

// PartOf is what e's parent wants, or nil if the caller sees none.
func (v *View) PartOf(e Entry) *answer.Aim {
	parent, ok := v.Entry(e.Parent)
	if !ok || v.Hides(parent.Project) || !v.MayRead() {
		return nil
	}
	return &answer.Aim{ID: parent.ID, Title: parent.Title, Description: parent.Description, Criteria: parent.Checklist()}
}

// Dependents lists the tasks that depend on e, as Shown does.
func (v *View) Dependents(e Entry) []Entry {
	return v.Shown(slices.DeleteFunc(v.Candidates(1, index.DependsOn(e.ID)), func(other Entry) bool { return !slices.Contains(other.DependsOn, e.ID) }))
}

// Shown puts those of entries that the caller sees, outside the trash, in list order.
func (v *View) Shown(entries []Entry) []Entry {
	return v.InListOrder(slices.DeleteFunc(entries, func(e Entry) bool { return e.Deleted || !v.Sees(e.Project) }))
}

// Briefly names a task in a sentence, by its id and the start of its title.
func Briefly(t *schema.Task) string {
	return fmt.Sprintf("%s (%s)", t.ID, phrase.Clip(phrase.OneLine(t.Title), 40))
}
