package brief

import (
	"slices"
	"sync"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/repopath"
	"baton/schema"
	"baton/schema/phrase"
)

// Briefing is what comes with a task for whoever takes it.
type Briefing struct {
	// PartOf is set if the task is a part.
	PartOf *answer.Aim
	// Checks must have passed before the task is finished.
	Checks []schema.Check
	// WaitingOn lists the task's paths that other agents are working in.
	WaitingOn []Overlap
	// Handoff has the last notes of the task's dependencies.
	Handoff []Handoff
	// Earlier is the work that has been done on the task before.
	Earlier []EarlierWork
	// Memories are those for the task and its paths.
	Memories []*schema.Memory
	// NewMemories are those of them that this board has not yet told the caller.
	NewMemories []*schema.Memory
}

// HowToPass tells whoever holds a task what the checks ask of it. It is "" if there are none.
func HowToPass(checks []schema.Check) string {
	if checks == nil {
		return ""
	}
	return "run `baton verify` in a shell after your last change to any file; it must pass: " + phrase.Some(schema.CheckNames(checks))
}

// Overlap is a path that another agent is working in.
type Overlap struct {
	Path  string `json:"path"`
	Owner string `json:"owner"`
}

// Handoff is what a dependency left for those that follow.
type Handoff struct {
	ID    string        `json:"id"`
	Title string        `json:"title"`
	Notes []schema.Note `json:"notes"`
}

// For is the briefing for whoever takes e.
func For(v *view.View, told *Told, e view.Entry, earlier []EarlierWork) Briefing {
	memories := v.MemoriesFor(e.Paths, append([]string{e.ID}, e.DependsOn...))
	return Briefing{v.PartOf(e), v.ChecksToTell(), OccupiedPaths(v).Overlaps(e.Paths), handoffFor(v, e), earlier, memories, told.Tell(v.Agent, memories...)}
}

// Told is the memories that each agent has been given. It is safe for concurrent use.
type Told struct{ memories sync.Map }

// Tell records that an agent has been given some memories, and returns those that it had not been given as they are now.
func (t *Told) Tell(agent string, memories ...*schema.Memory) []*schema.Memory {
	return slices.DeleteFunc(slices.Clone(memories), func(m *schema.Memory) bool {
		_, told := t.memories.LoadOrStore([3]string{agent, m.ID, m.Content}, true)
		return told
	})
}

// Occupancy lists where other agents are working.
type Occupancy []Overlap

// OccupiedPaths gathers the paths that others have claimed, and those of the tasks they hold.
func OccupiedPaths(v *view.View) Occupancy {
	var o Occupancy
	for _, c := range v.Presence.Claims {
		if !v.Made(c) && c.Expires.After(v.Now) {
			o = append(o, Overlap{c.Path, v.NameIn(c.Project, c.Owner)})
		}
	}
	for _, e := range v.Holds() {
		if v.OthersHold(e) && !v.Lapsed(e) {
			for _, p := range e.Paths {
				o = append(o, Overlap{p, v.NameIn(e.Project, e.Owner)})
			}
		}
	}
	return o
}

// Overlaps lists those of paths in which others are working.
func (o Occupancy) Overlaps(paths []string) []Overlap {
	var found []Overlap
	for _, p := range paths {
		for _, theirs := range o {
			if hit := (Overlap{p, theirs.Owner}); repopath.Overlap(p, theirs.Path) && !slices.Contains(found, hit) {
				found = append(found, hit)
			}
		}
	}
	return found
}

func handoffFor(v *view.View, e view.Entry) []Handoff {
	const lastNotes = 3
	var list []Handoff
	var ids []string
	for _, named := range e.DependsOn {
		id, _ := v.Dependency(named)
		ids = append(ids, id)
	}
	for _, dep := range v.ItemsByID(phrase.Names(ids)...) {
		if notes := schema.LastSaid(dep.Notes, lastNotes); len(notes) > 0 {
			list = append(list, Handoff{dep.ID, dep.Title, notes})
		}
	}
	return list
}
