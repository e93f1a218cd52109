package view

import (
	"iter"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/graph"
	"baton/schema"
	"baton/schema/phrase"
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
			if v.Outstanding(child) && !v.Foreign(child) && !yield(child.ID) {
				return
			}
		}
	}
}

// links lists the tasks that e waits for or has waited for, each once. An ancestor that stops e is not among
// them, since that one waits for e.
func (v *View) links(e Entry) (links []answer.Link) {
	obstacles := map[string]bool{}
	if e.Unfinished() {
		for id := range v.ownObstacles(e) {
			obstacles[id] = true
		}
	}
	seen := map[string]bool{}
	add := func(inherited bool, ids ...string) {
		for _, id := range v.maskedIDs(ids) {
			if !seen[id] {
				links, seen[id] = append(links, answer.Link{ID: id, Inherited: inherited, Waiting: obstacles[id] || inherited}), true
			}
		}
	}
	for _, named := range e.DependsOn {
		add(false, named)
		if original, _ := v.Dependency(named); obstacles[original] {
			add(false, original)
		}
	}
	add(false, v.childIDs(e.ID)...)
	if ancestor, causes := v.heldBack(e); e.Unfinished() && causes != nil && causes[0] != ancestor.ID {
		add(true, causes...)
	}
	return links
}

// unmet yields the dependencies that e still waits for. In an imported plan each step names only the one before it.
// So a step that has been cancelled or deleted passes on what it waited for, and the others keep their order.
func (rs *Resolver) unmet(e Entry) iter.Seq[string] {
	return func(yield func(string) bool) {
		names := slices.Clip(e.DependsOn)
		for i := 0; i < len(names); i++ {
			id, dep := rs.Dependency(names[i])
			isItself := id == e.ID && (names[i] != id || i >= len(e.DependsOn))
			switch met := dep.Task != nil && (dep.Deleted || dep.settled().Status == schema.Done && !dep.fallsShort()); {
			case !met && !isItself && !yield(id):
				return
			case met && dep.SourceMarks != "" && !dep.Achieved():
				names = phrase.Names(append(names, dep.DependsOn...))
			}
		}
	}
}

// settled returns the state of e that counts for the tasks which depend on it. A finish counts once this
// checkout has it, because only then is its code here too, and for as long as the board has it too. A
// cancellation has no code, so it counts as soon as it has landed.
func (e Entry) settled() schema.State {
	switch {
	case e.Resolution != "" && e.Heads.Landed:
		return e.State
	case e.Local != nil && e.Status == schema.Done:
		return e.Local.Task.State
	}
	return schema.State{}
}

// fallsShort is [schema.Task.FallsShort], but for another machine's finish, whose ticks are not known.
func (e Entry) fallsShort() bool { return !e.Deleted && !e.Remote() && e.FallsShort() }

// Dependency returns the task that a dependency on id really waits for: that task, or its original if it was
// cancelled as a duplicate. The entry has no Task if it is missing.
func (rs *Resolver) Dependency(id string) (string, Entry) {
	const longest = 100 // a merge can close a ring of duplicates, which then counts as cancelled
	e, ok := rs.Entry(id)
	for n := 0; ok && !e.Deleted && e.settled().DuplicateOf != "" && n < longest; n++ {
		id = e.settled().DuplicateOf
		e, ok = rs.Entry(id)
	}
	return id, e
}

// stop returns the reason why e keeps all its parts from being worked on: it is deleted, cancelled, blocked or
// deferred. It returns "" if none of these holds.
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

// heldBack returns the nearest ancestor that keeps e from being ready, and the tasks that are the cause:
// either that ancestor itself, or its unmet dependencies. A dependency that itself waits for e is left out, or
// the two would wait for each other for ever.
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
			if v.knots == nil {
				v.knots = graph.NewKnots(v.waitsFor)
			}
			if !v.knots.Ties(dep, e.ID) {
				causes = append(causes, dep)
			}
		}
		if causes != nil {
			break
		}
	}
	return ancestor, causes
}

// restraint goes up from a task through its ancestors, and returns the id of the first that is stopped or has
// an unmet dependency, or "". Answers are remembered, so that a long line of ancestors is walked only once.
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

// The graph of waitsFor has two nodes for a task. The plain id waits for the task's dependencies and its
// parts. The id with gate before it waits only for the dependencies. A part waits for its parent's gate node,
// and so inherits the dependencies without waiting for itself and its siblings.
const gate = "\x00"

// waitsFor lists the nodes that a node waits for.
func (rs *Resolver) waitsFor(node string) []string {
	id, isGate := strings.CutPrefix(node, gate)
	if e, ok := rs.Entry(id); ok {
		return rs.edgesOf(e, isGate)
	}
	return nil
}

func (rs *Resolver) edgesOf(e Entry, isGate bool) (ids []string) {
	if e.Unfinished() {
		ids = slices.Collect(rs.unmet(e))
	}
	if e.Unfinished() && !isGate {
		ids = append(ids, rs.childIDs(e.ID)...)
	}
	if e.Parent != "" && (isGate || e.Unfinished()) {
		ids = append(ids, gate+e.Parent)
	}
	return ids
}

// urgency maps each task that an urgent task waits for, directly or not, to the highest priority among the
// urgent tasks that wait for it.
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
	for e := range v.Pending() {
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
			if v.InReview(child) {
				p.InReview++
			}
		}
	}
	return p
}
