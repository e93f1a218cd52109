package view

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/internal/graph"
	"baton/schema"
	"baton/schema/phrase"
)

// Link gives task the dependencies and parent that val names. planned maps the
// keys of a plan to ids. Only new links are checked: one that a merge has left
// dangling must not block other changes.
func (v *View) Link(task *schema.Task, val *schema.Request, planned map[string]string) error {
	resolve := func(field, name string, had ...string) (string, error) {
		if id, ok := planned[name]; ok {
			return id, nil
		}
		if slices.Contains(had, name) && !v.Hidden(name) {
			return name, nil
		}
		e, err := v.Find(field, name)
		if err == nil && !slices.Contains(had, e.ID) {
			err = v.RequireLiving(field, e)
		}
		if err != nil {
			bad := answer.AsError(err)
			if bad.Code == answer.NotFound {
				bad.Code, bad.Message = answer.Invalid, field+": "+bad.Message
			}
			return "", bad
		}
		return e.ID, nil
	}
	if val.Input.DependsOn != nil {
		var ids []string
		for _, name := range val.Input.DependsOn {
			id, err := resolve("depends_on", name, task.DependsOn...)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
		task.DependsOn = phrase.Names(ids)
	}
	if val.Input.Parent == "" {
		return nil
	}
	parent, err := resolve("parent", val.Input.Parent, task.Parent)
	if err != nil {
		return err
	}
	// A child holds its parent back, so adding one is a change to the parent's project.
	if e, ok := v.Entry(parent); ok && parent != task.Parent {
		if err := v.RequireChange(e.Project); err != nil {
			return err
		}
	}
	task.Parent = parent
	return nil
}

// KeepHiddenLinks puts back the links of old that the caller could not see, and so cannot have meant to remove.
func (v *View) KeepHiddenLinks(old, task *schema.Task) {
	for _, id := range old.DependsOn {
		if v.Hidden(id) && !slices.Contains(task.DependsOn, id) {
			task.DependsOn = append(slices.Clip(task.DependsOn), id)
		}
	}
	if v.Hidden(old.Parent) {
		task.Parent = old.Parent
	}
}

// CheckCycles refuses tasks, new or changed, if a link that they did not have before closes a cycle.
func (v *View) CheckCycles(tasks ...*schema.Task) error {
	type edge struct{ field, from, to string }
	var added []edge
	for _, t := range tasks {
		old := &schema.Task{}
		if e, ok := v.Entry(t.ID); ok {
			old = e.Task
		} else if len(tasks) == 1 && (t.Parent == "" || t.DependsOn == nil) {
			continue // only its parent can wait for a new task, and the task can wait only for its dependencies
		}
		for _, id := range t.DependsOn {
			if !slices.Contains(old.DependsOn, id) {
				added = append(added, edge{"depends_on", t.ID, id})
			}
		}
		if t.Parent != "" && t.Parent != old.Parent {
			added = append(added, edge{"parent", t.Parent, t.ID})
		}
	}
	if added == nil {
		return nil
	}
	v.Snap.Sweep() // an uncommitted edit may have given any task a parent
	g := graph.WaitsWith(v.living, v.childIDs, tasks...)
	knots := graph.NewKnots(g.From)
	for _, e := range added {
		if knots.Ties(e.from, e.to) {
			cycle := append([]string{e.from}, graph.Route(e.to, e.from, g.From)...)
			return answer.Errorf(answer.Invalid, e.field, "that would close a cycle, in which each task waits for the next (a parent waits for its children): %s", v.ShowCycle(cycle))
		}
	}
	return nil
}

func (v *View) ShowCycle(cycle []string) string {
	var steps []string
	for i, id := range cycle {
		switch {
		case i == 30 && len(cycle) > 40:
			steps = append(steps, "…")
		case i > 30 && i < len(cycle)-8 && len(cycle) > 40:
		case v.Hidden(id):
			steps = append(steps, "(a task outside this project)")
		default:
			steps = append(steps, id)
		}
	}
	return strings.Join(steps, " → ")
}

// CyclesBehind lists one cycle, with its first task repeated at the end, for each
// knot of unfinished tasks that one of entries is in or waits for. Merges and
// hand edits can make them.
func (rs *Resolver) CyclesBehind(entries iter.Seq[Entry]) [][]string {
	var cycles [][]string
	var starts []string
	for e := range entries {
		if !e.Unfinished() {
			continue
		}
		starts = append(starts, e.ID)
		if e.Parent == e.ID || slices.Contains(e.DependsOn, e.ID) {
			cycles = append(cycles, []string{e.ID, e.ID})
		}
	}
	from := func(id string) []string {
		e, ok := rs.Entry(id)
		if !ok || !e.Unfinished() {
			return nil
		}
		ids := slices.Clone(e.DependsOn)
		for i := range ids {
			ids[i], _ = rs.Dependency(ids[i])
		}
		return append(ids, rs.childIDs(id)...)
	}
	knot := graph.NewKnots(from, starts...).Found
	shown := map[int]bool{}
	for _, id := range slices.Sorted(maps.Keys(knot)) {
		if k := knot[id]; !shown[k] {
			shown[k] = true
			next := from(id)[slices.IndexFunc(from(id), func(n string) bool { return n != id && knot[n] == k })]
			cycles = append(cycles, append([]string{id}, graph.Route(next, id, from)...))
		}
	}
	slices.SortFunc(cycles, slices.Compare)
	return cycles
}

// CycleWarnings reports the cycles that touch a task which the caller sees.
func (v *View) CycleWarnings(cycles [][]string) []string {
	var warnings []string
	for _, cycle := range cycles {
		seen := slices.ContainsFunc(cycle, func(id string) bool { e, _ := v.Entry(id); return v.Sees(e.Project) })
		if seen && len(warnings) < 5 {
			warnings = append(warnings, "these tasks wait for each other and will never be ready; remove one link: "+v.ShowCycle(cycle))
		}
	}
	return warnings
}
