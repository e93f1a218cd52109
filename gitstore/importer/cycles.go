package importer

import (
	"slices"

	"baton/gitstore/internal/graph"
	"baton/schema"
)

// breakCycles drops each link of some arrivals that would close a cycle with the living tasks of a board. Parents are settled
// first: a subtask that also depends on its parent keeps the parent.
func (im *importer) breakCycles(arrivals []*arrival, board map[string]*schema.Task) {
	var living []*arrival
	var starts []string
	for _, a := range arrivals {
		if a.Parent == a.ID {
			a.unlink(CyclicLink, "parent", a.OldID)
			a.Parent = ""
		}
		if i := slices.Index(a.DependsOn, a.ID); i >= 0 {
			a.unlink(CyclicLink, "depends on", a.OldID)
			a.DependsOn = slices.Delete(a.DependsOn, i, i+1)
		}
		if a.Deleted == nil { // nothing waits for what is in the trash
			living, starts = append(living, a), append(starts, a.ID)
		}
	}
	tasks := make([]*schema.Task, len(living))
	for i, a := range living {
		tasks[i] = &a.Task
	}
	whole := waitsIn(board, tasks)
	knot := graph.NewKnots(whole.From, starts...).Found
	if len(knot) == 0 {
		return
	}
	parents, dependencies := map[string][]string{}, map[string][]string{}
	isNew := func(id string) bool { return whole.Changed[id] != nil }
	g := tangle{firm: map[string][]string{}, firmTo: map[string][]string{}}
	for id, k := range knot {
		for _, next := range whole.From(id) {
			if knot[next] == k && !isNew(id) && (!isNew(next) || whole.Changed[next].Parent != id) {
				g.fix(id, next)
			}
		}
	}
	var holders []string
	for _, a := range living {
		if k := knot[a.ID]; k != 0 {
			dependencies[a.ID] = slices.DeleteFunc(slices.Clone(a.DependsOn), func(id string) bool { return knot[id] != k })
			if knot[a.Parent] == k {
				parents[a.Parent], holders = append(parents[a.Parent], a.ID), append(holders, a.Parent)
			}
		}
	}
	cut := g.closing(holders, parents)
	for _, a := range living {
		if cut[[2]string{a.Parent, a.ID}] {
			a.unlink(CyclicLink, "parent", im.oldIDs[a.Parent])
			a.Parent = ""
		} else if knot[a.ID] != 0 && knot[a.Parent] == knot[a.ID] {
			g.fix(a.Parent, a.ID)
		}
	}
	cut = g.closing(starts, dependencies)
	for _, a := range living {
		a.DependsOn = slices.DeleteFunc(a.DependsOn, func(id string) bool {
			if cut[[2]string{a.ID, id}] {
				a.unlink(CyclicLink, "depends on", im.oldIDs[id])
			}
			return cut[[2]string{a.ID, id}]
		})
	}
}

func waitsIn(board map[string]*schema.Task, changed []*schema.Task) graph.Waits {
	parts := map[string][]string{}
	for id, t := range board {
		parts[t.Parent] = append(parts[t.Parent], id)
	}
	return graph.WaitsWith(func(id string) *schema.Task { return board[id] }, func(id string) []string { return parts[id] }, changed...)
}

// tangle holds the edges of a graph that must stay, in both directions.
type tangle struct{ firm, firmTo map[string][]string }

func (g tangle) fix(from, to string) {
	g.firm[from], g.firmTo[to] = append(g.firm[from], to), append(g.firmTo[to], from)
}

// closing picks loose edges without which the loose ones add no cycle. It
// searches depth first, and refuses an edge to a task that leads back to the
// search's path by firm edges alone, so each edge picked does close a cycle.
func (g tangle) closing(starts []string, loose map[string][]string) map[[2]string]bool {
	cut, seen, leadsBack := map[[2]string]bool{}, map[string]bool{}, map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		if seen[id] {
			return
		}
		seen[id] = true
		var marked []string
		for queue := []string{id}; len(queue) > 0; queue = queue[1:] {
			if t := queue[0]; !leadsBack[t] {
				leadsBack[t], marked, queue = true, append(marked, t), append(queue, g.firmTo[t]...)
			}
		}
		for _, next := range g.firm[id] {
			visit(next)
		}
		for _, next := range loose[id] {
			if leadsBack[next] {
				cut[[2]string{id, next}] = true
			} else {
				visit(next)
			}
		}
		for _, t := range marked {
			delete(leadsBack, t)
		}
	}
	for _, id := range starts {
		visit(id)
	}
	return cut
}
