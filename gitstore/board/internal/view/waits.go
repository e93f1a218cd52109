package view

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/graph"
	"baton/gitstore/internal/overlay"
	"baton/schema"
)

// A task waits for its dependencies and its parts. A part also waits for whatever stops one of its ancestors.

// Obstacles yields the tasks that e waits for.
func (v *View) Obstacles(e Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		var own []string
		for id := range v.ownObstacles(e) {
			own = append(own, id)
			if !yield(id) {
				return
			}
		}
		_, causes := v.heldBack(e)
		for _, id := range causes {
			if !slices.Contains(own, id) && !yield(id) {
				return
			}
		}
	}
}

func (v *View) ownObstacles(e Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		for id := range v.unmet(e) {
			if !yield(id) {
				return
			}
		}
		for _, child := range v.ChildrenOf(e.ID) {
			if child.Unfinished() && !v.Foreign(child) && !yield(child.ID) {
				return
			}
		}
	}
}

// unmet yields the dependencies that e still waits for.
func (ix *Index) unmet(e Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, named := range e.DependsOn {
			id, dep := ix.Dependency(named)
			ownDuplicate := id == e.ID && named != id
			if met := dep.Task != nil && (dep.Deleted || dep.settled().Status == schema.Done); !met && !ownDuplicate && !yield(id) {
				return
			}
		}
	}
}

// settled is e's state as far as those that wait for it may go by it. A finish counts once this
// checkout has it, because only then is its code here too. A cancellation has no code, and counts once it has landed.
func (e Entry) settled() schema.State {
	switch {
	case e.Resolution != "" && e.Heads.Landed:
		return e.State
	case e.Local != nil:
		return e.Local.Task.State
	}
	return schema.State{}
}

// Dependency is the task that is waited for under an id: in the place of a duplicate, its original.
// Its entry has no Task if it is missing.
func (ix *Index) Dependency(id string) (string, Entry) {
	const longest = 100 // a merge can close a ring of duplicates, which then counts as cancelled
	e, ok := ix.Entry(id)
	for n := 0; ok && !e.Deleted && e.settled().DuplicateOf != "" && n < longest; n++ {
		id = e.settled().DuplicateOf
		e, ok = ix.Entry(id)
	}
	return id, e
}

// stop says why no part of e is to be worked on, whatever e waits for; or it is "".
func (v *View) stop(e Entry) string {
	switch {
	case e.Deleted:
		return "deleted"
	case e.Resolution != "":
		return schema.Cancelled
	case e.Status == schema.Blocked:
		return "blocked"
	case v.Deferred(e):
		return "deferred until " + e.DeferUntil.String()
	}
	return ""
}

// heldBack returns the nearest ancestor that keeps e from being ready, with the tasks that are the cause: the ancestor
// itself or its dependencies. A dependency that itself waits for e is none, or the two would wait for ever.
func (v *View) heldBack(e Entry) (ancestor Entry, causes []string) {
	if e.Parent == "" {
		return ancestor, nil
	}
	seen := map[string]bool{e.ID: true}
	for id := v.restraint(e.Parent); id != "" && !seen[id]; id = v.restraint(ancestor.Parent) {
		seen[id] = true
		if ancestor, _ = v.Entry(id); v.stop(ancestor) != "" {
			return ancestor, []string{id}
		}
		for dep := range v.unmet(ancestor) {
			if knots := v.knots(); dep != e.ID && (knots[dep] == 0 || knots[dep] != knots[e.ID]) {
				causes = append(causes, dep)
			}
		}
		if causes != nil {
			break
		}
	}
	return ancestor, causes
}

// restraint is the first of a task and its ancestors that is stopped or waits for a dependency, or "". It is
// remembered, so that a long line of ancestors is walked once.
func (v *View) restraint(id string) string {
	if found, known := v.restraints[id]; known || id == "" {
		return found
	}
	if v.restraints == nil {
		v.restraints = map[string]string{}
	}
	v.restraints[id] = "" // which ends a ring of parents
	if e, ok := v.Entry(id); ok && (v.stop(e) != "" || e.Unfinished() && len(slices.Collect(v.unmet(e))) > 0) {
		v.restraints[id] = id
	} else if ok {
		v.restraints[id] = v.restraint(e.Parent)
	}
	return v.restraints[id]
}

// gate marks, in the graph of waitsFor, the node through which the parts of a task wait for its dependencies.
const gate = "\x00"

// waitsFor is the graph of all that unfinished tasks wait for.
func (ix *Index) waitsFor(node string) []string {
	id, isGate := strings.CutPrefix(node, gate)
	if e, ok := ix.Entry(id); ok {
		return ix.edgesOf(e, isGate)
	}
	return nil
}

func (ix *Index) edgesOf(e Entry, isGate bool) (ids []string) {
	if e.Unfinished() {
		ids = slices.Collect(ix.unmet(e))
	}
	if e.Unfinished() && !isGate {
		for _, child := range ix.ChildrenOf(e.ID) {
			ids = append(ids, child.ID)
		}
	}
	if e.Parent != "" && (isGate || e.Unfinished()) {
		ids = append(ids, gate+e.Parent)
	}
	return ids
}

func (ix *Index) findKnots() map[string]int {
	return graph.Knots(slices.Collect(maps.Keys(ix.children())), ix.waitsFor)
}

// urgency has, for each task that an urgent one waits for, the highest priority among those that do.
func (v *View) urgency() map[string]schema.Priority {
	if v.urgent != nil {
		return v.urgent
	}
	v.urgent = map[string]schema.Priority{}
	var spread func(nodes []string, p schema.Priority)
	spread = func(nodes []string, p schema.Priority) {
		for _, next := range nodes {
			if v.urgent[next] < p {
				v.urgent[next] = p
				spread(v.waitsFor(next), p)
			}
		}
	}
	for e := range v.Visible() {
		if e.Priority >= schema.Urgent && e.Unfinished() && !v.Foreign(e) && !v.Deferred(e) {
			spread(v.edgesOf(e, false), e.Priority)
		}
	}
	return v.urgent
}

// Progress counts a task's parts. Those that were cancelled are in neither number.
func (v *View) Progress(e Entry) (p answer.Progress) {
	for _, child := range v.ChildrenOf(e.ID) {
		if child.Resolution == "" && !v.Hides(child.Project) {
			p.Total++
			if child.Status == schema.Done {
				p.Done++
			}
		}
	}
	return p
}

// Landed reports whether the default branch has e's state.
func (ix *Index) Landed(e Entry) bool {
	if ix.Snap.OnDefault() && e.Heads == uncontested { // then it is the default branch's file, if that is committed
		return !ix.Snap.Heads.Edited(e.ID, e.Local)
	}
	committed := overlay.StateOf(ix.input(e.ID, e.Local, false))
	return committed.Landed && committed.SameMove(e.State)
}
